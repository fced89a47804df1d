//! Rebuilds a store's index when a release that cleans values differently has made it.
//!
//! Only what is [derived](super::index) is made again, from what was [given](super::given). No
//! record, decision or cluster id changes, and the model stays. It all happens within the
//! transaction of the command that opened the store, so a migration that is killed leaves the old
//! store whole. A command that only reads derives the same index in memory.
//!
//! Frequencies are counted in the records that the model was trained on. So where the cleaners give
//! what they gave before, every pair keeps its weight.

use std::sync::Arc;

use indexmap::IndexMap;

use super::entities::queue::QueueUpdate;
use super::given::decisions;
use super::given::records::RecordList;

use super::index::Index;
use super::index::build::WholeRun;
use super::ingest::drift;
use super::transaction::Transaction;
use crate::jobs::pipeline::Stages;
use crate::prepare::field::Frequencies;
use crate::resolve::labels::Label;
use crate::score::block::search;
use crate::score::matcher::DerivedBy;
use crate::score::matcher::{Grouping, MatchPlan};
use crate::{Job, Result};

/// An index, and the frequencies that its pairs were scored by.
pub(super) struct Derived {
    pub index: Index,
    pub frequencies: Arc<Frequencies>,
}

/// Rebuilds the index and the review queue if they are outdated, and then returns a warning that
/// says so.
pub(super) fn migrate(tx: &mut Transaction, stages: &mut Stages) -> Result<Option<String>> {
    if !is_outdated(tx) {
        return Ok(None);
    }
    let index = rebuild_index(tx, stages)?;
    stages.run("migrate", || {
        let all = vec![true; tx.state.last_cluster_id.index() + 1];
        let config = tx.trained()?.config();
        QueueUpdate::find(&index, all, &tx.state.obeyed_labels(), config).write(tx, &index)
    })?;
    let done = "another release made the store's index, so it was rebuilt and every cluster kept";
    Ok(Some(format!("{done}; pass --rematch to cluster the earlier records as this release would")))
}

/// Rebuilds and stores the index and the frequencies. The review queue is left as it is.
pub(super) fn rebuild_index(tx: &mut Transaction, stages: &mut Stages) -> Result<Index> {
    let (Derived { index, frequencies }, statistics) = derive(tx, stages)?;
    tx.state.trained.iter_mut().for_each(|trained| trained.statistics.clone_from(&statistics));
    tx.state.derived_by = DerivedBy::this_release();
    stages.run("index", || tx.replace_frequencies(&frequencies))?;
    stages.run("index", || index.changes().save(tx, false))?;
    Ok(index)
}

/// Reads the index, or derives it in memory if the stored one is outdated. Nothing is written.
pub(super) fn read(tx: &mut Transaction) -> Result<Derived> {
    if is_outdated(tx) {
        return Ok(derive(tx, &mut Stages::new(&Job::dedupe([]).listener))?.0);
    }
    Ok(Derived { index: Index::read_all(tx)?, frequencies: tx.frequencies()? })
}

fn is_outdated(tx: &Transaction) -> bool {
    tx.state.trained.is_some() && tx.state.derived_by != DerivedBy::this_release()
}

/// Derives the index from the records. It also returns the training statistics by which drift is
/// detected.
fn derive(tx: &mut Transaction, stages: &mut Stages) -> Result<(Derived, IndexMap<String, f64>)> {
    let model = tx.trained()?.scores.model.clone();
    let config = model.config().clone();
    let decisions = tx.state.obeyed_labels();
    let list = stages.run("index", || RecordList::read(tx, None))?;
    let plan = MatchPlan::new(config.clone());
    let (frequencies, statistics) =
        stages.run("index", || recount(tx, &plan, &list, &decisions))?;

    let table = stages.run("index", || list.table(tx))?;
    let run = WholeRun {
        list: &list,
        table,
        config,
        model: Some(model),
        frequencies: frequencies.clone(),
        decisions: &decisions,
    };
    let index = run.build(tx, stages)?.index;
    Ok((Derived { index, frequencies }, statistics))
}

fn recount(
    tx: &mut Transaction,
    plan: &MatchPlan,
    list: &RecordList,
    decisions: &[Label],
) -> Result<(Arc<Frequencies>, IndexMap<String, f64>)> {
    let as_trained = list.as_trained(tx)?;
    let list = if as_trained.is_empty() { list } else { &as_trained };
    let decided: Vec<_> =
        decisions::by_rows(decisions, &list.records()).iter().map(|label| label.rows).collect();

    let frequencies = Arc::new(Frequencies::default());
    let profiles = plan.prepare(&list.table(tx)?, Grouping::Copies { decided: &decided })?;
    let profiles = profiles.counted_by(Some(&frequencies));
    search::count_features(plan.config(), &profiles);
    drop(plan.comparers(&profiles));
    let statistics = drift::statistics(&profiles);
    Ok((frequencies.frozen(), statistics))
}
