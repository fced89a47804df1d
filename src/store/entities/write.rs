//! Writes the result of matching into the store: each record's cluster, the entities, the log of
//! merges and splits, and the review queue. A sync and a rematch both end here.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::ids::{Event, EventKind, IdAssignment};
use super::queue::QueueUpdate;
use crate::Result;
use crate::base::ids::{ClusterId, ProfileId, RecordId};
use crate::base::packed::IdMap;
use crate::config::Keep;
use crate::score::model::{Edge, probability};
use crate::store::Synced;
use crate::store::db::tables::{ENTITIES, EVENTS, RECORDS};
use crate::store::db::{Action, row};
use crate::store::given::decisions::{AUTOMATIC, StoredDecisions};
use crate::store::given::departed::UndoneIds;
use crate::store::given::overrides;
use crate::store::golden::Touched;
use crate::store::index::Index;
use crate::store::ingest::changes::Tracked;
use crate::store::transaction::Transaction;

/// The entities that a run found, with all that is needed to save them.
pub(crate) struct ClusterUpdate<'a> {
    pub index: Index,
    /// The records of each entity that may have changed. Other entities are left as they are.
    pub entities: Vec<Vec<RecordId>>,
    pub tracked: &'a Tracked,
    pub stored_decisions: &'a StoredDecisions,
    /// Whether the user asked for all records to be matched again. That is then a reason for moves.
    pub is_asked_rematch: bool,
}

/// The record that another record matches best inside its entity, and the probability of that
/// match.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub partner: RecordId,
    pub probability: f64,
}

/// Returns a sort key, by which the least record of an entity is the one that represents it. Under
/// `Keep::Best` that is a distinct source's record, or else the most complete and then the most
/// repeated, as in a whole run. Otherwise it is the oldest.
fn rank(keep: Keep, index: &Index, record: RecordId) -> impl Ord + use<> {
    let profile = index.profile_of(record);
    let summary = index.summary(profile);
    let merit = (keep == Keep::Best)
        .then(|| (summary.is_entry, summary.completeness, index.members(profile).len()));
    (Reverse(merit), record)
}

impl ClusterUpdate<'_> {
    /// Assigns cluster ids and saves everything. The result says how many merges and splits were
    /// logged, and which records moved.
    ///
    /// With `purge`, the index keeps no trace of profiles that have lost all their records.
    pub fn write(mut self, tx: &mut Transaction, purge: bool) -> Result<Synced> {
        self.entities.sort_unstable_by_key(|records| records[0]);
        let undone = UndoneIds::find(tx, self.tracked, &self.entities)?;
        let IdAssignment { ids, created, retired, events } =
            IdAssignment::of(&self.entities, &self.index, &undone, &mut tx.state.last_cluster_id);
        undone.settle(tx, &created)?;
        for (records, &id) in self.entities.iter().zip(&ids) {
            records.iter().for_each(|&record| self.index.set_cluster(record, id));
        }
        let config = tx.trained()?.config().clone();
        let mut is_touched = vec![false; tx.state.last_cluster_id.index() + 1];
        ids.iter().chain(retired.iter().map(|(id, _)| id)).for_each(|&id| is_touched[id] = true);
        let Self { index, entities, stored_decisions, .. } = &self;
        let canonical = |records: &Vec<RecordId>| {
            records.iter().copied().min_by_key(|&record| rank(config.merge.keep, index, record))
        };
        // Writing the records occupies one thread, so the work that needs no database runs beside
        // it.
        let meanwhile = || {
            let chosen = ids.par_iter().copied().zip(entities.par_iter().map(canonical)).collect();
            let queue = QueueUpdate::find(index, is_touched, &stored_decisions.labels(), &config);
            (chosen, queue, index.changes())
        };
        let (moved, (chosen, queue, changes)) = rayon::join(|| self.write_records(tx), meanwhile);
        let moved = moved?;
        write_entities(tx, chosen, &created)?;
        retire(tx, &retired)?;
        self.log(tx, &events)?;
        queue.write(tx, index)?;
        overrides::attach(tx, &created)?;

        let state = &mut tx.state;
        state.records = index.record_count();
        state.clusters = state.clusters + created.len() - retired.len();
        state.obeyed = self.stored_decisions.as_obeyed();
        changes.save(tx, purge)?;
        let count = |kind| events.iter().filter(|event| event.kind == kind).count();
        let mut splits =
            Vec::from_iter(events.iter().filter(|event| event.kind == EventKind::Split));
        splits.sort_by_key(|event| event.records);
        let touched = Touched {
            ids: ids.iter().copied().chain(retired.into_iter().map(|(id, _)| id)).collect(),
            members: ids.into_iter().zip(self.entities).collect(),
            split_from: splits.into_iter().map(|event| (event.to, event.from)).collect(),
            ..Touched::default()
        };
        Ok(Synced {
            touched,
            merges: count(EventKind::Merge),
            splits: count(EventKind::Split),
            moved,
            ..Synced::default()
        })
    }

    /// Saves the cluster of each record that is new or has moved. Returns those records in the
    /// order of their ids, each with its cluster.
    fn write_records(&self, tx: &mut Transaction) -> Result<Vec<(RecordId, ClusterId)>> {
        let Self { index, tracked, .. } = self;
        let has_moved = |&record: &RecordId| {
            index.placement(record).cluster_id != index.placement_before(record).cluster_id
        };
        let mut moved: Vec<RecordId> =
            self.entities.iter().flatten().copied().filter(has_moved).collect();
        moved.sort_unstable();
        let strongest = strongest_edges(index, &moved);
        let now = tx.now;
        let placement = |record: RecordId| index.placement(record);
        let link = |record: RecordId| {
            let (weight, Reverse(other)) = strongest[placement(record).profile]?;
            Some(Link { partner: index.members(other)[0], probability: probability(weight.into()) })
        };

        let old =
            moved.iter().filter(|&&record| index.placement_before(record).cluster_id.is_assigned());
        let old = Vec::from_iter(old.map(|&record| (record, link(record))));
        self.write_moves(tx, &old)?;
        let old = old.into_iter().map(|(record, link)| {
            row![record, placement(record).cluster_id, now, link.map(|link| link.probability)]
        });
        tx.write_undoably(
            &RECORDS,
            Action::Update(&["cluster_id", "placed_at", "probability"]),
            old,
        )?;
        let new = tracked.new_records().map(|(arrival, source, id)| {
            let digest = tracked.batch.digests[arrival.row] as i64;
            let cluster_id = placement(arrival.record).cluster_id;
            row![
                arrival.record,
                source,
                id,
                arrival.version,
                digest,
                now,
                now,
                now,
                false,
                cluster_id,
                now,
                link(arrival.record).map(|link| link.probability)
            ]
        });
        tx.write_undoably(&RECORDS, Action::Insert, new)?;
        Ok(moved.into_iter().map(|record| (record, placement(record).cluster_id)).collect())
    }

    /// Appends merges, splits and moves to the log. An event is credited to a reviewer if a new
    /// decision of theirs is about a record that went from the event's first cluster to its second.
    fn log(&self, tx: &mut Transaction, events: &[Event]) -> Result<()> {
        let mut makers = HashMap::default();
        for stored in self.stored_decisions.fresh(&tx.state) {
            let (a, b) = stored.label.rows;
            let ids = [a, b].map(|record| {
                [
                    self.index.placement_before(record).cluster_id,
                    self.index.placement(record).cluster_id,
                ]
            });
            makers.extend(ids.map(|[from, to]| ((from, to), stored.reviewer.as_str())));
        }
        let now = tx.now;
        let first = tx.database.next_key(&EVENTS)?;
        let rows =
            events.iter().zip(first..).map(|(&Event { kind, from, to, records }, number)| {
                row![
                    number,
                    now,
                    kind.name(),
                    from,
                    to,
                    records,
                    makers.get(&(from, to)).copied().unwrap_or(AUTOMATIC)
                ]
            });
        tx.write_undoably(&EVENTS, Action::Insert, rows)
    }
}

