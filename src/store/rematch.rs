//! Matches all of a store's records in one whole run, and makes its index anew.

use std::sync::Arc;

use super::bench;
use super::database::Dialect;
use super::index::{self, Index};
use super::ledger::{Ledger, Shelf};
use super::roll::Roll;
use super::settlement::Settlement;
use super::state::Trained;
use super::tracking::Tracked;
use super::verdicts::{self, Verdicts};
use super::{Synced, drift, vectors};
use crate::block::Sketcher;
use crate::cluster::KEYED;
use crate::config::Config;
use crate::field::Census;
use crate::findings::Findings;
use crate::model::Model;
use crate::pipeline::{Matching, Stages, recipes};
use crate::{Error, Job, Result, infer, semantic};

/// What a whole run starts from.
pub(super) struct Basis {
    pub config: Config,
    /// Without one, it trains.
    pub model: Option<Model>,
    /// Whether frequencies are counted again, or are the store's.
    pub recount: bool,
}

pub(super) fn rematch(
    ledger: &mut Ledger,
    basis: Basis,
    tracked: &Tracked,
    verdicts: &Verdicts,
    stages: &mut Stages,
) -> Result<Synced> {
    let Basis { config, model, recount } = basis;
    let roll = stages.run("track", || Roll::read(ledger, Some(tracked)))?;
    let (table, records) = (stages.run("track", || roll.table(ledger))?, roll.records());
    let fields = recipes(&config);
    let config = infer::complete(config, &table)?;
    let config = if model.is_none() { semantic::pinned(config)? } else { config };
    // The store's counts go by field, so they are of no use once the fields are others.
    let recount = recount || !fields.iter().eq(&recipes(&config));
    let census = if recount { Arc::new(Census::default()) } else { ledger.census()? };
    let job = model.into_iter().fold(Job::dedupe([]), Job::model);
    let decisions = verdicts::by_rows(&verdicts.labels(), &records);

    let source = |config: &Config| {
        config
            .semantic
            .as_ref()
            .map(|own| [&own.model, &own.revision, &own.endpoint, &own.vectors].map(Clone::clone))
    };
    let is_same_source =
        ledger.state.trained.as_ref().is_some_and(|trained| source(trained.config()) == source(&config));
    let known = if is_same_source { vectors::read(ledger, None)? } else { Default::default() };

    let mut index = Index::default();
    index.before = roll.seats(ledger);
    index.seats = index.before.clone();
    index.start_over(ledger)?;
    let sketch = |&Findings { config, profiles, .. }: &Findings| {
        vectors::replace(ledger, config, profiles)?;
        let sketcher = Sketcher::new(config, profiles);
        index::add_lists(ledger, Shelf::Keys, &sketcher.keys(&Vec::from_iter(0..profiles.len() as u32)))?;
        index::add_lists(ledger, Shelf::Vocabulary, &sketcher.vocabulary())?;
        Ok::<_, Error>((bench::heads(config, profiles), drift::gauges(profiles)))
    };
    let matching = Matching {
        job: &job,
        table: &table,
        config,
        decisions: &decisions,
        census: Some(census.clone()),
        vectors: known,
    };
    let (matched, sketched) = matching.run(stages, sketch)?;
    let (kept, (heads, gauges)) = (matched.kept, sketched?);
    drop(table);

    (index.heads, index.edges) = (heads, kept.edges);
    // These follow from the records, and would not outlast the one that they all lead to.
    index.edges.retain(|edge| edge.weight != KEYED);
    records
        .iter()
        .zip(&kept.profile_of)
        .for_each(|(&record, &profile)| index.seats[record as usize].profile = profile);
    // Equal records that a decision is on were kept apart, and must not be taken for copies later.
    for (a, b) in decisions.iter().map(|decision| decision.rows).filter(|(a, b)| a != b) {
        let [a, b] = [a, b].map(|row| kept.profile_of[row as usize] as usize);
        if index.heads[a].digest == index.heads[b].digest {
            (index.heads[a].digest, index.heads[b].digest) = (0, 0);
        }
    }
    let mut scores = kept.manifest.scores;
    (scores.model, scores.key) = (scores.model.with_config(&kept.manifest.config), 0);
    match &mut ledger.state.trained {
        Some(trained) if !recount => {
            scores.em = trained.scores.em.take();
            trained.scores = scores;
            trained.arrivals += tracked.arrivals.len();
        }
        trained => *trained = Some(Trained { scores, records: records.len(), arrivals: 0, gauges }),
    }
    let in_order = |rows: &[u32]| {
        let mut own: Vec<u32> = rows.iter().map(|&row| records[row as usize]).collect();
        own.sort_unstable();
        own
    };
    let entities = kept.entities.rows.iter().map(in_order).collect();
    let (merges, splits) = stages.run("store", || {
        if recount {
            ledger.write_whole(Shelf::Census, &census.to_bytes())?;
            ledger.census = None;
        }
        let settled = Settlement { members: index.members(), index, entities, tracked, verdicts }
            .write(ledger, false)?;
        if ledger.database.dialect() == Dialect::Postgres {
            // The planner would take the tables for empty until the server got round to this.
            ledger
                .database
                .execute("ANALYZE onefold_records, onefold_versions, onefold_entities, onefold_doubts")?;
        }
        Ok::<_, Error>(settled)
    })?;
    ledger.embedded += matched.summary.embeddings.map_or(0, |work| work.embedded);
    let (pairs_compared, warnings) = (matched.summary.pairs_compared, matched.summary.warnings);
    Ok(Synced { merges, splits, pairs_compared, warnings, trained: job.model.is_none(), ..Synced::default() })
}
