//! Decides which `cluster_id` each entity has after a run, and which merges and splits to log.
//!
//! An id follows most of its records. If cluster 7 splits into three records and one, the three
//! keep the id 7. If a cluster of five merges with a cluster of two, the id of the five survives.
//! So an entity that only gained new records keeps its id.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::base::ids::{ClusterId, RecordId};
use crate::store::given::departed::UndoneIds;
use crate::store::index::Index;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EventKind {
    /// The earlier cluster's id is retired, and its records went to the cluster that succeeds it.
    Merge,
    /// Some records left their cluster for an entity with a new id.
    Split,
    /// Some records left their cluster for an entity that already had an id.
    Move,
}

impl EventKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Merge => "merge",
            Self::Split => "split",
            Self::Move => "move",
        }
    }
}

/// A line of the log: a number of `records` went from one cluster to another.
pub(crate) struct Event {
    pub kind: EventKind,
    pub from: ClusterId,
    pub to: ClusterId,
    pub records: u32,
}

pub(crate) struct IdAssignment {
    /// The cluster id of each entity, in the order in which the entities were given.
    pub ids: Vec<ClusterId>,
    /// The ids in `ids` that were not in use before this run.
    pub created: HashSet<ClusterId>,
    /// Each id that is no longer in use, with the id that succeeds it. An id whose records were all
    /// erased has no successor.
    pub retired: Vec<(ClusterId, Option<ClusterId>)>,
    pub events: Vec<Event>,
}

/// The records that one entity has inherited from one earlier cluster.
#[derive(Clone, Copy)]
struct Share {
    id: ClusterId,
    entity: usize,
    size: Size,
}

/// How many records an entity has inherited from an earlier cluster. Sizes are compared by their
/// records, and then by how many of those have unchanged values.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Size {
    records: u32,
    unchanged: u32,
}

impl IdAssignment {
    /// Assigns an id to each entity, given as a list of its records.
    ///
    /// Each earlier id goes to the entity that has most of its records. If several ids go to one
    /// entity, the id that brought the most records wins, and then the oldest. An entity that is
    /// left without an id gets back any id that an undo took from it, or else a new id after
    /// `last_id`.
    pub fn of(
        entities: &[Vec<RecordId>],
        index: &Index,
        undone: &UndoneIds,
        last_id: &mut ClusterId,
    ) -> Self {
        let shares_of = |(entity, records): (usize, &Vec<RecordId>)| {
            let mut sizes = HashMap::<ClusterId, Size>::default();
            for &record in records {
                let before = index.placement_before(record);
                if before.cluster_id.is_assigned() {
                    let size = sizes.entry(before.cluster_id).or_default();
                    size.records += 1;
                    size.unchanged += u32::from(before.version == index.placement(record).version);
                }
            }
            sizes.into_iter().map(move |(id, size)| Share { id, entity, size })
        };
        let mut shares: Vec<Share> =
            entities.par_iter().enumerate().flat_map_iter(shares_of).collect();
        shares.sort_unstable_by_key(|share| (Reverse(share.size), share.id, share.entity));

        // `largest` maps each earlier id to the largest share of its records that any entity has.
        let mut largest = HashMap::<ClusterId, Share>::default();
        let mut kept = HashSet::default();
        let mut ids = vec![ClusterId::UNASSIGNED; entities.len()];
        for &share in &shares {
            let is_largest = largest.entry(share.id).or_insert(share).size == share.size;
            if is_largest && !ids[share.entity].is_assigned() && kept.insert(share.id) {
                ids[share.entity] = share.id;
            }
        }
        let mut created = HashSet::default();
        for (id, records) in ids.iter_mut().zip(entities).filter(|(id, _)| !id.is_assigned()) {
            *id = undone.claimed_by(records).unwrap_or_else(|| {
                last_id.0 += 1;
                *last_id
            });
            created.insert(*id);
        }

        shares.sort_unstable_by_key(|share| (share.id, share.entity));
        let mut retired = Vec::new();
        let mut events = Vec::new();
        for &Share { id, entity, size: Size { records, .. } } in
            shares.iter().filter(|share| ids[share.entity] != share.id)
        {
            let kind = match ids[entity] {
                successor if !kept.contains(&id) && largest[&id].entity == entity => {
                    retired.push((id, Some(successor)));
                    EventKind::Merge
                }
                other if created.contains(&other) => EventKind::Split,
                _ => EventKind::Move,
            };
            events.push(Event { kind, from: id, to: ids[entity], records });
        }
        let homes = index.erased().map(|(_, before)| before.cluster_id);
        let emptied: BTreeSet<ClusterId> = homes.filter(|id| !largest.contains_key(id)).collect();
        retired.extend(emptied.into_iter().map(|id| (id, None)));
        Self { ids, created, retired, events }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::ids::ProfileId;
    use crate::store::given::state::VersionId;
    use crate::store::index::Placement;

    /// Assigns ids to `entities`, where `before` is each record's earlier cluster, or 0 for a new
    /// record. Returns the entities' ids, then each retired id as `old>successor`, and then the
    /// log.
    fn assign(before: &[u32], entities: &[&[u32]], changed: &[u32]) -> String {
        let placement = |&id: &u32| Placement {
            profile: ProfileId(0),
            cluster_id: ClusterId(id),
            ..Placement::EMPTY
        };
        let mut index = Index::stored(before.iter().map(placement));
        let erased = (0..before.len() as u32).filter(|record| !entities.concat().contains(record));
        erased.for_each(|record| index.erase(RecordId(record)));
        changed.iter().for_each(|&record| index.set_version(RecordId(record), VersionId(1)));

        let entities = Vec::from_iter(
            entities.iter().map(|records| records.iter().copied().map(RecordId).collect()),
        );
        let IdAssignment { ids, retired, events, .. } =
            IdAssignment::of(&entities, &index, &UndoneIds::default(), &mut ClusterId(9));
        let ids = ids.iter().map(ToString::to_string);
        let retired =
            retired.iter().map(|(id, successor)| format!("{id}>{}", successor.unwrap_or_default()));
        let events =
            events.iter().map(|event| format!("{}:{}:{}", event.kind.name(), event.from, event.to));
        Vec::from_iter(ids.chain(retired).chain(events)).join(" ")
    }

    #[test]
    fn an_id_goes_with_the_most_of_its_records() {
        assert_eq!(assign(&[1, 0, 0], &[&[0, 1], &[2]], &[]), "1 10");
        assert_eq!(assign(&[1, 1, 1], &[&[0], &[1, 2]], &[]), "10 1 split:1:10");
        assert_eq!(assign(&[1, 1, 1, 2, 2], &[&[0, 1], &[2, 3, 4]], &[]), "1 2 move:1:2");
    }

    #[test]
    fn a_merge_keeps_the_id_that_brought_most_or_else_the_oldest() {
        assert_eq!(assign(&[1, 2, 2], &[&[0, 1, 2]], &[]), "2 1>2 merge:1:2");
        assert_eq!(assign(&[2, 1], &[&[0, 1]], &[]), "1 2>1 merge:2:1");
    }

    #[test]
    fn in_an_even_split_the_unchanged_record_keeps_the_id() {
        assert_eq!(assign(&[1, 1], &[&[0], &[1]], &[0]), "10 1 split:1:10");
    }

    #[test]
    fn an_erased_entitys_id_has_no_successor() {
        assert_eq!(assign(&[1, 2], &[&[1]], &[]), "2 1>0");
    }
}
