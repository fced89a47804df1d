//! Matches only the records that have arrived, changed or gone, so that a small sync of a large
//! store is quick.
//!
//! [`arrivals`] gives the records their profiles and finds candidate pairs, [`links`] scores those
//! pairs, and [`reclustering`] updates the clusters that they touch. Each step reads only the
//! records that it needs. Scoring uses the store's model and its frozen frequencies, so a pair has
//! the weight that it would have in a run over all the records.

mod arrivals;
mod links;
mod reclustering;

use arrivals::Arrivals;
use links::Links;
use reclustering::Reclustering;

use super::Synced;
use super::entities::write::ClusterUpdate;
use super::given::decisions::StoredDecisions;
use super::index::{Index, Placement};
use super::ingest::changes::Tracked;
use super::ingest::drift;
use super::transaction::Transaction;
use crate::Result;
use crate::base::ids::{ProfileId, RecordId};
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
    let mut index = stages.run("track", || Index::read(tx))?;
    erased.iter().for_each(|&record| index.placements[record] = Placement::EMPTY);
    let first_new = ProfileId::new(index.summaries.len());
    let arrivals =
        stages.run("clean", || Arrivals::place(tx, &mut index, &tracked.arrivals, &decisions))?;
    let (pairs, members) = stages.run("block", || arrivals.candidates(tx, &index))?;
    let links =
        stages.run("score", || Links::score(tx, &mut index, &members, &pairs, first_new))?;
    let reclustering = Reclustering {
        index: &index,
        members: &members,
        links: &links,
        tracked,
        decisions: &decisions,
        redecided: &redecided,
        first_new,
    };
    let mut warnings = Vec::new();
    let entities = stages.run("cluster", || reclustering.entities(tx, &mut warnings))?;
    let update = ClusterUpdate {
        index,
        members,
        entities,
        tracked,
        stored_decisions,
        is_asked_rematch: false,
    };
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
            drift::warning(trained, Some(&arrivals.loaded.profiles))
                .filter(|_| !tracked.arrivals.is_empty()),
        );
    }
    Ok(Synced { pairs_compared: pairs.len() as u64, warnings, ..synced })
}
