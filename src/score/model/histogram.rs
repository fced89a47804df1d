//! Takes the odds of scored pairs, and gives how many there were at each whole weight.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// The bins at the ends take all that lies beyond them.
const WEIGHTS: RangeInclusive<i32> = -30..=30;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Histogram(Vec<u64>);

impl Default for Histogram {
    fn default() -> Self {
        Self(vec![0; WEIGHTS.count()])
    }
}

impl Histogram {
    #[inline]
    pub fn count(&mut self, odds: f64) {
        // A float's exponent is its logarithm, rounded down.
        let weight = (odds.to_bits() >> 52) as i32 - 1023;
        self.0[(weight.clamp(*WEIGHTS.start(), *WEIGHTS.end()) - WEIGHTS.start()) as usize] += 1;
    }

    pub fn plus(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += other);
        self
    }

    /// Each bin's lowest weight, and its count.
    pub fn bins(&self) -> impl Iterator<Item = (i32, u64)> + Clone {
        WEIGHTS.zip(self.0.iter().copied())
    }

    /// How many pairs had at least even odds.
    pub fn likely(&self) -> u64 {
        self.bins().filter(|&(weight, _)| weight >= 0).map(|(_, count)| count).sum()
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }
}
