//! The model's parameters, laid out as tables so that a pair's odds are computed without a branch.
//! Both training and scoring spend their inner loop here.

use super::parameters::Parameters;
use crate::score::compare::{Evidence, Pattern};

pub(super) const MOST_CLASSES: usize = 6;

/// One number for each class of pair, padded to a fixed length so that the compiler can use vector
/// instructions.
pub(super) type Lanes = [f64; MOST_CLASSES];
/// A table for each comparison. Slot 0 is for a pair with nothing to compare, and slot `n + 1` is
/// for level `n`.
pub(super) type Slots = Vec<[Lanes; Pattern::SLOTS]>;

pub(super) struct Mixture {
    shares: Lanes,
    by_chance: [bool; MOST_CLASSES],
    levels: Slots,
}

/// Returns log2 of a positive number, rounded down. It reads the float's exponent, which is far
/// quicker than taking a logarithm.
#[inline]
pub(super) fn floor_log2(number: f64) -> i32 {
    (number.to_bits() >> (f64::MANTISSA_DIGITS - 1)) as i32 - (f64::MAX_EXP - 1)
}

fn padded<T: Copy + Default>(values: &[T]) -> [T; MOST_CLASSES] {
    std::array::from_fn(|class| values.get(class).copied().unwrap_or_default())
}

impl Mixture {
    pub fn new(parameters: &Parameters) -> Self {
        let mut levels = vec![[[1.0; MOST_CLASSES]; Pattern::SLOTS]; parameters.levels.len()];
        for (slots, given) in levels.iter_mut().zip(&parameters.levels) {
            slots[1..].iter_mut().zip(given).for_each(|(slot, level)| *slot = padded(level));
        }
        Self {
            shares: padded(&parameters.shares),
            by_chance: padded(&parameters.by_chance),
            levels,
        }
    }

    /// Returns, for each class, the probability that a pair is of that class and shows this
    /// evidence.
    #[inline]
    pub fn joint(&self, evidence: Evidence) -> Lanes {
        let mut joint = self.shares;
        for (levels, slot) in self.levels.iter().zip(evidence.pattern.slots()) {
            joint.iter_mut().zip(&levels[slot]).for_each(|(joint, level)| *joint *= level);
        }
        for (joint, by_chance) in joint.iter_mut().zip(self.by_chance) {
            *joint *= if by_chance { evidence.commonness } else { 1.0 };
        }
        joint
    }

    /// Returns the odds that a pair with this evidence is a match.
    #[inline]
    pub fn odds(&self, evidence: Evidence) -> f64 {
        let [matching, others @ ..] = self.joint(evidence);
        matching.max(f64::MIN_POSITIVE) / others.iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }
}
