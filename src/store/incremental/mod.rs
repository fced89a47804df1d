//! Matches only the records that have arrived, changed or gone, so that a small sync of a large
//! store is quick.
//!
//! [`arrivals`] gives the records their profiles and finds candidate pairs, [`links`] scores those
//! pairs, [`components`] loads what they connect to, and [`reclustering`] updates its clusters.
//! Each step reads only the records and the parts of the index that it needs. Scoring uses the
//! store's model and its frozen frequencies, so a pair has the weight that it would have in a run
//! over all the records.

mod arrivals;
mod components;
mod links;
mod reclustering;

use arrivals::Arrivals;
use components::Connections;
use links::Links;
use reclustering::{Reclustering, least_to_join};

use super::Synced;
use super::entities::queue::QueueUpdate;
use super::entities::write::ClusterUpdate;
use super::given::decisions::StoredDecisions;
use super::index::Index;
use super::ingest::changes::Tracked;
use super::ingest::drift;
use super::transaction::Transaction;
use crate::Result;
use crate::base::ids::RecordId;
use crate::jobs::pipeline::Stages;

/// Brings the store's clusters up to date with a batch's new and changed records, with new or
/// withdrawn decisions, and with erasures. The caller must already have deleted the `erased`
/// records from the tables.
pub(super) fn update(
    tx: &mut Transaction,
    tracked: &Tracked,
    stored_decisions: &StoredDecisions,
    erased: &[RecordId],
    stages: &mut Stages,
) -> Result<Synced> {
    let decisions = stored_decisions.labels();
    let redecided = stored_decisions.redecided(&tx.state);
    if tracked.arrivals.is_empty() && redecided.is_empty() && erased.is_empty() {
        return Ok(Synced::default());
    }
    let arrived = tracked.arrivals.iter().map(|arrival| arrival.record);
    let decided = decisions.iter().flat_map(|decision| [decision.rows.0, decision.rows.1]);
    let named = Vec::from_iter(arrived.chain(decided).chain([erased, &redecided].concat()));
    let mut index = Index::open(tx)?;
    stages.run("track", || index.load_records(tx, &named))?;
    erased.iter().for_each(|&record| index.erase(record));
    let arrivals =
        stages.run("clean", || Arrivals::place(tx, &mut index, &tracked.arrivals, &decisions))?;
    let pairs = stages.run("block", || arrivals.candidates(tx, &mut index))?;
    let links = stages.run("score", || Links::score(tx, &mut index, &pairs))?;

    let mut changed = named;
    changed.retain(|&record| index.placement_before(record).profile != index.profile_of(record));
    changed.sort_unstable();
    changed.dedup();
    let mut warnings = Vec::new();
    let entities = stages.run("cluster", || {
        let least_weight = least_to_join(tx.trained()?.config());
        let connections = Connections { links: &links, decisions: &decisions, least_weight };
        let components = connections.load(tx, &mut index, &[&changed[..], &redecided].concat())?;
        QueueUpdate::load_bordering_clusters(tx, &mut index)?;
        let reclustering = Reclustering {
            index: &index,
            components: &components,
            links: &links,
            tracked,
            decisions: &decisions,
            changed: &changed,
            redecided: &redecided,
        };
        reclustering.entities(tx, &mut warnings)
    })?;
    let update =
        ClusterUpdate { index, entities, tracked, stored_decisions, is_asked_rematch: false };
    let synced = stages.run("store", || update.write(tx, !erased.is_empty()))?;

    if !redecided.is_empty() {
        warnings.extend(stored_decisions.contradictions(tx)?);
    }
    if let Some(trained) = &mut tx.state.trained {
        // This sum over all syncs serves the check for drift. A report counts the pairs afresh.
        trained.scores.histogram =
            links.histogram.plus(std::mem::take(&mut trained.scores.histogram));
        trained.arrivals += tracked.arrivals.len();
        warnings
            .extend(crate::prepare::field::failed_checks(trained.config(), &tracked.batch.table));
        warnings.extend(
            drift::warning(trained, Some(&arrivals.prepared.profiles))
                .filter(|_| !tracked.arrivals.is_empty()),
        );
    }
    Ok(Synced { pairs_compared: pairs.len() as u64, warnings, ..synced })
}
