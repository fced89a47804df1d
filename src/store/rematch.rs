//! Matches all of a store's records in one whole run, and makes its index anew.

use std::sync::Arc;

use super::Synced;
use super::db::Dialect;
use super::entities::write::ClusterUpdate;
use super::given::decisions::{self, StoredDecisions};
use super::given::records::RecordList;
use super::given::state::Trained;
use super::index::{self, Index, loaded, vectors};
use super::ingest::changes::Tracked;
use super::ingest::drift;
use super::transaction::{PageKind, Transaction};
use crate::block::Sketcher;
use crate::cluster::KEYED;
use crate::config::Config;
use crate::field::Frequencies;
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
    tx: &mut Transaction,
    basis: Basis,
    tracked: &Tracked,
    stored_decisions: &StoredDecisions,
    stages: &mut Stages,
) -> Result<Synced> {
    let Basis { config, model, recount } = basis;
    let list = stages.run("track", || RecordList::read(tx, Some(tracked)))?;
    let (table, records) = (stages.run("track", || list.table(tx))?, list.records());
    let fields = recipes(&config);
    let config = infer::complete(config, &table)?;
    let config = if model.is_none() { semantic::pinned(config)? } else { config };
    // The store's counts go by field, so they are of no use once the fields are others.
    let recount = recount || !fields.iter().eq(&recipes(&config));
    let frequencies = if recount { Arc::new(Frequencies::default()) } else { tx.frequencies()? };
    let job = model.into_iter().fold(Job::dedupe([]), Job::model);
    let decisions = decisions::by_rows(&stored_decisions.labels(), &records);

    let source = |config: &Config| {
        config
            .semantic
            .as_ref()
            .map(|own| [&own.model, &own.revision, &own.endpoint, &own.vectors].map(Clone::clone))
    };
    let is_same_source =
        tx.state.trained.as_ref().is_some_and(|trained| source(trained.config()) == source(&config));
    let known = if is_same_source { vectors::read(tx, None)? } else { Default::default() };

    let mut index = Index::default();
    index.before = list.placements(tx);
    index.placements = index.before.clone();
    index.start_over(tx)?;
    let sketch = |&Findings { config, profiles, .. }: &Findings| {
        vectors::replace(tx, config, profiles)?;
        let sketcher = Sketcher::new(config, profiles);
        index::add_lists(tx, PageKind::Keys, &sketcher.keys(&Vec::from_iter(0..profiles.len() as u32)))?;
        index::add_lists(tx, PageKind::Vocabulary, &sketcher.vocabulary())?;
        Ok::<_, Error>((loaded::summaries(config, profiles), drift::statistics(profiles)))
    };
    let matching = Matching {
        job: &job,
        table: &table,
        config,
        decisions: &decisions,
        frequencies: Some(frequencies.clone()),
        vectors: known,
    };
    let (matched, sketched) = matching.run(stages, sketch)?;
    let (data, (summaries, statistics)) = (matched.data, sketched?);
    drop(table);

    (index.summaries, index.edges) = (summaries, data.edges);
    // These follow from the records, and would not outlast the one that they all lead to.
    index.edges.retain(|edge| edge.weight != KEYED);
    records
        .iter()
        .zip(&data.profile_of)
        .for_each(|(&record, &profile)| index.placements[record as usize].profile = profile);
    // Equal records that a decision is on were kept apart, and must not be taken for copies later.
    for (a, b) in decisions.iter().map(|decision| decision.rows).filter(|(a, b)| a != b) {
        let [a, b] = [a, b].map(|row| data.profile_of[row as usize] as usize);
        if index.summaries[a].digest == index.summaries[b].digest {
            (index.summaries[a].digest, index.summaries[b].digest) = (0, 0);
        }
    }
    let mut scores = data.manifest.scores;
    (scores.model, scores.key) = (scores.model.with_config(&data.manifest.config), 0);
    match &mut tx.state.trained {
        Some(trained) if !recount => {
            scores.em = trained.scores.em.take();
            trained.scores = scores;
            trained.arrivals += tracked.arrivals.len();
        }
        trained => *trained = Some(Trained { scores, records: records.len(), arrivals: 0, statistics }),
    }
    let in_order = |rows: &[u32]| {
        let mut own: Vec<u32> = rows.iter().map(|&row| records[row as usize]).collect();
        own.sort_unstable();
        own
    };
    let entities = data.entities.rows.iter().map(in_order).collect();
    let (merges, splits) = stages.run("store", || {
        if recount {
            tx.write_whole(PageKind::Frequencies, &frequencies.to_bytes())?;
            tx.frequencies = None;
        }
        let settled = ClusterUpdate { members: index.members(), index, entities, tracked, stored_decisions }
            .write(tx, false)?;
        if tx.database.dialect() == Dialect::Postgres {
            // The planner would take the tables for empty until the server got round to this.
            tx.database
                .execute("ANALYZE onefold_records, onefold_versions, onefold_entities, onefold_doubts")?;
        }
        Ok::<_, Error>(settled)
    })?;
    tx.embedded += matched.summary.embeddings.map_or(0, |work| work.embedded);
    let (pairs_compared, warnings) = (matched.summary.pairs_compared, matched.summary.warnings);
    Ok(Synced { merges, splits, pairs_compared, warnings, trained: job.model.is_none(), ..Synced::default() })
}
