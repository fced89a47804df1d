//! Sorts the pairs of records that an audit may draw into three strata that do not overlap: merged
//! pairs, near misses and far misses.
//!
//! A stratum can have billions of pairs, so it is first thinned to a random sample in which every
//! pair stands for a known number of pairs, and only that sample is scored. Each pair then gets an
//! importance, which makes the pairs that are likelier to be mistakes likelier to be drawn. The
//! formulas for importance affect only how wide the intervals are. They cannot bias an estimate,
//! because each answer is weighted by the inverse of its chance of being drawn.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::worth::{favour, worth_of_pair};
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::{EntityId, ProfileId, RecordId, RecordPair, ordered};
use crate::base::packed::Lists;
use crate::base::seeded::{draw, fraction};
use crate::prepare::field::{Field, Word};
use crate::resolve::cluster::Members;
use crate::score::block::Candidates;
use crate::score::model::{Sample, probability};

/// Thinning keeps about this many pairs at most.
const MOST_PAIRS: f64 = 100_000.0;

/// A pair that was kept when its stratum was thinned, and that the audit can draw.
#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub rows: RecordPair,
    /// How many of the stratum's pairs this pair stands for after thinning.
    pub stands_for: f64,
    /// The relative chance that the audit draws a pair like this one.
    pub importance: f64,
    /// How much the pair counts in the estimates by worth. It is zero if the run has no weight.
    pub worth: f64,
}

/// A set of pairs that is described without listing it: all pairs within one list of records, or
/// all pairs across two lists.
#[derive(Clone, Copy)]
enum Pairs<'a> {
    Within(&'a [RecordId]),
    Across(&'a [RecordId], &'a [RecordId]),
}

impl Pairs<'_> {
    fn len(self) -> usize {
        match self {
            Self::Within(rows) => rows.len() * rows.len().saturating_sub(1) / 2,
            Self::Across(a, b) => a.len() * b.len(),
        }
    }

    /// Returns the pair at a position from 0 up to `len()`.
    fn get(self, position: usize) -> RecordPair {
        match self {
            Self::Within(rows) => {
                let later = (8 * position + 1).isqrt().div_ceil(2);
                (rows[position - later * (later - 1) / 2], rows[later])
            }
            Self::Across(a, b) => (a[position / b.len()], b[position % b.len()]),
        }
    }
}

/// Draws a sample of at most about [`MOST_PAIRS`] pairs from some sets of pairs. Each set comes
/// with a density, and its part of the sample is in proportion to its size times that density.
///
/// Returns each kept pair with the index of its set and the number of pairs that it stands for.
fn thin(sets: &[(Pairs, f64)], seed: u64) -> Vec<(usize, RecordPair, f64)> {
    let total: f64 = sets.iter().map(|(pairs, density)| pairs.len() as f64 * density).sum();
    let mut owed = fraction(seed, 0);
    let mut kept = Vec::new();
    for (set, &(pairs, density)) in sets.iter().enumerate() {
        let share = density * MOST_PAIRS / total;
        if share >= 1.0 {
            kept.extend((0..pairs.len()).map(|at| (set, pairs.get(at), 1.0)));
            continue;
        }
        owed += share * pairs.len() as f64;
        while owed >= 1.0 {
            owed -= 1.0;
            kept.push((set, pairs.get(draw(seed, kept.len() as u64, pairs.len())), share.recip()));
        }
    }
    kept
}

pub(super) struct Strata<'a> {
    findings: &'a Findings<'a>,
    candidates: Candidates<'a>,
    /// The pairs of entities that have a scored pair between them, each with the highest match
    /// weight of any such pair.
    near: IndexMap<(EntityId, EntityId), f32>,
    seed: u64,
}

impl<'a> Strata<'a> {
    pub fn new(findings: &'a Findings<'a>, seed: u64) -> Result<Self> {
        let mut near = IndexMap::new();
        for edge in findings.edges {
            let (a, b) = ordered(findings.entity_of(edge.left), findings.entity_of(edge.right));
            if a != b {
                let best = near.entry((a, b)).or_insert(edge.weight);
                *best = edge.weight.max(*best);
            }
        }
        Ok(Self { findings, candidates: findings.candidates()?, near, seed })
    }

