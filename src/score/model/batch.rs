//! Candidate pairs are compared in batches, and training learns from an even sample of the batches.

use rayon::prelude::*;

use crate::base::ids::{Pair, ProfileId};
use crate::score::block::Candidates;
use crate::score::compare::{Comparers, Evidence, Memos};

/// Training needs about this many candidate pairs. With half as many, its estimates begin to waver.
const ENOUGH_CANDIDATES: u64 = 400_000;
/// In a large file, rare levels and classes still gain from more pairs. So the sample has one pair
/// in this many, up to [`MOST_CANDIDATES`].
const USUAL_STRIDE: u64 = 8;
const MOST_CANDIDATES: u64 = 2_000_000;

/// The candidate pairs of a few consecutive profiles, and the result of comparing each pair.
#[derive(Clone, Default)]
pub(super) struct Batch {
    pub pairs: Vec<Pair>,
    pub evidence: Vec<Evidence>,
}

impl Batch {
    /// How many profiles make a batch. This is enough for repeated comparisons to be remembered,
    /// and few enough that their data fits in the processor's cache.
    pub const PROFILES: usize = 32;

    pub fn count(candidates: &Candidates) -> usize {
        candidates.population.profiles().div_ceil(Self::PROFILES)
    }

    /// Replaces this batch's pairs with those of the batch that has this `number`.
    pub fn propose(&mut self, number: usize, candidates: &Candidates) {
        let end = candidates.population.profiles().min((number + 1) * Self::PROFILES);
        candidates
            .pairs(ProfileId::new(number * Self::PROFILES)..ProfileId::new(end), &mut self.pairs);
    }

    pub fn compare(&mut self, comparers: &Comparers, memos: &mut Memos) {
        comparers.compare(&self.pairs, memos, &mut self.evidence);
    }

    pub fn compared(&self) -> impl Iterator<Item = (Pair, Evidence)> {
        self.pairs.iter().copied().zip(self.evidence.iter().copied())
    }
}

/// The batches of compared pairs that training learns from. Scoring reuses them, so no pair is
/// compared twice.
#[derive(Default)]
pub(crate) struct Sample {
    /// The sample holds one batch in every `stride`.
    pub stride: usize,
    pub(super) batches: Vec<Batch>,
}

impl Sample {
    pub(super) fn stride_among(proposed: u64) -> usize {
        let stride = proposed.div_ceil(ENOUGH_CANDIDATES).clamp(1, USUAL_STRIDE);
        stride.max(proposed.div_ceil(MOST_CANDIDATES)) as usize
    }

    pub fn draw(candidates: &Candidates, comparers: &Comparers) -> Self {
        let stride = Self::stride_among(candidates.estimate());
        let compare = |(memos, batch): &mut (Memos, Batch), number| {
            batch.propose(number, candidates);
            batch.compare(comparers, memos);
            // A clone has no spare capacity, so it wastes no memory while it is kept.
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
        self.batches.iter().flat_map(Batch::compared)
    }

    /// Sorts the sampled batches into `count` groups, each of which covers `length` consecutive
    /// batch numbers. Every batch comes with its number.
    pub(super) fn into_runs(self, count: usize, length: usize) -> Vec<Vec<(usize, Batch)>> {
        let mut runs = vec![Vec::new(); count];
        for (at, batch) in self.batches.into_iter().enumerate() {
            runs[at * self.stride / length].push((at * self.stride, batch));
        }
        runs
    }
}
