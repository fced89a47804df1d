//! Term frequencies, which make agreement on a rare value count for more than agreement on a common
//! one. Two records called "Smith" are weaker evidence than two called "Zabludowicz".

use crate::base::ids::ProfileId;
use crate::prepare::field::{Counted, Field};

pub(super) struct TermFrequencies {
    /// The chance that two random parties have the same value. A level's u assumes this frequency,
    /// so a value that has it gets no adjustment.
    pub usual: f64,
    /// For each value, how many parties have it.
    pub holders: Vec<u32>,
    total: f64,
}

impl TermFrequencies {
    /// Makes the frequencies of the comparison at `position` in the config.
    pub fn of(holders: Vec<u32>, field: &Field, position: usize) -> Self {
        let sum = || holders.iter().copied().map(u64::from).sum();
        let total = field.total(Counted::Holders(position), sum).max(1) as f64;
        let usual =
            holders.iter().map(|&holders| (f64::from(holders) / total).powi(2)).sum::<f64>();
        Self { usual: if holders.is_empty() { 1.0 } else { usual }, holders, total }
    }

    pub fn prefetch(&self, field: &Field, profiles: &[ProfileId]) {
        field.prefetch_from(&self.holders, profiles);
    }

    /// Returns the frequency of the rarest value that two profiles share, divided by the usual
    /// frequency. Returns 1 if they share no value.
    #[inline]
    pub fn commonness(&self, field: &Field, left: ProfileId, right: ProfileId) -> f64 {
        let rarest = field.rarest_shared(left, right, &self.holders);
        rarest.map_or(1.0, |holders| f64::from(holders) / (self.total * self.usual))
    }
}