    /// Returns the stratum of pairs within clusters. Pairs that score low are likelier to be wrong,
    /// so they get up to three times the importance of those that score high.
    pub fn merged(&self) -> Vec<Unit> {
        let clusters = self.findings.entities.rows.iter().map(|rows| (Pairs::Within(rows), 1.0));
        self.units(&Vec::from_iter(clusters), |_, _, weight| {
            Some(1.0 + 2.0 * probability(-0.35 * weight.max(-8.0)))
        })
    }

    /// Returns the stratum of pairs across two clusters that came near to merging. A pair's
    /// importance grows with its match weight and with the best weight between its clusters.
    pub fn near_misses(&self) -> Vec<Unit> {
        let rows = &self.findings.entities.rows;
        let across = self.near.keys().map(|&(a, b)| (Pairs::Across(&rows[a], &rows[b]), 1.0));
        self.units(&Vec::from_iter(across), |set, _, weight| {
            let nearest = f64::from(self.near[set]);
            Some((0.3 * nearest.clamp(-5.0, 2.0) + 0.15 * weight.clamp(-12.0, 0.0)).exp2())
        })
    }

    /// Returns the stratum of all other pairs that could be missed matches: those that were
    /// compared and scored low, and those that share a word but were never compared.
    pub fn far_misses(&self) -> Vec<Unit> {
        [self.rejected(), self.not_compared()].concat()
    }

    /// Returns the far misses that blocking proposed and the model scored low.
    fn rejected(&self) -> Vec<Unit> {
        let Findings { profiles, scorer, .. } = self.findings;
        let compared = Sample::draw(&self.candidates, &scorer.comparers);
        let far = compared.pairs().filter(|&((a, b), _)| self.are_far(a, b));
        let across = far.map(|((a, b), evidence)| {
            let density = (0.2 * scorer.uncorrected(evidence).clamp(-20.0, 0.0)).exp2();
            (Pairs::Across(&profiles.records[a], &profiles.records[b]), density)
        });
        // Blocking proposed these pairs, which makes them about five times as likely to be matches
        // as pairs that only share a word.
        const PROPOSED_FACTOR: f64 = 5.0;
        let mut units = self.units(&Vec::from_iter(across), |_, rows, weight| {
            Some(PROPOSED_FACTOR * self.promise(rows, weight))
        });
        units.iter_mut().for_each(|unit| unit.stands_for *= compared.stride as f64);
        units
    }

    /// Returns the far misses that share a word in the first compared column, but that no blocking
    /// rule proposed.
    fn not_compared(&self) -> Vec<Unit> {
        let Findings { profiles, profile_of, table, population, .. } = self.findings;
        let Some((_, field)) = profiles.fields().next() else { return Vec::new() };
        let words_of = |row: RecordId| {
            let words = self.words_of(row);
            let firsts = words
                .iter()
                .enumerate()
                .filter(|&(at, word)| words[..at].iter().all(|other| other.number != word.number));
            firsts.map(|(_, word)| word.number)
        };
        let held = table.order.iter().flat_map(|&row| words_of(row).map(move |word| (word, row)));
        let holders: Lists<RecordId> = Lists::grouped(field.words().len(), held);
        let sharing =
            holders.iter().map(|rows| (Pairs::Within(rows), (rows.len().max(1) as f64).recip()));
        self.units(&Vec::from_iter(sharing), |word, rows, weight| {
            // A pair that shares several words is in several sets. It is kept only in the set of
            // its rarest shared word, so that it is counted once.
            let shared =
                words_of(rows.0).filter(|&word| words_of(rows.1).any(|other| other == word));
            let rarest = shared.min_by_key(|&word| (holders[word].len(), word));
            let (a, b) = (profile_of[rows.0], profile_of[rows.1]);
            let is_missed = rarest == Some(word as u32)
                && population.holds(a, b)
                && self.are_far(a, b)
                && self.candidates.rules_proposing(a, b).is_empty();
            is_missed.then(|| self.promise(rows, weight))
        })
    }

