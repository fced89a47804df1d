//! Takes a file's queries, and gives a model of them, without labels.
//!
//! What they add to names comes first ([`wording`]), since the candidates' weights depend on it.
//! Those weights then give the share that have an entry, and what other values are worth ([`em`]).

mod em;
mod wording;

use rayon::prelude::*;

use super::MatchModel;
use super::candidates::Finder;
use super::index::Index;
use super::queries::Queries;
use super::rank::Weights;

/// A model is learned from so many queries, and the wording from more, since that is quicker.
const SAMPLED: usize = 5_000;
const SAMPLED_FOR_WORDING: usize = 20_000;

/// Adds what the queries' wording shows to a model.
pub(super) fn wording(model: MatchModel, queries: &Queries, index: &Index) -> MatchModel {
    let rows = Queries::sample(&queries.table, SAMPLED_FOR_WORDING);
    let mut names = Vec::from_iter(rows.into_iter().flat_map(|row| queries.names(row)));
    names.sort_unstable();
    names.dedup();
    let uses = wording::Uses::of(&names, index);
    MatchModel {
        optional_words: uses.optional_words(),
        area_words: uses.area_words(index),
        cut_widths: wording::cut_widths(&names),
        ..model
    }
}

pub(super) fn model(assumed: MatchModel, queries: &Queries, index: &Index) -> MatchModel {
    let model = wording(assumed, queries, index);
    let rows = Queries::sample(&queries.table, SAMPLED);
    let finder = || Finder::new(index, &model, queries);
    let candidates = rows.par_chunks(64).map_init(finder, |finder, rows| finder.find(rows, &[]));
    let candidates: Vec<_> = candidates.flatten_iter().collect();
    let Weights { prior, comparisons, .. } =
        em::fit(Weights::of(&model, queries), &candidates, &index.config);
    MatchModel {
        match_share: crate::score::model::probability(prior),
        comparisons: comparisons.into_iter().map(|(_, weights)| weights).collect(),
        ..model
    }
}
