//! A histogram of the match weights of all scored pairs, including those too unlikely to be kept.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::mixture::floor_log2;

/// There is a bin for each whole weight in this range. A weight outside it goes in the end bin.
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
        let weight = floor_log2(odds);
        self.0[(weight.clamp(*WEIGHTS.start(), *WEIGHTS.end()) - WEIGHTS.start()) as usize] += 1;
    }

    pub fn plus(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(count, other)| *count += other);
        self
    }

    /// Lists each bin's lowest weight, with the number of pairs in the bin.
    pub fn bins(&self) -> impl Iterator<Item = (i32, u64)> + Clone {
        WEIGHTS.zip(self.0.iter().copied())
    }

    /// Returns how many pairs were at least as likely to match as not.
    pub fn likely(&self) -> u64 {
        self.bins().filter(|&(weight, _)| weight >= 0).map(|(_, count)| count).sum()
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }
}