/// The weight of an edge and its other end. Of two equal weights, the lower end ranks higher.
type Reach = (f32, Reverse<ProfileId>);

/// Finds the strongest edge inside its cluster for the profile of each of some records.
fn strongest_edges(index: &Index, records: &[RecordId]) -> IdMap<ProfileId, Option<Reach>> {
    let mut strongest = IdMap::below(index.first_new.index() + records.len());
    records.iter().for_each(|&record| strongest.insert(index.profile_of(record), None));
    let is_wanted = |edge: &&Edge| {
        [edge.left, edge.right].iter().any(|&end| strongest.get(end).is_some())
            && index.cluster_of(edge.left) == index.cluster_of(edge.right)
    };
    for edge in index.edges().filter(is_wanted).collect::<Vec<_>>() {
        for (end, other) in [(edge.left, edge.right), (edge.right, edge.left)] {
            let reach = Some((edge.weight, Reverse(other)));
            strongest.get_mut(end).filter(|it| reach > **it).into_iter().for_each(|it| *it = reach);
        }
    }
    strongest
}

/// Saves the id and the representative record of each entity. Ids in `created` get new rows.
fn write_entities(
    tx: &mut Transaction,
    mut entities: Vec<(ClusterId, Option<RecordId>)>,
    created: &HashSet<ClusterId>,
) -> Result<()> {
    entities.sort_unstable();
    let (new, mut old): (Vec<_>, Vec<_>) =
        entities.into_iter().partition(|(id, _)| created.contains(id));
    let mut stored = HashSet::default();
    let keys = old.iter().map(|&(id, _)| row![id]);
    tx.database.find(&ENTITIES, &["cluster_id"], keys, &["cluster_id", "canonical"], |row| {
        stored.insert((row[0].id(), row[1].optional_id()));
    })?;
    old.retain(|entity| !stored.contains(entity));
    tx.write_undoably(
        &ENTITIES,
        Action::Update(&["canonical"]),
        old.iter().map(|&(id, canonical)| row![id, canonical]),
    )?;
    tx.write_undoably(
        &ENTITIES,
        Action::Insert,
        new.iter().map(|&(id, canonical)| row![id, canonical, None::<ClusterId>]),
    )
}

/// Marks ids as retired, each with its successor. Ids retired earlier are redirected too: if 1 was
/// merged into 2, and 2 is now merged into 3, then 1 points to 3. So a successor is always in use.
fn retire(tx: &mut Transaction, retired: &[(ClusterId, Option<ClusterId>)]) -> Result<()> {
    let successors: HashMap<_, _> = retired.iter().copied().collect();
    let mut redirected = retired.to_vec();
    let keys = retired.iter().map(|&(id, _)| row![id]);
    tx.database.find(&ENTITIES, &["successor"], keys, &["cluster_id", "successor"], |row| {
        redirected.push((row[0].id(), successors[&row[1].id()]));
    })?;
    let rows = redirected.into_iter().map(|(id, successor)| row![id, None::<RecordId>, successor]);
    tx.write_undoably(&ENTITIES, Action::Update(&["canonical", "successor"]), rows)
}
