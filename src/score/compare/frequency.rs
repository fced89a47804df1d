//! Takes how many parties hold each value, and gives how much commoner than usual a shared one is.
//! Agreeing on a rare value says more than agreeing on a common one.

use crate::base::ids::ProfileId;
use crate::prepare::field::{Counted, Field};

pub(super) struct TermFrequencies {
    /// The chance that two parties agree, which is the frequency that a level's u stands for.
    pub usual: f64,
    pub holders: Vec<u32>,
    total: f64,
}

impl TermFrequencies {
    /// For the comparison `at` a position.
    pub fn of(holders: Vec<u32>, field: &Field, at: usize) -> Self {
        let sum = || holders.iter().copied().map(u64::from).sum();
        let total = field.total(Counted::Holders(at), sum).max(1) as f64;
        let usual =
            holders.iter().map(|&holders| (f64::from(holders) / total).powi(2)).sum::<f64>();
        Self { usual: if holders.is_empty() { 1.0 } else { usual }, holders, total }
    }

    pub fn prefetch(&self, field: &Field, profiles: &[ProfileId]) {
        field.prefetch_from(&self.holders, profiles);
    }

    /// The frequency of the rarest value that two profiles share, over the usual one.
    #[inline]
    pub fn commonness(&self, field: &Field, left: ProfileId, right: ProfileId) -> f64 {
        let rarest = field.rarest_shared(left, right, &self.holders);
        rarest.map_or(1.0, |holders| f64::from(holders) / (self.total * self.usual))
    }
}
