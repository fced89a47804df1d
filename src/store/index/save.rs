//! Saves what a run has changed in an index, as a new segment of each map.

use rayon::prelude::*;

use super::maps::{self, CLUSTERS, DIGESTS, EDGES, PLACEMENTS, PROFILES};
use super::segments::StoredMap;
use super::summary::ProfileSummary;
use super::{Index, Placement, Whereabouts};
use crate::Result;
use crate::base::ids::{ClusterId, ProfileId, RecordId};
use crate::base::packed::{KeyedLists, Lists};
use crate::store::transaction::Transaction;

/// What a run has changed in an index, as the lists to add to each map.
pub(crate) struct IndexChanges {
    lists: [(StoredMap, KeyedLists); 5],
    is_whole: bool,
}

impl Index {
    /// Lists the run's changes. Every cluster that has gained or lost a record must be loaded.
    pub fn changes(&self) -> IndexChanges {
        let changed = sorted(self.records().filter(|(_, it)| it.before != it.now).map(|it| it.0));
        let changed = Vec::from_iter(changed.into_iter().map(|it| (it, self.records[it])));
        let placements = changed.iter().filter(|(_, it)| it.before.profile != it.now.profile).map(
            |(record, Whereabouts { now, .. })| {
                (record.0, now.is_placed().then_some(now.profile.0))
            },
        );
        let both = |(_, it): &(RecordId, Whereabouts)| [it.before, it.now];
        let profiles =
            changed.iter().flat_map(both).filter(|it| it.is_placed()).map(|it| it.profile);
        let has_moved =
            |[a, b]: &[Placement; 2]| (a.profile, a.cluster_id) != (b.profile, b.cluster_id);
        let clusters = changed.iter().map(both).filter(has_moved).flatten().map(|it| it.cluster_id);
        let clusters = clusters.filter(|id| id.is_assigned());
        let keys_of =
            |profile: ProfileId| self.summary(profile).keys().map(move |k| (k, profile.0));
        let new_profiles = (self.first_new.0..self.next_profile.0).map(ProfileId);
        let lists = [
            (PLACEMENTS, placements.collect()),
            (PROFILES, self.profile_lists(&sorted(profiles))),
            (CLUSTERS, self.cluster_lists(&sorted(clusters))),
            (EDGES, self.edge_lists()),
            (DIGESTS, KeyedLists::of_pairs(new_profiles.flat_map(keys_of))),
        ];
        IndexChanges { lists, is_whole: self.stored_records.is_none() }
    }

    fn profile_lists(&self, profiles: &[ProfileId]) -> KeyedLists {
        let member = |&record: &RecordId| {
            let Placement { version, cluster_id, .. } = self.placement(record);
            [record.0, version.0, cluster_id.0]
        };
        let list = |profile| {
            let members = self.members(profile).iter().flat_map(member);
            self.summary(profile).to_words().into_iter().chain(members)
        };
        profiles.iter().map(|&profile| (profile.0, list(profile))).collect()
    }

    fn cluster_lists(&self, ids: &[ClusterId]) -> KeyedLists {
        let placed = self.records().filter(|(_, it)| it.now.is_placed());
        let members = placed.map(|(record, it)| (it.now.cluster_id.0, record.0));
        let members = KeyedLists::of_pairs(members);
        let member = |&record: &u32| [record, self.profile_of(RecordId(record)).0];
        ids.iter().map(|id| (id.0, members.get(id.0).iter().flat_map(member))).collect()
    }

    fn edge_lists(&self) -> KeyedLists {
        let position = |end| self.profiles.position(end).expect("a scored profile is loaded");
        let halves = self.new_edges.iter().flat_map(|edge| {
            [(edge.left, edge.right), (edge.right, edge.left)]
                .map(|(end, other)| (position(end), [other.0, edge.weight.to_bits()]))
        });
        let by_end = Lists::grouped(self.profiles.len(), halves);
        let ends = sorted(self.profiles().filter(|&end| !by_end[position(end)].is_empty()));
        let list = |end| by_end[position(end)].as_flattened().iter().copied();
        ends.into_iter().map(|end| (end.0, list(end))).collect()
    }
}

impl IndexChanges {
    /// Saves the changes. With `purge`, the profiles that have lost all their records are removed,
    /// as an erasure requires. They are also removed once they outnumber the store's records.
    pub fn save(self, tx: &mut Transaction, purge: bool) -> Result<()> {
        for (map, lists) in self.lists {
            if self.is_whole { map.replace(tx, &lists) } else { map.add(tx, lists) }?;
        }
        let (_, profiles) = PROFILES.extent(tx)?;
        if purge || profiles > 2 * tx.state.records {
            maps::purge(tx, ProfileSummary::WORDS)?;
        }
        Ok(())
    }
}

/// Returns some ids in order, each once.
fn sorted<I: Ord + Send>(ids: impl Iterator<Item = I>) -> Vec<I> {
    let mut ids = Vec::from_iter(ids);
    ids.par_sort_unstable();
    ids.dedup();
    ids
}
