//! What a store derives from its records: profiles, blocking keys, scored pairs and frequencies.
//!
//! All of this depends on how values are cleaned, and [`build`] can make all of it again from the
//! records. It is kept as a few [`maps`], each made of [`segments`]. A sync [`load`]s only the part
//! around its batch into an [`Index`], changes that, and [`save`]s the difference.

pub(super) mod build;
mod load;
pub(super) mod maps;
pub(super) mod prepared;
mod save;
mod segments;
pub(super) mod summary;
pub(super) mod vectors;

use foldhash::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use summary::ProfileSummary;

use super::given::state::VersionId;
use crate::base::ids::{ClusterId, ProfileId, RecordId};
use crate::base::packed::IdMap;
use crate::score::model::Edge;

/// A record's version, its profile and its cluster.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placement {
    pub version: VersionId,
    pub profile: ProfileId,
    pub cluster_id: ClusterId,
}

impl Placement {
    /// The placement of a record that has been erased, or that has just arrived and has no profile
    /// yet.
    pub const EMPTY: Self =
        Self { version: VersionId(0), profile: ProfileId::NONE, cluster_id: ClusterId::UNASSIGNED };

    /// Whether the record has a profile.
    pub fn is_placed(self) -> bool {
        self.profile != ProfileId::NONE
    }
}

/// Where a record was at the start of this run, and where it is now.
#[derive(Clone, Copy)]
pub(super) struct Whereabouts {
    pub before: Placement,
    pub now: Placement,
}

/// A profile whose last record has left it stays in the index, until the index is purged.
struct Profile {
    summary: ProfileSummary,
    /// The records that have this profile now, in the order of their ids.
    members: SmallVec<[RecordId; 2]>,
    /// The cluster of the first member. It is kept here because edges ask for it by the million.
    cluster_id: ClusterId,
    are_edges_loaded: bool,
}

/// The part of a store's index that a run holds in memory. Asking for a record, a profile or a
/// cluster that has not been loaded is a bug, unless a method says otherwise.
pub(super) struct Index {
    records: IdMap<RecordId, Whereabouts>,
    profiles: IdMap<ProfileId, Profile>,
    /// The records that each loaded cluster had at the start of this run, in order.
    clusters: HashMap<ClusterId, Vec<RecordId>>,
    stored_edges: Vec<Edge>,
    /// The pairs that this run has scored, and that are likely enough to be worth keeping.
    pub new_edges: Vec<Edge>,
    /// Profiles with this id or a higher one are new in this run.
    pub first_new: ProfileId,
    next_profile: ProfileId,
    /// How many records the stored index has, or `None` if this one is to replace it.
    stored_records: Option<usize>,
}

impl Index {
    /// Makes an index that is to replace the stored one. `records` has every record's version and
    /// cluster so far, each with its new profile.
    pub fn whole(
        summaries: Vec<ProfileSummary>,
        records: impl Iterator<Item = (RecordId, Placement)>,
        edges: Vec<Edge>,
    ) -> Self {
        let mut index = Self { new_edges: edges, ..Self::empty(0, 0) };
        summaries.into_iter().for_each(|summary| _ = index.add_profile(summary));
        for (record, now) in records {
            let before = Placement { profile: ProfileId::NONE, ..now };
            index.records.insert(record, Whereabouts { before, now: before });
            index.set_profile(record, now.profile);
        }
        index
    }

    /// Makes an index with nothing loaded, for a store whose ids are below these bounds.
    fn empty(records: usize, profiles: usize) -> Self {
        Self {
            records: IdMap::below(records),
            // There is room for new profiles too, since growing would copy the whole map.
            profiles: IdMap::below(profiles + profiles / 4),
            clusters: HashMap::default(),
            stored_edges: Vec::new(),
            new_edges: Vec::new(),
            first_new: ProfileId::new(profiles),
            next_profile: ProfileId::new(profiles),
            stored_records: None,
        }
    }

    pub fn placement(&self, record: RecordId) -> Placement {
        self.records[record].now
    }

    /// Returns the placement that a record had at the start of this run.
    pub fn placement_before(&self, record: RecordId) -> Placement {
        self.records[record].before
    }

    /// Whether a record is loaded and has a profile.
    pub fn has_record(&self, record: RecordId) -> bool {
        self.records.get(record).is_some_and(|record| record.now.is_placed())
    }

    pub fn profile_of(&self, record: RecordId) -> ProfileId {
        self.placement(record).profile
    }

