//! Takes counts that many workers made, each over its own pairs, and gives a model. They are whole
//! numbers, so their sum does not depend on how the pairs were shared out.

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

/// What a count is of.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Seen {
    /// Each counts for its training weight.
    Candidate(Rounded),
    Copies(Rounded),
    Unrelated,
    /// By comparison and level.
    UnrelatedAt(usize, usize),
}

/// All the pairs, of which each worker has some.
pub(crate) struct Pool<'a> {
    pub config: &'a Config,
    pub profiles: usize,
    /// How many pairs the rules proposed, with repeats.
    pub proposed: u64,
}

impl Pool<'_> {
    /// Whether training counts the candidates that have a profile on their left.
    pub fn learns_from(&self, left: ProfileId) -> bool {
        (left.index() / Batch::PROFILES).is_multiple_of(Sample::stride_among(self.proposed))
    }

    /// The same that one machine would draw.
    pub fn random_pairs(&self) -> impl Iterator<Item = Pair> {
        let pick = |index| ProfileId::new(draw(self.config.model.seed, index, self.profiles));
        let draws = observe::draws(&Population::Within(self.profiles), &self.config.model);
        (0..draws).map(move |at| (pick(2 * at), pick(2 * at + 1))).filter(|(a, b)| a != b)
    }

    /// One worker's counts.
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

    /// `comparers` need no profiles, but must have the usual frequencies.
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
