//! Scoring pairs with a trained model.
//!
//! A pair's match weight is log2 of its odds of being a match. A weight of 0 is a probability of
//! 0.5, and a weight of 3 is odds of 8 to 1.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::batch::{Batch, Sample};
use super::correction::{self, Answer, Correction, Corrector, Doubt, Layout, Row, Shift};
use super::mixture::Mixture;
use super::odds::probability;
use super::screen::Screen;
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

/// What a pass over the candidates need not compare. By default it compares them all.
#[derive(Default)]
pub(crate) struct Pass<'a> {
    /// The pairs that have been compared already.
    compared: Sample,
    screen: Option<Screen<'a>>,
}

impl Pass<'_> {
    pub fn unscreened(compared: Sample) -> Self {
        Self { compared, screen: None }
    }

    pub fn is_screened(&self) -> bool {
        self.screen.is_some()
    }
}

/// Scores any pair of some prepared profiles with a trained model.
#[derive(Clone)]
pub(crate) struct Scorer<'a> {
    pub comparers: Arc<Comparers<'a>>,
    mixture: Arc<Mixture>,
    layout: Arc<Layout>,
    corrector: Option<Arc<Corrector>>,
}

impl<'a> Scorer<'a> {
    pub fn new(model: &Model, mut comparers: Comparers<'a>) -> Result<Self> {
        model.prepare(&mut comparers)?;
        let uncorrected = Self {
            mixture: Arc::new(Mixture::new(&model.parameters())),
            layout: Arc::new(Layout::of(model.config(), &comparers)),
            comparers: Arc::new(comparers),
            corrector: None,
        };
        Ok(uncorrected.corrected_by(model.correction()))
    }

    /// Returns a scorer that has this correction in place of any other.
    pub fn corrected_by(&self, correction: Option<&Correction>) -> Self {
        let corrector =
            correction.map(|correction| Arc::new(Corrector::new(correction, &self.layout)));
        Self { corrector, ..self.clone() }
    }

    pub fn is_corrected(&self) -> bool {
        self.corrector.is_some()
    }

    /// Learns a correction from answers, each of which says whether a pair is the same. It
    /// is to replace the `current` one, of which only an inherited part is kept.
    pub fn learn(
        &self,
        current: Option<&Correction>,
        answers: impl Iterator<Item = (Pair, bool)>,
    ) -> Option<Correction> {
        let inherited = current.and_then(|current| current.inherited.as_deref());
        let start = self.corrected_by(inherited);
        // Sorting makes the result the same in whatever order the answers were given.
        let mut answers = Vec::from_iter(answers.map(|((a, b), is_same)| (ordered(a, b), is_same)));
        answers.sort_unstable();
        let memos = &mut self.comparers.memos();
        let answer = |(pair @ (left, right), is_same)| {
            let evidence = self.comparers.evidence(left, right, memos);
            let Shift { by_traits, by_kind } = start.shift(pair, evidence);
            let weight = self.uncorrected(evidence);
            let row = Row::of(pair, evidence, weight, &self.comparers, &self.layout);
            let ends = [left.index(), right.index()];
            Answer { ends, is_same, row, weight, inherited: by_traits + by_kind }
        };
        correction::fit(inherited, &Vec::from_iter(answers.into_iter().map(answer)), &self.layout)
    }

    /// Returns how far from even odds a pair's uncorrected weight can be, and still be corrected.
    pub fn reach(&self) -> f64 {
        self.corrector.as_ref().map_or(0.0, |corrector| corrector.reach())
    }

    /// Returns how unsure the corrections of some pairs are before any answer.
    pub fn doubt(&self, pairs: &[Pair]) -> Doubt {
        let describe = |(&pair, evidence)| {
            (pair, evidence, self.uncorrected(evidence), self.weigh(pair, evidence))
        };
        let described =
            Vec::from_iter(pairs.iter().zip(self.comparers.compare_all(pairs)).map(describe));
        Doubt::new(&described, &self.comparers, &self.layout)
    }

    /// Returns the weight that some evidence has before any correction.
    pub fn uncorrected(&self, evidence: Evidence) -> f64 {
        self.mixture.odds(evidence).log2()
    }

    /// Returns what answers add to the weight of a pair that has this evidence.
    pub fn shift(&self, (a, b): Pair, evidence: Evidence) -> Shift {
        self.corrector.as_ref().map_or_else(Shift::default, |corrector| {
            corrector.shift(
                ordered(a, b),
                evidence,
                self.uncorrected(evidence),
                &self.comparers,
                &self.layout,
            )
        })
    }

    #[inline]
    fn odds(&self, pair: Pair, evidence: Evidence) -> f64 {
        let odds = self.mixture.odds(evidence);
        if self.corrector.is_none() {
            return odds;
        }
        let Shift { by_traits, by_kind } = self.shift(pair, evidence);
        odds * (by_traits + by_kind).exp2()
    }

    /// Returns the match weight of a pair that has this evidence.
    pub fn weigh(&self, pair: Pair, evidence: Evidence) -> f64 {
        self.odds(pair, evidence).log2()
    }

    pub fn weight(&self, left: ProfileId, right: ProfileId, memos: &mut Memos) -> f64 {
        self.weigh((left, right), self.comparers.evidence(left, right, memos))
    }

    /// Returns a function that weighs a pair on any thread. Making the memos costs far more than
    /// comparing a pair, so the threads hand them on.
    pub fn weigher(&self) -> impl Fn(ProfileId, ProfileId) -> f64 + Sync {
        let spare_memos = Mutex::new(Vec::new());
        move |left, right| {
            let spare = || spare_memos.lock().expect("no thread panics while it holds the lock");
            let memos = spare().pop();
            let mut memos = memos.unwrap_or_else(|| self.comparers.memos());
            let weight = self.weight(left, right, &mut memos);
            spare().push(memos);
            weight
        }
    }

    pub fn probability(&self, left: ProfileId, right: ProfileId, memos: &mut Memos) -> f64 {
        1.0 / (1.0 + self.odds((left, right), self.comparers.evidence(left, right, memos)).recip())
    }

    /// Returns the match weight of each pair, comparing them on all threads.
    pub fn weigh_all(&self, pairs: &[Pair]) -> Vec<f64> {
        let compared = pairs.par_iter().zip(self.comparers.compare_all(pairs));
        compared.map(|(&pair, evidence)| self.weigh(pair, evidence)).collect()
    }

    /// Plans to score the candidates behind a screen, if the sample shows that one would pay.
    pub fn screened(&self, compared: Sample) -> Pass<'a> {
        let probability = |pair, evidence| 1.0 / (1.0 + self.odds(pair, evidence).recip());
        let learn = || Screen::learn(&compared, &self.comparers, probability);
        Pass { screen: (compared.stride > 1).then(learn).flatten(), compared }
    }

    /// Scores the candidate pairs. Returns the pairs whose weight is at least `floor`, in order,
    /// and a histogram of all weights. `advance` is told of progress, in profiles.
    pub fn edges(
        &self,
        candidates: &Candidates,
        Pass { compared, screen }: Pass,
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
                        scratch.propose(number, candidates);
                        match &screen {
                            Some(screen) => screen.compare(scratch, &self.comparers, memos),
                            None => scratch.compare(&self.comparers, memos),
                        }
                        scratch
                    });
                    for ((left, right), evidence) in batch.compared() {
                        let odds = self.odds((left, right), evidence);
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
