//! Pairs to match weights.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::batch::{Batch, Sample};
use super::mixture::Mixture;
use super::{Histogram, Model};
use crate::Result;
use crate::block::Candidates;
use crate::compare::{Comparers, Evidence, Memos};

/// A scored pair of profiles, the earlier on the left.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edge {
    pub left: u32,
    pub right: u32,
    pub weight: f32,
}

pub(crate) fn probability(weight: f64) -> f64 {
    1.0 / (1.0 + (-weight).exp2())
}

pub(crate) fn weight(probability: f64) -> f64 {
    (probability / (1.0 - probability)).log2()
}

/// A model bound to the profiles.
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

    pub fn probability(&self, left: u32, right: u32, memos: &mut Memos) -> f64 {
        1.0 / (1.0 + self.mixture.odds(self.comparers.evidence(left, right, memos)).recip())
    }

    /// Scores every candidate. Gives those of at least `floor`, in order, and a count of all.
    pub fn edges(
        &self,
        candidates: &Candidates,
        compared: Sample,
        floor: f64,
        advance: impl Fn(usize) + Sync,
    ) -> (Vec<Edge>, Histogram) {
        const BATCHES: usize = 32;
        let (batches, least_odds) = (Batch::count(candidates), floor.exp2());
        let score_chunk = |(memos, scratch): &mut (Memos, Batch), chunk: usize| {
            // Before the work, so that a listener that stops the run is spared it.
            advance(BATCHES * Batch::PROFILES);
            let (mut edges, mut histogram) = (Vec::new(), Histogram::default());
            for number in chunk * BATCHES..batches.min((chunk + 1) * BATCHES) {
                let batch = compared.get(number).unwrap_or_else(|| {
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
            edges.shrink_to_fit();
            (edges, histogram)
        };
        let chunks = (0..batches.div_ceil(BATCHES)).into_par_iter().with_max_len(2);
        let start = || (self.comparers.memos(), Batch::default());
        let (edges, histograms): (Vec<Vec<Edge>>, Vec<Histogram>) =
            chunks.map_init(start, score_chunk).unzip();
        drop(compared);
        (edges.concat(), histograms.into_iter().fold(Histogram::default(), Histogram::plus))
    }
}
