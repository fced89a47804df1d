//! Learns a match model's correction from the decisions on its queries.
//!
//! A query's candidates compete, so an answer says less about an entry's own weight than about its
//! lead over its rivals. Each answer therefore teaches through what sets its entry apart from those.

use foldhash::HashMap;
use rayon::prelude::*;

use super::decisions::{Decisions, chosen};
use super::ranking::Ranker;
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::jobs::lookup::MatchModel;
use crate::jobs::lookup::candidates::Finder;
use crate::jobs::lookup::evidence::Weighed;
use crate::jobs::lookup::learn::Found;
use crate::jobs::lookup::rank::{Ranked, Weights};
use crate::jobs::lookup::traits::{self, Described};
use crate::score::model::correction::{Answer, Layout, Row, fit};

/// A rival with a smaller share of the odds against an entry is not set against it.
const LEAST_RIVAL_SHARE: f64 = 0.02;
/// Between two questions, only this many of the most doubtful queries are ranked again.
const MOST_REVISED: usize = 2_000;

impl Ranker<'_> {
    /// Returns the model with the correction that the decisions teach, in place of any that it had.
    pub fn taught(&self, model: &MatchModel, decisions: &Decisions) -> MatchModel {
        let model = MatchModel { correction: None, ..model.clone() };
        let weights = Weights::of(&model, self.queries);
        let layout = traits::layout(&weights);
        let decided =
            self.queries.table.order.par_iter().filter_map(|query| decisions.get_key_value(query));
        let answers_on = |finder: &mut Finder, (&query, decided)| {
            let mut found = finder.with_traits(&[query], &[], &weights).remove(0);
            let answer = |found: &[_], entry, is_same| {
                let (row, weight) = against_rivals(entry, found, &weights, &layout)?;
                let ends = [query.index(), self.queries.table.len() + entry.index()];
                Some(Answer { ends, is_same, row, weight, inherited: 0.0 })
            };
            // A "same" implies that the other entries are different, and so says all there is.
            if let Some(same) = chosen(decided).and_then(|entry| answer(&found, entry, true)) {
                return vec![same];
            }
            let mut answers = Vec::new();
            for (&entry, _) in decided.iter().filter(|(_, is_same)| !**is_same) {
                answers.extend(answer(&found, entry, false));
                found.retain(|(candidate, _)| candidate.entry != entry);
            }
            answers
        };
        let finder = || Finder::new(self.index, &model, self.queries);
        let answers = decided.map_init(finder, answers_on).flatten_iter();
        let answers: Vec<Answer> = self.index.pool.install(|| answers.collect());
        MatchModel { correction: fit(None, &answers, &layout), ..model }
    }

    /// Returns `ranked` with its most doubtful undecided queries ranked again, under another model.
    pub fn revised(
        &self,
        ranked: &Lists<Ranked>,
        model: &MatchModel,
        decisions: &Decisions,
    ) -> Lists<Ranked> {
        let doubt = |query: &RecordId| ranked[*query].first().map_or(0.0, |best| best.weight.abs());
        let mut doubtful = self.queries.table.order.clone();
        doubtful.retain(|query| !decisions.contains_key(query) && !ranked[*query].is_empty());
        doubtful.sort_by(|a, b| doubt(a).total_cmp(&doubt(b)));
        doubtful.truncate(MOST_REVISED);
        let fresh = self.rank_all(&doubtful, model, &Found::default(), decisions, &|_| ());
        let fresh = HashMap::from_iter(doubtful.into_iter().zip(fresh.iter()));
        let latest = |query| fresh.get(&query).copied().unwrap_or(&ranked[query]).to_vec();
        self.queries.table.rows().map(latest).collect()
    }
}

/// Returns an entry's terms and its weight, both set against its rivals'. Returns `None` unless the
/// entry was found and weighed by its name.
fn against_rivals(
    entry: EntityId,
    found: &[(Weighed, Option<Described>)],
    weights: &Weights,
    layout: &Layout,
) -> Option<(Row, f64)> {
    let row_of = |candidate: &Weighed| {
        let (_, described) = found.iter().find(|(other, _)| other.profile == candidate.profile)?;
        let Described { traits, kind } = described.as_ref()?;
        Some(Row::of_traits(traits, *kind, weights.weight_alone(candidate), layout))
    };
    let mut ranked = weights.rank(found.iter().map(|(candidate, _)| candidate));
    let (asked, candidate) = ranked.remove(ranked.iter().position(|(it, _)| it.entry == entry)?);
    let mut row = row_of(candidate)?;
    let odds = |candidate| weights.weight_alone(candidate).exp2();
    let against = 1.0 + ranked.iter().map(|&(_, rival)| odds(rival)).sum::<f64>();
    for (_, rival) in ranked {
        let share = odds(rival) / against;
        if share >= LEAST_RIVAL_SHARE
            && let Some(rival) = row_of(rival)
        {
            row.set_against(&rival, share);
        }
    }
    Some((row, asked.weight))
}
