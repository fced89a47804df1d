//! Which entity keeps which `cluster_id`.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::store::index::Index;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EventKind {
    /// The id is retired, and these records are in its successor.
    Merge,
    /// These records have left for an entity with a new id.
    Split,
    /// These records have left for an entity that has an id already.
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

pub(crate) struct Event {
    pub kind: EventKind,
    pub from: u32,
    pub to: u32,
    pub records: u32,
}

pub(crate) struct IdAssignment {
    /// For each entity.
    pub ids: Vec<u32>,
    /// Each id that is no longer in use, with its successor unless its records were erased.
    pub retired: Vec<(u32, Option<u32>)>,
    pub events: Vec<Event>,
}

/// The records that an entity has from one earlier cluster.
#[derive(Clone, Copy)]
struct Share {
    id: u32,
    entity: usize,
    /// How many they are, and how many of them are unchanged.
    weight: (u32, u32),
}

impl IdAssignment {
    /// An id goes with the most of its records, and an entity that several ids go to keeps the one that
    /// brought the most, or else the oldest. New ids follow `last_id`.
    pub fn of(entities: &[Vec<u32>], index: &Index, last_id: &mut u32) -> Self {
        let shares_of = |(entity, records): (usize, &Vec<u32>)| {
            let mut weights = HashMap::<u32, (u32, u32)>::default();
            for (&record, before) in records
                .iter()
                .map(|record| (record, index.placement_before(*record)))
                .filter(|(_, placement)| placement.cluster_id > 0)
            {
                let (all, unchanged) = weights.entry(before.cluster_id).or_default();
                (*all, *unchanged) = (
                    *all + 1,
                    *unchanged + u32::from(before.version == index.placements[record as usize].version),
                );
            }
            weights.into_iter().map(move |(id, weight)| Share { id, entity, weight })
        };
        let mut shares: Vec<Share> = entities.par_iter().enumerate().flat_map_iter(shares_of).collect();
        shares.sort_unstable_by_key(|share| (Reverse(share.weight), share.id, share.entity));

        // By id, its largest share.
        let (mut largest, mut kept) = (HashMap::<u32, Share>::default(), HashSet::default());
        let mut ids = vec![0; entities.len()];
        for &share in &shares {
            let is_largest = largest.entry(share.id).or_insert(share).weight == share.weight;
            if is_largest && ids[share.entity] == 0 && kept.insert(share.id) {
                ids[share.entity] = share.id;
            }
        }
        let last_old = *last_id;
        for id in ids.iter_mut().filter(|id| **id == 0) {
            *last_id += 1;
            *id = *last_id;
        }

        shares.sort_unstable_by_key(|share| (share.id, share.entity));
        let (mut retired, mut events) = (Vec::new(), Vec::new());
        for &Share { id, entity, weight: (records, _) } in
            shares.iter().filter(|share| ids[share.entity] != share.id)
        {
            let kind = match ids[entity] {
                successor if !kept.contains(&id) && largest[&id].entity == entity => {
                    retired.push((id, Some(successor)));
                    EventKind::Merge
                }
                other if other > last_old => EventKind::Split,
                _ => EventKind::Move,
            };
            events.push(Event { kind, from: id, to: ids[entity], records });
        }
        let erased = index
            .before
            .iter()
            .zip(&index.placements)
            .filter(|(before, now)| before.is_placed() && !now.is_placed());
        let emptied: HashSet<u32> =
            erased.map(|(before, _)| before.cluster_id).filter(|id| !largest.contains_key(id)).collect();
        retired.extend(emptied.into_iter().map(|id| (id, None)));
        Self { ids, retired, events }
    }
}