    /// Lists the loaded records, in no particular order.
    pub fn records(&self) -> impl Iterator<Item = (RecordId, Whereabouts)> + Clone {
        self.records.iter().map(|(record, &whereabouts)| (record, whereabouts))
    }

    /// Lists the records that this run has erased, each with the placement that it had.
    pub fn erased(&self) -> impl Iterator<Item = (RecordId, Placement)> {
        let erased = self.records().filter(|(_, it)| it.before.is_placed() && !it.now.is_placed());
        erased.map(|(record, whereabouts)| (record, whereabouts.before))
    }

    /// Returns how many records the whole store has now.
    pub fn record_count(&self) -> usize {
        let count = |count, (_, Whereabouts { before, now })| {
            count + usize::from(now.is_placed()) - usize::from(before.is_placed())
        };
        self.records().fold(self.stored_records.unwrap_or(0), count)
    }

    /// Lists the loaded profiles, in no particular order.
    pub fn profiles(&self) -> impl Iterator<Item = ProfileId> + Clone {
        self.profiles.iter().map(|(profile, _)| profile)
    }

    pub fn summary(&self, profile: ProfileId) -> &ProfileSummary {
        &self.profiles[profile].summary
    }

    /// Returns the records that have a profile, in the order of their ids.
    pub fn members(&self, profile: ProfileId) -> &[RecordId] {
        &self.profiles[profile].members
    }

    /// Returns the cluster of a profile's first record. That is `ClusterId::UNASSIGNED` if the
    /// profile is not loaded, has no records, or has a first record that is not clustered yet.
    pub fn cluster_of(&self, profile: ProfileId) -> ClusterId {
        self.profiles.get(profile).map_or(ClusterId::UNASSIGNED, |profile| profile.cluster_id)
    }

    /// Lists the records that a cluster had at the start of this run, but for the erased ones.
    pub fn earlier_members(&self, id: ClusterId) -> impl Iterator<Item = RecordId> {
        self.clusters[&id].iter().copied().filter(|&record| self.placement(record).is_placed())
    }

    /// Lists the new edges and those that have been loaded, in no particular order.
    pub fn edges(&self) -> impl ParallelIterator<Item = &Edge> {
        self.stored_edges.par_iter().chain(&self.new_edges)
    }

    pub fn add_profile(&mut self, summary: ProfileSummary) -> ProfileId {
        let id = self.next_profile;
        self.next_profile.0 += 1;
        self.insert_profile(id, summary);
        id
    }

    fn insert_profile(&mut self, id: ProfileId, summary: ProfileSummary) {
        let (members, cluster_id) = (SmallVec::new(), ClusterId::UNASSIGNED);
        self.profiles.insert(id, Profile { summary, members, cluster_id, are_edges_loaded: false });
    }

    pub fn set_version(&mut self, record: RecordId, version: VersionId) {
        self.records[record].now.version = version;
    }

    /// Moves a record to another profile, or to none.
    pub fn set_profile(&mut self, record: RecordId, profile: ProfileId) {
        let earlier = std::mem::replace(&mut self.records[record].now.profile, profile);
        if let Some(Profile { members, .. }) = self.profiles.get_mut(earlier) {
            members.remove(members.partition_point(|&member| member < record));
        }
        if let Some(Profile { members, .. }) = self.profiles.get_mut(profile) {
            members.insert(members.partition_point(|&member| member < record), record);
        }
        self.update_cluster_of(earlier);
        self.update_cluster_of(profile);
    }

    pub fn set_cluster(&mut self, record: RecordId, id: ClusterId) {
        self.records[record].now.cluster_id = id;
        self.update_cluster_of(self.profile_of(record));
    }

    pub fn erase(&mut self, record: RecordId) {
        self.set_profile(record, ProfileId::NONE);
        self.records[record].now = Placement::EMPTY;
    }

    fn update_cluster_of(&mut self, profile: ProfileId) {
        if let Some(Profile { members, cluster_id, .. }) = self.profiles.get_mut(profile) {
            let first = members.first().map(|&first| self.records[first].now.cluster_id);
            *cluster_id = first.unwrap_or(ClusterId::UNASSIGNED);
        }
    }
}

#[cfg(test)]
impl Index {
    /// Makes an index whose records had these placements at the start of the run.
    pub fn stored(placements: impl Iterator<Item = Placement>) -> Self {
        let mut index = Self::empty(0, 0);
        for (record, now) in RecordId::each(placements) {
            index.records.insert(record, Whereabouts { before: now, now });
        }
        index
    }
}
