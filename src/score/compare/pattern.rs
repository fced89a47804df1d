//! Takes a pair's levels in all comparisons, and gives one number that they can be counted by.

use serde::{Deserialize, Serialize};

use crate::config::MOST_COMPARISONS;

const BITS: usize = 5;
const _: () = assert!(MOST_COMPARISONS * BITS <= u128::BITS as usize);

/// Five bits a comparison: zero where it has no level, else the level's position plus one.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
// Aligned as its number is, it would pad a million pairs' evidence by a third.
#[repr(Rust, packed(8))]
pub(crate) struct Pattern(u128);

impl Pattern {
    pub const NONE: Self = Self(0);
    /// How many different values a comparison's bits have.
    pub const SLOTS: usize = 1 << BITS;

    /// Each comparison's bits, without end.
    #[inline]
    pub fn slots(mut self) -> impl Iterator<Item = usize> {
        std::iter::repeat_with(move || {
            let slot = self.0 as usize % Self::SLOTS;
            self.0 >>= BITS;
            slot
        })
    }

    /// Each comparison may be set once.
    #[inline]
    pub fn set(&mut self, comparison: usize, level: Option<u8>) {
        self.0 |= u128::from(level.map_or(0, |level| level + 1)) << (BITS * comparison);
    }

    /// Takes in the levels of other comparisons.
    #[inline]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub fn level(self, comparison: usize) -> Option<usize> {
        ((self.0 >> (BITS * comparison)) as usize & ((1 << BITS) - 1)).checked_sub(1)
    }

    /// The comparisons that have a level, each with it.
    pub fn levels(self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let used = ((u128::BITS - self.0.leading_zeros()) as usize).div_ceil(BITS);
        (0..used).filter_map(move |comparison| Some((comparison, self.level(comparison)?)))
    }
}
