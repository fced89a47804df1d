//! Learns a match model from a file of queries, without labels.
//!
//! It first learns the queries' [`wording`], such as the words that they add to names, because the
//! candidates' weights depend on that. From those weights, [`em`] then estimates the share of
//! queries that have an entry, and how much agreement in other values is worth.

mod em;
mod wording;

use rayon::prelude::*;

use super::MatchModel;
use super::candidates::Finder;
use super::index::Index;
use super::queries::Queries;
use super::rank::Weights;

/// The weights are learned from at most this many queries.
const SAMPLED: usize = 5_000;
/// The wording is learned from at most this many queries. That is quick, so the sample can be
/// large.
const SAMPLED_FOR_WORDING: usize = 20_000;
const QUERIES_PER_TASK: usize = 64;

/// Learns how the queries are worded, and returns the model with that added.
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

/// Learns both the wording and the weights, starting from the `assumed` model.
pub(super) fn model(assumed: MatchModel, queries: &Queries, index: &Index) -> MatchModel {
    let model = wording(assumed, queries, index);
    let rows = Queries::sample(&queries.table, SAMPLED);
    let finder = || Finder::new(index, &model, queries);
    let candidates =
        rows.par_chunks(QUERIES_PER_TASK).map_init(finder, |finder, rows| finder.find(rows, &[]));
    let candidates: Vec<_> = candidates.flatten_iter().collect();
    let Weights { prior, comparisons, .. } =
        em::fit(Weights::of(&model, queries), &candidates, &index.config);
    MatchModel {
        match_share: crate::score::model::probability(prior),
        comparisons: comparisons.into_iter().map(|(_, weights)| weights).collect(),
        ..model
    }
}
