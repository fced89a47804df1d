//! Takes a query's candidates, and gives each entry's probability once they have competed.
//!
//! A query is one entry or none. Each entry's odds against none are the prior times its evidence,
//! and its probability is its share of all the odds, with 1 for none. So two entries that are
//! equally good have at most a half each, however good they are.

use super::candidates::Weighed;
use super::model::ComparisonWeights;
use super::queries::Queries;
use super::{MatchModel, Status};
use crate::base::ids::EntityId;
use crate::config::{MatchOptions, Preset};
use crate::score::matcher::Waterfall;
use crate::score::model::probability;

/// What a person's "same" weighs.
pub(super) const DECIDED: f64 = 100.0;

/// An entry, with its log2 odds against all else.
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

/// A model's weights, for the comparisons that some queries need.
#[derive(Clone)]
pub(super) struct Weights {
    pub prior: f64,
    /// Each with its position in the config.
    pub comparisons: Vec<(usize, ComparisonWeights)>,
    /// The positions of those of identifiers.
    identifiers: Vec<usize>,
}

impl Weights {
    /// Where the model has not learned a comparison, its assumed weights hold.
    pub fn of(model: &MatchModel, queries: &Queries) -> Self {
        let learned = |(at, assumed): &(usize, ComparisonWeights)| {
            let fits = |own: &&ComparisonWeights| {
                own.name == assumed.name && own.levels.len() == assumed.levels.len()
            };
            (*at, model.comparisons.iter().find(fits).unwrap_or(assumed).clone())
        };
        let assumed = queries.details.iter().flat_map(|details| &details.index.assumed);
        let is_identifier =
            |at: &usize| model.config.comparisons[*at].preset == Some(Preset::Identifier);
        let identifiers = assumed.clone().map(|(at, _)| *at).filter(is_identifier).collect();
        Self {
            prior: model.prior_weight(),
            comparisons: assumed.map(learned).collect(),
            identifiers,
        }
    }

    /// For each comparison that a candidate has a level in: their names, and the weight.
    fn details(&self, candidate: &Weighed) -> impl Iterator<Item = (&str, &str, f64)> {
        let levels = self.comparisons.iter().filter_map(|(at, own)| {
            let level = &own.levels[candidate.levels.level(*at)?];
            Some((self.identifiers.contains(at) && level.weight() < 0.0, own, level))
        });
        // However alike all else is, different identifiers leave no more than even odds. So they go
        // last.
        let conflicts = levels.clone().filter(|&(is_conflict, ..)| is_conflict);
        let mut total = self.prior + f64::from(candidate.name_weight);
        levels.filter(|&(is_conflict, ..)| !is_conflict).chain(conflicts).map(
            move |(is_conflict, own, level)| {
                let weight = if is_conflict { level.weight().min(-total) } else { level.weight() };
                total += weight;
                (own.name.as_str(), level.name.as_str(), weight)
            },
        )
    }

    /// The log2 odds of a candidate against no entry.
    fn alone(&self, candidate: &Weighed) -> f64 {
        self.prior
            + f64::from(candidate.name_weight)
            + self.details(candidate).map(|(.., weight)| weight).sum::<f64>()
    }

    /// Each entry once, by its best record, and the likeliest first.
    pub fn rank<'c>(
        &self,
        candidates: impl Iterator<Item = &'c Weighed>,
    ) -> Vec<(Ranked, &'c Weighed)> {
        let mut all = Vec::from_iter(candidates.map(|own| (self.alone(own), own)));
        all.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.profile.cmp(&b.1.profile)));
        let mut best = Vec::<(f64, &Weighed)>::new();
        for own in all {
            best.extend(best.iter().all(|known| known.1.entry != own.1.entry).then_some(own));
        }
        // The first can dwarf the rest, whose sum would be lost in taking it from the whole.
        let first = best.first().map_or(0.0, |(weight, _)| weight.exp2());
        let rest: f64 = best.iter().skip(1).map(|(weight, _)| weight.exp2()).sum();
        let against_rivals = |(at, (weight, own)): (usize, (f64, &'c Weighed))| {
            let rivals = if at == 0 { rest } else { first + (rest - weight.exp2()).max(0.0) };
            (Ranked { entry: own.entry, weight: weight - (1.0 + rivals).log2() }, own)
        };
        best.into_iter().enumerate().map(against_rivals).collect()
    }

    /// An entry's weight in parts. `name` is that of the names' comparison, and `found` how they
    /// met.
    pub fn explain(
        &self,
        (ranked, candidate): (Ranked, &Weighed),
        name: &str,
        found: Option<String>,
    ) -> Waterfall {
        let mut waterfall = Waterfall::default();
        waterfall.add(self.prior, "prior", "", None);
        let level = if found.is_some() { "query has" } else { "nothing to compare" };
        waterfall.add(candidate.name_weight.into(), name, level, found);
        for (comparison, level, weight) in self.details(candidate) {
            waterfall.add(weight, comparison, level, None);
        }
        waterfall.step_to(ranked.weight, "rivals", "other entries");
        waterfall
    }
}

/// Takes a query's entries, the likeliest first.
pub(super) fn status(ranked: &[Ranked], options: &MatchOptions) -> Status {
    let has_any: f64 = ranked.iter().map(|own| own.probability()).sum();
    match ranked {
        // However low the threshold, one of two equals would be a guess.
        [best, rest @ ..]
            if best.probability() >= options.threshold
                && rest.first().is_none_or(|next| next.weight < best.weight - 1e-6) =>
        {
            Status::Match
        }
        [_, ..] if has_any >= options.review_threshold => Status::Review,
        _ => Status::None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ids::ProfileId;
    use crate::score::compare::Pattern;

    fn ranked(candidates: &[(u32, f32)]) -> Vec<Ranked> {
        let weighed = |(profile, &(entry, name_weight))| Weighed {
            entry: EntityId(entry),
            profile,
            names: None,
            name_weight,
            levels: Pattern::NONE,
        };
        let candidates = Vec::from_iter(ProfileId::each(candidates).map(weighed));
        let weights = Weights { prior: 1.0, comparisons: Vec::new(), identifiers: Vec::new() };
        weights.rank(candidates.iter()).into_iter().map(|(own, _)| own).collect()
    }

    #[test]
    fn entries_share_the_odds_with_no_entry_and_each_counts_by_its_best_record() {
        let found = ranked(&[(7, 0.0), (5, 1.0), (5, 0.5), (9, -1.0)]);
        assert_eq!(Vec::from_iter(found.iter().map(|own| own.entry.0)), [5, 7, 9]);
        for (own, expected) in found.iter().zip([0.5, 0.25, 0.125]) {
            assert!((own.probability() - expected).abs() < 1e-12);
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
