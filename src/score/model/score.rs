//! Scoring pairs with a trained model.
//!
//! A pair's match weight is log2 of its odds of being a match. A weight of 0 is a probability of
//! 0.5, and a weight of 3 is odds of 8 to 1.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::batch::{Batch, Sample};
use super::mixture::Mixture;
use super::{Histogram, Model};
use crate::Result;
use crate::base::ids::{Pair, ProfileId, ordered};
use crate::score::block::Candidates;
use crate::score::compare::{Comparers, Evidence, Memos};

/// A pair of profiles and its match weight. `left` has the lower id.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edge {
    pub left: ProfileId,
    pub right: ProfileId,
    pub weight: f32,
}

impl Edge {
    /// Makes an edge from two profiles, which may be given in either order.
    pub fn between(a: ProfileId, b: ProfileId, weight: f32) -> Self {
        let (left, right) = ordered(a, b);
        Self { left, right, weight }
    }

    pub fn ends(&self) -> Pair {
        (self.left, self.right)
    }

    pub fn probability(&self) -> f64 {
        probability(self.weight.into())
    }

    /// Translates both profiles to other ids. Returns `None` if `number` has no id for either one.
    pub fn renumbered(self, number: impl Fn(ProfileId) -> Option<ProfileId>) -> Option<Self> {
        Some(Self::between(number(self.left)?, number(self.right)?, self.weight))
    }
}

/// Converts a match weight to the probability of a match.
pub(crate) fn probability(weight: f64) -> f64 {
    1.0 / (1.0 + (-weight).exp2())
}

/// Converts the probability of a match to a match weight.
pub(crate) fn weight(probability: f64) -> f64 {
    (probability / (1.0 - probability)).log2()
}

/// Scores any pair of some prepared profiles with a trained model.
pub(crate) struct Scorer<'a> {
    pub comparers: Comparers<'a>,
    mixture: Mixture,
}

impl<'a> Scorer<'a> {
    pub fn new(model: &Model, mut comparers: Comparers<'a>) -> Result<Self> {
        model.prepare(&mut comparers)?;
        Ok(Self { comparers, mixture: Mixture::new(&model.parameters()) })
    }

    pub fn weigh(&self, evidence: Evidence) -> f64 {
        self.mixture.odds(evidence).log2()
    }

    pub fn probability(&self, left: ProfileId, right: ProfileId, memos: &mut Memos) -> f64 {
        1.0 / (1.0 + self.mixture.odds(self.comparers.evidence(left, right, memos)).recip())
    }

    /// Returns the match weight of each pair, comparing them on all threads.
    pub fn weigh_all(&self, pairs: &[Pair]) -> Vec<f64> {
        self.comparers.compare_all(pairs).into_iter().map(|evidence| self.weigh(evidence)).collect()
    }

    /// Scores every candidate pair. Returns the pairs whose weight is at least `floor`, in order,
    /// and a histogram of all weights.
    ///
    /// `compared` holds the pairs that training has compared already. `advance` is told of
    /// progress, in profiles.
    pub fn edges(
        &self,
        candidates: &Candidates,
        compared: Sample,
        floor: f64,
        advance: impl Fn(usize) + Sync,
    ) -> (Vec<Edge>, Histogram) {
        const BATCHES: usize = 32;
        const USUAL_EDGES: usize = 4;
        const CHUNKS_PER_THREAD: usize = 96;
        let batches = Batch::count(candidates);
        let least_odds = floor.exp2();
        let score_chunk =
            |(memos, scratch): &mut (Memos, Batch),
             (chunk, compared): (usize, Vec<(usize, Batch)>)| {
                // Progress is reported first, so that a listener that stops the run need not wait
                // for this chunk.
                advance(BATCHES * Batch::PROFILES);
                let mut edges = Vec::new();
                let mut histogram = Histogram::default();
                for number in chunk * BATCHES..batches.min((chunk + 1) * BATCHES) {
                    let known = compared
                        .iter()
                        .find(|&&(sampled, _)| sampled == number)
                        .map(|(_, batch)| batch);
                    let batch = known.unwrap_or_else(|| {
                        scratch.fill(number, candidates, &self.comparers, memos);
                        scratch
                    });
                    for (&(left, right), &evidence) in batch.pairs.iter().zip(&batch.evidence) {
                        let odds = self.mixture.odds(evidence);
                        histogram.count(odds);
                        if odds >= least_odds {
                            edges.push(Edge { left, right, weight: odds.log2() as f32 });
                        }
                    }
                }
                (edges, histogram)
            };
        let mut chunks =
            compared.into_runs(batches.div_ceil(BATCHES), BATCHES).into_iter().enumerate();
        let start = || (self.comparers.memos(), Batch::default());
        // Room is reserved generously, because growing would copy all edges, and reserved memory
        // costs nothing until it is written.
        let mut edges = Vec::with_capacity(USUAL_EDGES * candidates.population.profiles());
        let mut histogram = Histogram::default();
        // Chunks are scored in rounds, so that only one round's edges are held both in their chunks
        // and in the whole list.
        while chunks.len() > 0 {
            let round = chunks.by_ref().take(CHUNKS_PER_THREAD * rayon::current_num_threads());
            let round = Vec::from_iter(round).into_par_iter().with_max_len(2);
            for (more, counts) in round.map_init(start, score_chunk).collect::<Vec<_>>() {
                edges.extend(more);
                histogram = histogram.plus(counts);
            }
        }
        (edges, histogram)
    }
}