    /// Returns the words of a record's value in the first compared column.
    fn words_of(&self, row: RecordId) -> &'a [Word] {
        let Findings { profiles, profile_of, .. } = *self.findings;
        let words = |(_, field): (_, &'a Field)| {
            Some(&field.words().of_value[field.first(profile_of[row])?])
        };
        profiles.fields().next().and_then(words).unwrap_or_default()
    }

    /// Returns a number that grows with the chance that a far miss is a true match. The model gives
    /// all such pairs low weights, so the share of words that the two records have in common counts
    /// too, with rare words counting most.
    fn promise(&self, (a, b): RecordPair, weight: f64) -> f64 {
        let [a, b] = [a, b].map(|row| self.words_of(row));
        let rarity = |word: &Word| f64::from(word.rarity);
        let shared: f64 = a
            .iter()
            .filter(|word| b.iter().any(|other| other.number == word.number))
            .map(rarity)
            .sum();
        let shorter = f64::min(a.iter().map(rarity).sum(), b.iter().map(rarity).sum());
        (0.45 * weight.clamp(-18.0, 0.0)).exp2()
            * (shared / shorter.max(f64::MIN_POSITIVE) + 0.1).min(1.1).powi(3)
    }

    /// Whether two profiles are in different clusters that have no scored pair between them.
    fn are_far(&self, a: ProfileId, b: ProfileId) -> bool {
        let (a, b) = ordered(self.findings.entity_of(a), self.findings.entity_of(b));
        a != b && !self.near.contains_key(&(a, b))
    }

    /// Thins some sets of pairs, scores the pairs that are kept, and returns them sorted by match
    /// weight. Pairs that a reviewer's decisions settled are left out.
    ///
    /// `importance` is called with the index of a pair's set, its rows and its match weight. It
    /// returns `None` if the pair does not belong in the stratum.
    fn units(
        &self,
        sets: &[(Pairs, f64)],
        importance: impl Fn(usize, RecordPair, f64) -> Option<f64> + Sync,
    ) -> Vec<Unit> {
        let Findings { scorer, profile_of, .. } = self.findings;
        let is_decided = self.findings.obeyed();
        let unit = |memos: &mut _, (set, rows, stands_for): (usize, RecordPair, f64)| {
            let (a, b) = ordered(profile_of[rows.0], profile_of[rows.1]);
            let weight = scorer.weight(a, b, memos);
            let importance = importance(set, rows, weight).filter(|_| !is_decided(rows))?;
            let worth = worth_of_pair(self.findings, rows);
            Some((weight, Unit { rows, stands_for, importance, worth }))
        };
        let favoured = self.findings.has_worth().then(|| self.denser_by_worth(sets));
        let thinned = thin(favoured.as_deref().unwrap_or(sets), self.seed).into_par_iter();
        let mut units: Vec<_> =
            thinned.map_init(|| scorer.comparers.memos(), unit).flatten_iter().collect();
        units.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut units = Vec::from_iter(units.into_iter().map(|(_, unit)| unit));
        let factors = favour(units.iter().map(|it| (it.worth, it.stands_for * it.importance)));
        units.iter_mut().zip(factors).for_each(|(unit, factor)| unit.importance *= factor);
        units
    }

    /// Raises the density of the valuable sets, so that thinning keeps their pairs. A few pairs of
    /// each set show what its pairs are worth.
    fn denser_by_worth<'s>(&self, sets: &[(Pairs<'s>, f64)]) -> Vec<(Pairs<'s>, f64)> {
        const LOOKED_AT: usize = 16;
        let usual_worth = |&(pairs, density): &(Pairs, f64)| {
            let spread = (0..pairs.len()).step_by(pairs.len().div_ceil(LOOKED_AT).max(1));
            let count = spread.len().max(1) as f64;
            let sum: f64 = spread.map(|at| worth_of_pair(self.findings, pairs.get(at))).sum();
            (sum / count, density * pairs.len() as f64)
        };
        let factors = favour(sets.iter().map(usual_worth));
        sets.iter()
            .zip(factors)
            .map(|(&(pairs, density), factor)| (pairs, density * factor))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_within_a_set_has_one_position() {
        let rows = Vec::from_iter(RecordId::all(40));
        let pairs = Pairs::Within(&rows);
        let listed =
            std::collections::HashSet::<_>::from_iter((0..pairs.len()).map(|at| pairs.get(at)));
        assert!(listed.len() == 780 && listed.iter().all(|(a, b)| a < b));
    }

    #[test]
    fn thinned_pairs_stand_for_all() {
        let rows = Vec::from_iter(RecordId::all(3000));
        let sets = [(Pairs::Within(&rows), 1.0), (Pairs::Across(&rows[..9], &rows[9..]), 0.1)];
        let kept = thin(&sets, 1);
        for (set, (pairs, _)) in sets.iter().enumerate() {
            let total: f64 = kept.iter().filter(|pair| pair.0 == set).map(|pair| pair.2).sum();
            assert!((total / pairs.len() as f64 - 1.0).abs() < 0.02, "{total}");
        }
    }
}
