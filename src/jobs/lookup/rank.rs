//! Turns the evidence for a query's candidates into probabilities, by letting the candidates
//! compete.
//!
//! A query is one entry or none. Each entry's odds against none are the prior times its evidence,
//! and its probability is its share of all the odds, with 1 for none. So two entries that are
//! equally good have at most a half each, however good they are.

use super::evidence::Weighed;
use super::model::{ComparisonWeights, LevelWeights};
use super::queries::Queries;
use super::{MatchModel, Status};
use crate::base::ids::EntityId;
use crate::config::{MatchOptions, Preset};
use crate::score::matcher::Waterfall;
use crate::score::model::probability;

/// The match weight of an entry that a person has said is the query's match.
pub(super) const DECIDED: f64 = 100.0;
/// Two entries whose weights differ by no more than this count as equally good.
const TIE_TOLERANCE: f64 = 1e-6;

/// An entry, with the log2 odds that a query is this entry rather than any other or none.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Ranked {
    pub entry: EntityId,
    pub weight: f64,
}

impl Ranked {
    pub fn probability(self) -> f64 {
        probability(self.weight)
    }
}

/// A model's prior, and its weights for the comparisons other than the name.
#[derive(Clone)]
pub(super) struct Weights {
    /// The log2 odds that a query has an entry.
    pub prior: f64,
    /// Each comparison's position in the config, and its weights.
    pub comparisons: Vec<(usize, ComparisonWeights)>,
    /// The positions in the config of the comparisons of identifiers.
    identifiers: Vec<usize>,
}

impl Weights {
    /// Collects the weights that some queries need. A comparison that the model has not learned
    /// keeps its assumed weights.
    pub fn of(model: &MatchModel, queries: &Queries) -> Self {
        let learned = |(position, assumed): &(usize, ComparisonWeights)| {
            let fits = |comparison: &&ComparisonWeights| {
                comparison.name == assumed.name && comparison.levels.len() == assumed.levels.len()
            };
            (*position, model.comparisons.iter().find(fits).unwrap_or(assumed).clone())
        };
        let assumed = queries.details.iter().flat_map(|details| &details.index.assumed);
        let is_identifier = |position: &usize| {
            model.config.comparisons[*position].preset == Some(Preset::Identifier)
        };
        let identifiers =
            assumed.clone().map(|(position, _)| *position).filter(is_identifier).collect();
        Self {
            prior: model.prior_weight(),
            comparisons: assumed.map(learned).collect(),
            identifiers,
        }
    }

    /// Whether a candidate has an identifier that differs from the query's.
    pub fn has_conflict(&self, candidate: &Weighed) -> bool {
        self.levels_of(candidate).any(|(is_conflict, ..)| is_conflict)
    }

    /// Returns a candidate's level in each comparison, after whether it is of identifiers that
    /// differ.
    fn levels_of(
        &self,
        candidate: &Weighed,
    ) -> impl Iterator<Item = (bool, &ComparisonWeights, &LevelWeights)> + Clone {
        self.comparisons.iter().filter_map(|(position, comparison)| {
            let level = &comparison.levels[candidate.levels.level(*position)?];
            Some((self.identifiers.contains(position) && level.m < level.u, comparison, level))
        })
    }

    /// Returns the comparison's name, the level's name and the weight, for each comparison in which
    /// a candidate has a level, and for what answers have taught.
    fn details(&self, candidate: &Weighed) -> impl Iterator<Item = (&str, &str, f64)> {
        let steps = |are_conflicts: bool| {
            let levels = self.levels_of(candidate).filter(move |level| level.0 == are_conflicts);
            levels.map(|(is_conflict, comparison, level)| {
                (is_conflict, comparison.name.as_str(), level.name.as_str(), level.weight())
            })
        };
        let taught = candidate.shift.steps().map(|(level, bits)| (false, "answers", level, bits));
        // Identifiers that differ must leave no better than even odds, however alike all else is.
        // They are weighed last, so that their weight can cancel the total so far.
        let mut total = self.prior + f64::from(candidate.name_weight);
        steps(false).chain(taught).chain(steps(true)).map(
            move |(is_conflict, comparison, level, weight)| {
                let weight = if is_conflict { weight.min(-total) } else { weight };
                total += weight;
                (comparison, level, weight)
            },
        )
    }

    /// Returns the log2 odds that the query is this candidate rather than no entry, ignoring the
    /// other candidates.
    pub fn weight_alone(&self, candidate: &Weighed) -> f64 {
        self.prior
            + f64::from(candidate.name_weight)
            + self.details(candidate).map(|(.., weight)| weight).sum::<f64>()
    }

