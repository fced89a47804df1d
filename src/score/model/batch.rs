//! Takes a few consecutive profiles, and gives their candidate pairs, compared together.

use rayon::prelude::*;

use crate::base::ids::{Pair, ProfileId};
use crate::score::block::Candidates;
use crate::score::compare::{Comparers, Evidence, Memos};

/// Past about this many candidates, counting them all would not change the estimates.
const ENOUGH_CANDIDATES: u64 = 2_000_000;

#[derive(Clone, Default)]
pub(super) struct Batch {
    pub pairs: Vec<Pair>,
    pub evidence: Vec<Evidence>,
}

impl Batch {
    /// Among this many, comparisons repeat and are remembered, and all that they read fits the
    /// cache.
    pub const PROFILES: usize = 32;

    pub fn count(candidates: &Candidates) -> usize {
        candidates.population.profiles().div_ceil(Self::PROFILES)
    }

    pub fn fill(
        &mut self,
        number: usize,
        candidates: &Candidates,
        comparers: &Comparers,
        memos: &mut Memos,
    ) {
        let end = candidates.population.profiles().min((number + 1) * Self::PROFILES);
        candidates
            .pairs(ProfileId::new(number * Self::PROFILES)..ProfileId::new(end), &mut self.pairs);
        comparers.compare(&self.pairs, memos, &mut self.evidence);
    }
}

/// The batches that training learns from. Scoring takes them over, so no pair is compared twice.
#[derive(Default)]
pub(crate) struct Sample {
    /// Each stands for this many.
    pub stride: usize,
    pub(super) batches: Vec<Batch>,
}

impl Sample {
    pub(super) fn stride_among(proposed: u64) -> usize {
        proposed.div_ceil(ENOUGH_CANDIDATES).max(1) as usize
    }

    pub fn draw(candidates: &Candidates, comparers: &Comparers) -> Self {
        let stride = Self::stride_among(candidates.estimate());
        let compare = |(memos, batch): &mut (Memos, Batch), number| {
            batch.fill(number, candidates, comparers, memos);
            // The copy has no room to spare.
            batch.clone()
        };
        let numbers =
            (0..Batch::count(candidates)).into_par_iter().step_by(stride).with_max_len(64);
        Self {
            stride,
            batches: numbers.map_init(|| (comparers.memos(), Batch::default()), compare).collect(),
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (Pair, Evidence)> {
        self.batches
            .iter()
            .flat_map(|batch| batch.pairs.iter().copied().zip(batch.evidence.iter().copied()))
    }

    /// Its batches with their numbers, shared out among `count` runs of so many numbers.
    pub(super) fn into_runs(self, count: usize, length: usize) -> Vec<Vec<(usize, Batch)>> {
        let mut runs = vec![Vec::new(); count];
        for (at, batch) in self.batches.into_iter().enumerate() {
            runs[at * self.stride / length].push((at * self.stride, batch));
        }
        runs
    }
}
