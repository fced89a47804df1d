//! Training on Spark, where each worker counts the pairs that it holds and the sums make one model.
//!
//! The counts are whole numbers, so their sums do not depend on how the pairs were shared out.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::batch::{Batch, Sample};
use super::observe::{self, FULL_WEIGHT, Rounded};
use super::{Convergence, Model, train};
use crate::Result;
use crate::base::ids::{Pair, ProfileId};
use crate::base::seeded::draw;
use crate::config::Config;
use crate::score::block::Population;
use crate::score::compare::Comparers;

/// The key under which a worker reports a count.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Seen {
    /// The candidate pairs with this evidence. Each adds its training weight to the count.
    Candidate(Rounded),
    /// The profiles that stand for several equal records, and have this evidence.
    Copies(Rounded),
    /// All the random pairs that no blocking rule proposes.
    Unrelated,
    /// The random pairs that are on one level, given as the comparison's position and the level's.
    UnrelatedAt(usize, usize),
}

/// The facts about a whole run that every worker needs in order to sample its pairs for training.
pub(crate) struct Pool<'a> {
    pub config: &'a Config,
    pub profiles: usize,
    /// How many pairs the rules proposed, counting a pair again for each rule that proposed it.
    pub proposed: u64,
}

impl Pool<'_> {
    /// Whether the candidate pairs whose earlier profile is `left` are in training's sample.
    pub fn learns_from(&self, left: ProfileId) -> bool {
        (left.index() / Batch::PROFILES).is_multiple_of(Sample::stride_among(self.proposed))
    }

    /// Draws the same random pairs of profiles that a run on one machine would draw.
    pub fn random_pairs(&self) -> impl Iterator<Item = Pair> {
        let pick = |index| ProfileId::new(draw(self.config.model.seed, index, self.profiles));
        let draws = observe::draws(&Population::Within(self.profiles), &self.config.model);
        (0..draws).map(move |at| (pick(2 * at), pick(2 * at + 1))).filter(|(a, b)| a != b)
    }

    /// Counts the evidence in one worker's share of the pairs.
    pub fn observe(
        &self,
        candidates: &[Pair],
        training_weights: &[u8],
        repeated: &[ProfileId],
        unrelated: &[Pair],
        comparers: &Comparers,
    ) -> HashMap<Seen, u64> {
        let mut counts = HashMap::from_iter([(Seen::Unrelated, unrelated.len() as u64)]);
        let mut add = |seen, count: u64| *counts.entry(seen).or_default() += count;
        for (&(left, right), evidence) in candidates.iter().zip(comparers.compare_all(candidates)) {
            add(
                Seen::Candidate(observe::rounded(evidence)),
                training_weights[left].min(training_weights[right]).into(),
            );
        }
        for (evidence, count) in observe::count_copies(repeated, comparers, self.config) {
            add(Seen::Copies(evidence), count);
        }
        for evidence in comparers.compare_all(unrelated) {
            evidence.pattern.levels().for_each(|(at, level)| add(Seen::UnrelatedAt(at, level), 1));
        }
        counts
    }

    /// Trains a model on the sums of all workers' counts. `comparers` need not hold any profiles,
    /// but must know each comparison's usual value frequency, which the model saves.
    pub fn train(
        &self,
        sums: impl Iterator<Item = (Seen, u64)>,
        comparers: &Comparers,
    ) -> Result<(Model, Convergence)> {
        let mut candidates = Vec::new();
        let mut copies = Vec::new();
        let mut drawn = 0;
        let mut rest = observe::tally(&[], comparers);
        for (seen, count) in sums {
            match seen {
                Seen::Candidate(evidence) => candidates.push((evidence, count)),
                Seen::Copies(evidence) => copies.push((evidence, count)),
                Seen::Unrelated => drawn = count as usize,
                Seen::UnrelatedAt(at, level) => rest[at][level] = count as f64,
            }
        }
        let repeated: u64 = copies.iter().map(|(_, count)| count).sum();
        let scale = Sample::stride_among(self.proposed) as f64 / f64::from(FULL_WEIGHT);
        let counted = [observe::summed(candidates, scale), observe::summed(copies, 1.0)].concat();
        let pairs = Population::Within(self.profiles).pairs() + repeated as f64;
        train::fit(self.config, &observe::of_all_pairs(pairs, counted, rest, drawn), &[], comparers)
    }
}
