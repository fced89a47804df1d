//! Learns a match model from a file of queries, without labels.
//!
//! The candidates' weights depend on how the queries are written, so that is learned first: the
//! [`wallets`] that payments pass through, the [`wording`] that queries add to names, and the share
//! of [`other_names`]. From those weights, [`em`] then estimates the share of queries that have an
//! entry, and how much agreement in other values is worth.

mod em;
mod other_names;
mod wallets;
mod wording;

use foldhash::HashMap;
use rayon::prelude::*;

use super::MatchModel;
use super::candidates::Finder;
use super::evidence::Weighed;
use super::index::Index;
use super::queries::Queries;
use super::rank::Weights;
use super::wallets::passing_through;
use crate::base::ids::RecordId;

/// The weights are learned from at most this many queries.
const SAMPLED: usize = 5_000;
/// The wording is learned from at most this many queries. That is quick, so the sample can be
/// large.
const SAMPLED_FOR_WORDING: usize = 20_000;
/// The share of other names is learned from at most this many queries. It is only one number, and
/// each of these queries costs a wide search.
const SAMPLED_FOR_OTHER_NAMES: usize = 1_000;
const QUERIES_PER_TASK: usize = 128;

/// Learns how the queries are worded, and returns the model with that added.
pub(super) fn wording(model: MatchModel, queries: &Queries, index: &Index) -> MatchModel {
    let rows = Queries::sample(&queries.table, SAMPLED_FOR_WORDING);
    let mut names = Vec::from_iter(rows.into_iter().flat_map(|row| queries.names(row)));
    names.sort_unstable();
    names.dedup();
    let wallets = wallets::wallets(&names, index);
    let looked_up = names.par_iter().map(|name| {
        passing_through(name, &wallets, index).map_or(name.as_str(), |(_, merchant)| merchant)
    });
    let uses = wording::Uses::of(&looked_up.collect::<Vec<_>>(), index);
    MatchModel {
        wallets,
        optional_words: uses.optional_words(),
        area_words: uses.area_words(index),
        cut_widths: wording::cut_widths(&names),
        ..model
    }
}

/// The candidates of the queries that a model was learned from. They are the same under the
/// learned model, so those queries need not be searched for again.
pub(super) type Found = HashMap<RecordId, Vec<Weighed>>;

/// Learns everything, starting from the `assumed` model.
pub(super) fn model(assumed: MatchModel, queries: &Queries, index: &Index) -> (MatchModel, Found) {
    let mut model = wording(assumed, queries, index);
    let has_enough = queries.table.order.len() >= other_names::FEWEST_QUERIES;
    if has_enough && !index.config.other_name_trees().is_empty() {
        let rows = Queries::sample(&queries.table, SAMPLED_FOR_OTHER_NAMES);
        let candidates = candidates_of(&rows, &model.open_to_other_names(), queries, index);
        model.other_name_share = other_names::share(&candidates, &Weights::of(&model, queries));
    }
    let rows = Queries::sample(&queries.table, SAMPLED);
    let candidates = candidates_of(&rows, &model, queries, index);
    let Weights { prior, comparisons, .. } =
        em::fit(Weights::of(&model, queries), &candidates, &index.config);
    let model = MatchModel {
        match_share: crate::score::model::probability(prior),
        comparisons: comparisons.into_iter().map(|(_, weights)| weights).collect(),
        ..model
    };
    (model, rows.into_iter().zip(candidates).collect())
}

fn candidates_of(
    rows: &[RecordId],
    model: &MatchModel,
    queries: &Queries,
    index: &Index,
) -> Vec<Vec<Weighed>> {
    let finder = || Finder::new(index, model, queries);
    let by_task =
        rows.par_chunks(QUERIES_PER_TASK).map_init(finder, |finder, rows| finder.find(rows, &[]));
    by_task.flatten_iter().collect()
}
