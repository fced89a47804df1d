//! Pairs to match weights.

use rayon::prelude::*;

use super::Model;
use super::parameters::{Parameters, match_weight};
use crate::block::Candidates;
use crate::compare::{Comparers, Evidence, Memos};

/// A scored pair of profiles, the earlier on the left.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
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
    pub comparers: &'a Comparers<'a>,
    parameters: Parameters,
}

impl<'a> Scorer<'a> {
    pub fn new(model: &Model, comparers: &'a Comparers<'a>) -> Self {
        Self { comparers, parameters: model.parameters() }
    }

    pub fn weigh(&self, evidence: Evidence) -> f64 {
        match_weight(&self.parameters.joint(evidence))
    }

    pub fn weight(&self, left: u32, right: u32, memos: &mut Memos) -> f64 {
        self.weigh(self.comparers.evidence(left, right, memos))
    }

    /// Scores every candidate. Gives those of at least `floor`, in order, and how many there were.
    pub fn edges(
        &self,
        candidates: &Candidates,
        floor: f64,
        advance: impl Fn(usize) + Sync,
    ) -> (Vec<Edge>, u64) {
        const CHUNK: usize = 1024;
        let profiles = candidates.population.profiles();
        let score_chunk = |(memos, partners): &mut (Memos, Vec<u32>), chunk: usize| {
            let lefts = (chunk * CHUNK) as u32..profiles.min((chunk + 1) * CHUNK) as u32;
            let (mut edges, mut compared) = (Vec::new(), 0);
            for left in lefts.clone() {
                candidates.partners(left, partners);
                compared += partners.len() as u64;
                for &right in partners.iter() {
                    let weight = self.weight(left, right, memos);
                    if weight >= floor {
                        edges.push(Edge { left, right, weight: weight as f32 });
                    }
                }
            }
            advance(lefts.len());
            edges.shrink_to_fit();
            (edges, compared)
        };
        let chunks = (0..profiles.div_ceil(CHUNK)).into_par_iter();
        let start = || (self.comparers.memos(), Vec::new());
        let (edges, compared): (Vec<Vec<Edge>>, Vec<u64>) = chunks.map_init(start, score_chunk).unzip();
        (edges.concat(), compared.into_iter().sum())
    }
}
