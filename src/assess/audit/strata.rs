//! Takes a run, and gives the pairs of records that an audit may draw, in three strata that do not
//! overlap.
//!
//! A stratum can have billions of pairs, so each is first thinned to a sample in which every pair
//! stands for a known number. Only those are scored. A pair's importance decides how wide the
//! intervals are, but not where they lie.

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::{EntityId, ProfileId, RecordId, RecordPair, ordered};
use crate::base::packed::Lists;
use crate::base::seeded::{draw, fraction};
use crate::prepare::field::{Field, Word};
use crate::score::block::Candidates;
use crate::score::model::{Sample, probability};

const MOST_PAIRS: f64 = 100_000.0;

#[derive(Clone, Copy)]
pub(super) struct Unit {
    pub rows: RecordPair,
    /// For how many of its stratum's pairs.
    pub stands_for: f64,
    /// How much likelier each of those is to be drawn than another.
    pub importance: f64,
}

/// Some pairs that are thinned alike.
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

    fn get(self, at: usize) -> RecordPair {
        match self {
            Self::Within(rows) => {
                let later = (8 * at + 1).isqrt().div_ceil(2);
                (rows[at - later * (later - 1) / 2], rows[later])
            }
            Self::Across(a, b) => (a[at / b.len()], b[at % b.len()]),
        }
    }
}

/// Takes sets of pairs, each with a density. Gives a sample in which a set has pairs in proportion
/// to both, each with the position of its set and the number that it stands for.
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
    /// For each two entities with a pair that was kept, the highest weight between them.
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

    /// The pairs within clusters. Those that score low are the likelier to be wrong.
    pub fn merged(&self) -> Vec<Unit> {
        let clusters = self.findings.entities.rows.iter().map(|rows| (Pairs::Within(rows), 1.0));
        self.units(&Vec::from_iter(clusters), |_, _, weight| {
            Some(1.0 + 2.0 * probability(-0.35 * weight.max(-8.0)))
        })
    }

    /// All pairs across two clusters that came near to merging.
    pub fn near_misses(&self) -> Vec<Unit> {
        let rows = &self.findings.entities.rows;
        let across = self.near.keys().map(|&(a, b)| (Pairs::Across(&rows[a], &rows[b]), 1.0));
        self.units(&Vec::from_iter(across), |set, _, weight| {
            let nearest = f64::from(self.near[set]);
            Some((0.3 * nearest.clamp(-5.0, 2.0) + 0.15 * weight.clamp(-12.0, 0.0)).exp2())
        })
    }

    /// The other pairs that were compared, and those that blocking missed but that share a word.
    pub fn far_misses(&self) -> Vec<Unit> {
        [self.rejected(), self.not_compared()].concat()
    }

    fn rejected(&self) -> Vec<Unit> {
        let Findings { profiles, scorer, .. } = self.findings;
        let compared = Sample::draw(&self.candidates, &scorer.comparers);
        let far = compared.pairs().filter(|&((a, b), _)| self.are_far(a, b));
        let across = far.map(|((a, b), evidence)| {
            let density = (0.2 * scorer.weigh(evidence).clamp(-20.0, 0.0)).exp2();
            (Pairs::Across(&profiles.records[a], &profiles.records[b]), density)
        });
        // Blocking saw something in these, which makes them five times as likely to be matches.
        let mut units = self.units(&Vec::from_iter(across), |_, rows, weight| {
            Some(5.0 * self.promise(rows, weight))
        });
        units.iter_mut().for_each(|unit| unit.stands_for *= compared.stride as f64);
        units
    }

    fn not_compared(&self) -> Vec<Unit> {
        let Findings { profiles, profile_of, table, population, .. } = self.findings;
        let Some((_, field)) = profiles.fields().next() else { return Vec::new() };
        let words_of = |row: RecordId| {
            let all = self.words_of(row);
            let firsts = all
                .iter()
                .enumerate()
                .filter(|&(at, word)| all[..at].iter().all(|other| other.number != word.number));
            firsts.map(|(_, word)| word.number)
        };
        let held = table.order.iter().flat_map(|&row| words_of(row).map(move |word| (word, row)));
        let holders: Lists<RecordId> = Lists::grouped(field.words().len(), held);
        let sharing =
            holders.iter().map(|rows| (Pairs::Within(rows), (rows.len().max(1) as f64).recip()));
        self.units(&Vec::from_iter(sharing), |word, rows, weight| {
            // A pair counts under its rarest shared word alone.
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

    /// Those of its first compared column.
    fn words_of(&self, row: RecordId) -> &'a [Word] {
        let Findings { profiles, profile_of, .. } = *self.findings;
        let words = |(_, field): (_, &'a Field)| {
            Some(&field.words().of_value[field.first(profile_of[row])?])
        };
        profiles.fields().next().and_then(words).unwrap_or_default()
    }

    /// Grows with a far pair's chance of being a match. The model has written it off, so the words
    /// that it shares have their own say.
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

    fn are_far(&self, a: ProfileId, b: ProfileId) -> bool {
        let (a, b) = ordered(self.findings.entity_of(a), self.findings.entity_of(b));
        a != b && !self.near.contains_key(&(a, b))
    }

    /// In the order of their weights. `importance` takes a pair's set, rows and weight, and gives
    /// none if it is not of the stratum.
    fn units(
        &self,
        sets: &[(Pairs, f64)],
        importance: impl Fn(usize, RecordPair, f64) -> Option<f64> + Sync,
    ) -> Vec<Unit> {
        let Findings { scorer, profile_of, .. } = self.findings;
        let is_decided = self.findings.obeyed();
        let unit = |memos: &mut _, (set, rows, stands_for): (usize, RecordPair, f64)| {
            let (a, b) = ordered(profile_of[rows.0], profile_of[rows.1]);
            let weight = scorer.weigh(scorer.comparers.evidence(a, b, memos));
            let importance = importance(set, rows, weight).filter(|_| !is_decided(rows))?;
            Some((weight, Unit { rows, stands_for, importance }))
        };
        let thinned = thin(sets, self.seed).into_par_iter();
        let mut units: Vec<_> =
            thinned.map_init(|| scorer.comparers.memos(), unit).flatten_iter().collect();
        units.sort_by(|a, b| a.0.total_cmp(&b.0));
        units.into_iter().map(|(_, unit)| unit).collect()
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
        for (at, (pairs, _)) in sets.iter().enumerate() {
            let total: f64 = kept.iter().filter(|own| own.0 == at).map(|own| own.2).sum();
            assert!((total / pairs.len() as f64 - 1.0).abs() < 0.02, "{total}");
        }
    }
}
