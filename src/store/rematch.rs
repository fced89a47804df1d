//! Matches all of a store's records at once, as `dedupe` would. A first load, a retraining and a
//! very large batch go this way.
//!
//! Each cluster id follows the largest part of its old entity, as after any other sync.

use std::sync::Arc;

use super::Synced;
use super::db::tables::{ENTITIES, QUEUE, RECORDS, VERSIONS};
use super::entities::write::ClusterUpdate;
use super::given::decisions::StoredDecisions;
use super::given::records::RecordList;
use super::given::state::{State, Trained};
use super::index::build::{Built, WholeRun};
use super::ingest::changes::Tracked;
use super::ingest::drift;
use super::transaction::Transaction;
use crate::base::ids::RecordId;
use crate::config::Config;
use crate::jobs::pipeline::Stages;
use crate::prepare::field::Frequencies;
use crate::prepare::infer;
use crate::prepare::semantic;
use crate::score::matcher::{DerivedBy, MatchPlan};
use crate::score::model::Model;
use crate::{Error, Result};

/// The config and the model with which all records are to be matched.
pub(super) struct Basis {
    pub config: Config,
    /// The model to score with. Without one, a new model is trained.
    pub model: Option<Model>,
    /// Whether the frequencies of words and values are counted again, in place of using the
    /// store's.
    pub recount: bool,
}

impl Basis {
    /// Decides to match everything if the batch is so large that this is quicker. Matching a record
    /// on its own costs several times its share of a whole run, and far more once the stored
    /// frequencies no longer say which words are common.
    pub fn for_large_batch(state: &State, tracked: &Tracked) -> Option<Self> {
        /// A smaller batch is quick either way, so it is matched on its own.
        const FEWEST: usize = 1000;
        let trained = state.trained.as_ref()?;
        let arrivals = tracked.arrivals.len();
        let is_large =
            arrivals >= FEWEST && (5 * arrivals > state.records || drift::is_outgrown(trained));
        is_large.then(|| Self {
            config: trained.config().clone(),
            model: Some(trained.scores.model.clone()),
            recount: false,
        })
    }
}

pub(super) fn rematch(
    tx: &mut Transaction,
    basis: Basis,
    is_asked_rematch: bool,
    tracked: &Tracked,
    stored_decisions: &StoredDecisions,
    stages: &mut Stages,
) -> Result<Synced> {
    let Basis { mut config, model, recount } = basis;
    if model.is_none() {
        crate::score::compare::choose_name_model(&mut config)?;
    }
    let list = stages.run("track", || RecordList::read(tx, Some(tracked)))?;
    let mut table = stages.run("track", || list.table(tx))?;
    let trains = model.is_none();
    let asked = MatchPlan::new(config.clone());
    infer::derive(&mut config, &mut table)?;
    let config = infer::complete(config, &table)?;
    let config = if trains { semantic::pinned(config)? } else { config };

    // The stored frequencies are numbered by cleaned field. If inference has changed the fields,
    // they must be counted again.
    let recount = recount || !asked.evidence().eq(MatchPlan::new(config.clone()).evidence());
    let frequencies = if recount { Arc::new(Frequencies::default()) } else { tx.frequencies()? };
    let decisions = stored_decisions.labels();
    let run = WholeRun {
        list: &list,
        table,
        config,
        model,
        frequencies: frequencies.clone(),
        decisions: &decisions,
    };
    let Built { index, entities, mut scores, summary, statistics } = run.build(tx, stages)?;

    let records = list.records();
    tx.state.derived_by = DerivedBy::this_release();
    // A check's suggested next step names records and a folder. The store may later erase those
    // records, and has no folder, so it keeps a general hint in that step's place.
    let checks = summary
        .checks
        .clone()
        .with_next("onefold sync --store STORE -o DIR, which gives the next step");
    match &mut tx.state.trained {
        Some(trained) if !recount => {
            scores.em = trained.scores.em.take();
            trained.scores = scores;
            trained.checks = Some(checks.clone());
            trained.arrivals += tracked.arrivals.len();
        }
        trained => {
            *trained = Some(Trained {
                likely_pairs: Some(scores.histogram.likely()),
                scores,
                records: records.len(),
                arrivals: 0,
                statistics,
                checks: Some(checks.clone()),
            })
        }
    }

    let in_order = |rows: &[RecordId]| {
        let mut members: Vec<RecordId> = rows.iter().map(|&row| records[row]).collect();
        members.sort_unstable();
        members
    };
    let entities = entities.rows.iter().map(in_order).collect();
    let synced = stages.run("store", || {
        if recount {
            tx.replace_frequencies(&frequencies)?;
        }
        let update = ClusterUpdate { index, entities, tracked, stored_decisions, is_asked_rematch };
        let synced = update.write(tx, false)?;
        tx.database.analyse(&[&RECORDS, &VERSIONS, &ENTITIES, &QUEUE])?;
        Ok::<_, Error>(synced)
    })?;
    Ok(Synced {
        pairs_compared: summary.pairs_compared,
        warnings: summary.warnings.into_iter().chain(drift::warning(tx.trained()?, None)).collect(),
        trained: trains,
        verdict: Some(summary.verdict),
        checks,
        ..synced
    })
}
