//! Ranks the candidates of a file's queries under a model and some decisions.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::decisions::{Decisions, chosen};
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::jobs::lookup::MatchModel;
use crate::jobs::lookup::candidates::{Finder, Weighed};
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
        let rank_chunk = |finder: &mut Finder, rows: &[RecordId]| {
            let unseen = rows.iter().copied().filter(|row| known(row).is_none());
            let searched = finder.find(&Vec::from_iter(unseen), &[]);
            let mut searched = searched.iter();
            advance(rows.len());
            let rank = |row| {
                let candidates = known(row).or_else(|| searched.next());
                let candidates = candidates.expect("each unseen row was searched for");
                self.rank(candidates, decisions.get(row), &weights)
            };
            Vec::from_iter(rows.iter().map(rank))
        };
        let finder = || Finder::new(self.index, model, self.queries);
        let chunks = rows.par_chunks(CHUNK).map_init(finder, rank_chunk);
        Lists::from_iter(self.index.pool.install(|| chunks.flatten_iter().collect::<Vec<_>>()))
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
