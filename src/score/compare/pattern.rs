//! A pair's levels in all comparisons, packed into one number. Training counts pairs by this
//! number, and EM then works on the counts and not on the pairs.

use serde::{Deserialize, Serialize};

use crate::config::MOST_COMPARISONS;

const BITS: usize = 5;
const _: () = assert!(MOST_COMPARISONS * BITS <= u128::BITS as usize);

/// A pair's level in each comparison. Each comparison has five bits, which hold zero if the pair
/// has no level there, and otherwise the level's position plus one.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
// With the 16-byte alignment of a `u128`, each pair's `Evidence` would be a third larger.
#[repr(Rust, packed(8))]
pub(crate) struct Pattern(u128);

impl Pattern {
    pub const NONE: Self = Self(0);
    /// How many different numbers one comparison's five bits can hold.
    pub const SLOTS: usize = 1 << BITS;

    /// Yields the number in each comparison's five bits, and then zeros without end.
    #[inline]
    pub fn slots(mut self) -> impl Iterator<Item = usize> {
        std::iter::repeat_with(move || {
            let slot = self.0 as usize % Self::SLOTS;
            self.0 >>= BITS;
            slot
        })
    }

    /// Sets the level of a comparison. The bits are not cleared first, so each comparison may be
    /// set only once.
    #[inline]
    pub fn set(&mut self, comparison: usize, level: Option<u8>) {
        self.0 |= u128::from(level.map_or(0, |level| level + 1)) << (BITS * comparison);
    }

    /// Adds the levels of `other`, which must be of comparisons that this pattern has not set.
    #[inline]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// Returns this pattern with no level in one comparison.
    #[inline]
    pub fn without(self, comparison: usize) -> Self {
        Self(self.0 & !((Self::SLOTS as u128 - 1) << (BITS * comparison)))
    }

    pub fn level(self, comparison: usize) -> Option<usize> {
        ((self.0 >> (BITS * comparison)) as usize & ((1 << BITS) - 1)).checked_sub(1)
    }

    /// Yields the position and the level of each comparison that has a level.
    pub fn levels(self) -> impl Iterator<Item = (usize, usize)> + Clone {
        let used = ((u128::BITS - self.0.leading_zeros()) as usize).div_ceil(BITS);
        (0..used).filter_map(move |comparison| Some((comparison, self.level(comparison)?)))
    }
}
