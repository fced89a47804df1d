//! Matches only what has come, changed or gone, with the store's model and frequencies.

mod arrivals;
mod links;
mod reclustering;

use super::Synced;
use super::entities::write::ClusterUpdate;
use super::given::decisions::StoredDecisions;
use super::incremental::arrivals::Arrivals;
use super::incremental::links::Links;
use super::incremental::reclustering::Reclustering;
use super::index::{Index, Placement};
use super::ingest::changes::Tracked;
use super::ingest::drift;
use super::transaction::Transaction;
use crate::Result;
use crate::pipeline::Stages;

/// The `erased` records have left the tables already.
pub(super) fn update(
    tx: &mut Transaction,
    tracked: &Tracked,
    stored_decisions: &StoredDecisions,
    erased: &[u32],
    stages: &mut Stages,
) -> Result<Synced> {
    let (decisions, disputed) = (stored_decisions.labels(), stored_decisions.disputed(&tx.state));
    if tracked.arrivals.is_empty() && disputed.is_empty() && erased.is_empty() {
        return Ok(Synced::default());
    }
    let mut index = stages.run("track", || Index::read(tx))?;
    erased.iter().for_each(|&record| index.placements[record as usize] = Placement::EMPTY);
    let first_new = index.summaries.len() as u32;
    let arrivals =
        stages.run("clean", || Arrivals::placement(tx, &mut index, &tracked.arrivals, &decisions))?;
    let (pairs, members) = stages.run("block", || arrivals.candidates(tx, &index))?;
    let links = stages.run("score", || Links::score(tx, &mut index, &members, &pairs, first_new))?;
    let reclustering = Reclustering {
        index: &index,
        members: &members,
        links: &links,
        decisions: &decisions,
        disputed: &disputed,
        first_new,
    };
    let entities = stages.run("cluster", || reclustering.entities(tx))?;
    let update = ClusterUpdate { index, members, entities, tracked, stored_decisions };
    let (merges, splits) = stages.run("store", || update.write(tx, !erased.is_empty()))?;

    let mut warnings = if disputed.is_empty() { Vec::new() } else { stored_decisions.contradictions(tx)? };
    if let Some(trained) = &mut tx.state.trained {
        trained.scores.histogram = links.histogram.plus(std::mem::take(&mut trained.scores.histogram));
        trained.arrivals += tracked.arrivals.len();
        warnings.extend(
            drift::warning(trained, &arrivals.loaded.profiles).filter(|_| !tracked.arrivals.is_empty()),
        );
    }
    Ok(Synced { merges, splits, pairs_compared: pairs.len() as u64, warnings, ..Synced::default() })
}
