//! Ranks the candidates of a file's queries under a model and some decisions.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::decisions::{Decisions, chosen};
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::jobs::lookup::MatchModel;
use crate::jobs::lookup::candidates::Finder;
use crate::jobs::lookup::evidence::Weighed;
use crate::jobs::lookup::index::Index;
use crate::jobs::lookup::learn::Found;
use crate::jobs::lookup::queries::Queries;
use crate::jobs::lookup::rank::{DECIDED, Ranked, Weights};
use crate::jobs::lookup::register::CHUNK;

/// An entry with a lower probability than this is dropped, unless it is among the `top` candidates
/// that are listed for its query.
const LEAST_PROBABILITY: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Ranker<'a> {
    pub index: &'a Index,
    pub queries: &'a Queries,
    /// How many candidates are listed for each query.
    pub top: usize,
}

impl Ranker<'_> {
    /// Returns the ranked entries of each query in `rows`. `found` has candidates that need not be
    /// searched for again, and `advance` is told of progress, in queries.
    pub fn rank_all(
        &self,
        rows: &[RecordId],
        model: &MatchModel,
        found: &Found,
        decisions: &Decisions,
        advance: &(dyn Fn(usize) + Sync),
    ) -> Lists<Ranked> {
        let weights = Weights::of(model, self.queries);
        // The candidates that were found earlier lack the correction.
        let known = |row: &RecordId| found.get(row).filter(|_| model.correction.is_none());
        // Queries that sort together read the same parts of the index, and equal ones are searched
        // for only once.
        let mut sorted = Vec::from_iter(rows.iter().copied().enumerate());
        let equals = self.index.pool.install(|| {
            sorted.par_sort_by(|a, b| self.queries.compare(a.1, b.1));
            let are_equal =
                |a: &(_, RecordId), b: &(_, RecordId)| self.queries.compare(a.1, b.1).is_eq();
            sorted.par_chunk_by(are_equal).collect::<Vec<_>>()
        });
        let rank_chunk = |finder: &mut Finder, equals: &[&[(usize, RecordId)]]| {
            let unseen = equals.iter().map(|rows| rows[0].1).filter(|row| known(row).is_none());
            let mut searched = finder.find(&Vec::from_iter(unseen), &[]).into_iter();
            advance(equals.iter().map(|rows| rows.len()).sum());
            let mut ranked = Vec::new();
            for rows in equals {
                let candidates = known(&rows[0].1).cloned().or_else(|| searched.next());
                let candidates = candidates.expect("each unseen query was searched for");
                let rank = |&(position, row)| {
                    (position, self.rank(&candidates, decisions.get(&row), &weights))
                };
                ranked.extend(rows.iter().map(rank));
            }
            ranked
        };
        let finder = || Finder::new(self.index, model, self.queries);
        let chunks = equals.par_chunks(CHUNK).map_init(finder, rank_chunk);
        let mut ranked: Vec<_> = self.index.pool.install(|| chunks.flatten_iter().collect());
        ranked.sort_unstable_by_key(|&(position, _)| position);
        ranked.into_iter().map(|(_, entries)| entries).collect()
    }

    /// Ranks one query's candidates. If a person has matched the query with an entry, that entry is
    /// the only result. Entries that a person has rejected are left out.
    fn rank(
        &self,
        candidates: &[Weighed],
        decided: Option<&IndexMap<EntityId, bool>>,
        weights: &Weights,
    ) -> Vec<Ranked> {
        if let Some(entry) = decided.and_then(chosen) {
            return vec![Ranked { entry, weight: DECIDED }];
        }
        let open = candidates.iter().filter(|candidate| {
            decided.is_none_or(|decided| !decided.contains_key(&candidate.entry))
        });
        let ranked = weights.rank(open).into_iter().map(|(ranked, _)| ranked).enumerate();
        let kept = ranked.take_while(|(position, ranked)| {
            *position < self.top || ranked.probability() >= LEAST_PROBABILITY
        });
        kept.map(|(_, ranked)| ranked).collect()
    }
}
