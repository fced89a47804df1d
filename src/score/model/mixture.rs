//! Takes the parameters, and gives a pair's odds from a table, without a branch.

use super::parameters::Parameters;
use crate::score::compare::{Evidence, Pattern};

pub(super) const MOST_CLASSES: usize = 6;

/// One number for each class, then zeros. The compiler turns work on these into vector
/// instructions.
pub(super) type Lanes = [f64; MOST_CLASSES];
/// For each comparison, lanes for "no level" and then for each level.
pub(super) type Slots = Vec<[Lanes; Pattern::SLOTS]>;

pub(super) struct Mixture {
    shares: Lanes,
    by_chance: [bool; MOST_CLASSES],
    levels: Slots,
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

    /// For each class, the probability that a pair is of it and shows this evidence.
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

    /// The odds of a match.
    #[inline]
    pub fn odds(&self, evidence: Evidence) -> f64 {
        let [matching, others @ ..] = self.joint(evidence);
        matching.max(f64::MIN_POSITIVE) / others.iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }
}