    /// Returns the best record of each entry, with its weight alone, the heaviest first.
    fn best_of_entries<'c>(
        &self,
        candidates: impl Iterator<Item = &'c Weighed>,
    ) -> Vec<(f64, &'c Weighed)> {
        let mut weighed =
            Vec::from_iter(candidates.map(|candidate| (self.weight_alone(candidate), candidate)));
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.profile.cmp(&b.1.profile)));
        let mut best = Vec::<(f64, &Weighed)>::new();
        for next in weighed {
            best.extend(best.iter().all(|known| known.1.entry != next.1.entry).then_some(next));
        }
        best
    }

    /// Returns how many times likelier a query's evidence is if it has an entry than if it has
    /// none.
    pub fn likelihood_ratio(&self, candidates: &[Weighed]) -> f64 {
        let entries = self.best_of_entries(candidates.iter());
        entries.iter().map(|(weight, _)| (weight - self.prior).exp2()).sum()
    }

    /// Ranks the entries of a query's candidates, the likeliest first. An entry with several
    /// records appears once, and is weighed by its best record.
    pub fn rank<'c>(
        &self,
        candidates: impl Iterator<Item = &'c Weighed>,
    ) -> Vec<(Ranked, &'c Weighed)> {
        let best = self.best_of_entries(candidates);
        // The best entry's odds can dwarf the others'. The others are summed separately, because
        // subtracting the best from the total would lose them to rounding.
        let first = best.first().map_or(0.0, |(weight, _)| weight.exp2());
        let rest: f64 = best.iter().skip(1).map(|(weight, _)| weight.exp2()).sum();
        let against_rivals = |(position, (weight, candidate)): (usize, (f64, &'c Weighed))| {
            let rivals = if position == 0 { rest } else { first + (rest - weight.exp2()).max(0.0) };
            (Ranked { entry: candidate.entry, weight: weight - (1.0 + rivals).log2() }, candidate)
        };
        best.into_iter().enumerate().map(against_rivals).collect()
    }

    /// Breaks an entry's weight into the steps that add up to it. `name` and `level` label the
    /// step for the names, and `found` describes how the entry's name appears in the query.
    pub fn explain(
        &self,
        (ranked, candidate): (Ranked, &Weighed),
        [name, level]: [&str; 2],
        found: Option<String>,
    ) -> Waterfall {
        let mut waterfall = Waterfall::default();
        waterfall.add(self.prior, "prior", "", None);
        waterfall.add(candidate.name_weight.into(), name, level, found);
        for (comparison, level, weight) in self.details(candidate) {
            waterfall.add(weight, comparison, level, None);
        }
        waterfall.step_to(ranked.weight, "rivals", "other entries");
        waterfall
    }
}

/// Decides a query's status from its ranked entries, which must have the likeliest first.
pub(super) fn status(ranked: &[Ranked], options: &MatchOptions) -> Status {
    let has_any = || ranked.iter().map(|ranked| ranked.probability()).sum::<f64>();
    match ranked {
        // The best entry must also beat the second. However low the threshold is, choosing between
        // two equal entries would be a guess.
        [best, rest @ ..]
            if best.probability() >= options.threshold
                && rest.first().is_none_or(|next| next.weight < best.weight - TIE_TOLERANCE) =>
        {
            Status::Match
        }
        [_, ..] if has_any() >= options.review_threshold => Status::Review,
        _ => Status::None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ids::ProfileId;
    use crate::score::compare::Pattern;
    use crate::score::compare::mention::Readings;

    fn ranked(candidates: &[(u32, f32)]) -> Vec<Ranked> {
        let weighed = |(profile, &(entry, name_weight))| Weighed {
            entry: EntityId(entry),
            profile,
            names: None,
            name_weight,
            readings: Readings::both(name_weight),
            levels: Pattern::NONE,
            shift: Default::default(),
        };
        let candidates = Vec::from_iter(ProfileId::each(candidates).map(weighed));
        let weights = Weights { prior: 1.0, comparisons: Vec::new(), identifiers: Vec::new() };
        weights.rank(candidates.iter()).into_iter().map(|(ranked, _)| ranked).collect()
    }

    #[test]
    fn entries_share_the_odds_with_no_entry_and_each_counts_by_its_best_record() {
        let found = ranked(&[(7, 0.0), (5, 1.0), (5, 0.5), (9, -1.0)]);
        assert_eq!(Vec::from_iter(found.iter().map(|ranked| ranked.entry.0)), [5, 7, 9]);
        for (ranked, expected) in found.iter().zip([0.5, 0.25, 0.125]) {
            assert!((ranked.probability() - expected).abs() < 1e-12);
        }
    }

    #[test]
    fn two_equal_entries_mean_review_at_any_threshold() {
        let options = MatchOptions { threshold: 0.3, ..Default::default() };
        assert_eq!(status(&ranked(&[(1, 60.0), (2, 60.0)]), &options), Status::Review);
        assert_eq!(status(&ranked(&[(1, 60.0), (2, 1.0)]), &options), Status::Match);
        assert_eq!(status(&ranked(&[(1, -9.0)]), &options), Status::None);
        assert_eq!(status(&[], &options), Status::None);
    }
}
