//! Loads parts of a stored index into memory. Each method skips what has been loaded already, so it
//! never undoes a change that the run has made.

use foldhash::HashMap;

use super::maps::{CLUSTERS, DIGESTS, EDGES, PLACEMENTS, PROFILES};
use super::summary::ProfileSummary;
use super::{Index, Placement, Whereabouts};
use crate::Result;
use crate::base::ids::{ClusterId, ProfileId, RecordId};
use crate::base::packed::KeyedLists;
use crate::score::model::Edge;
use crate::store::given::state::VersionId;
use crate::store::transaction::Transaction;

impl Index {
    /// Opens a store's index, with nothing loaded yet.
    pub fn open(tx: &mut Transaction) -> Result<Self> {
        let (profiles, _) = PROFILES.extent(tx)?;
        let empty = Self::empty(tx.state.next_record.index(), profiles);
        Ok(Self { stored_records: Some(tx.state.records), ..empty })
    }

    /// Loads all the records, profiles and edges.
    pub fn read_all(tx: &mut Transaction) -> Result<Self> {
        let mut index = Self::open(tx)?;
        let profiles = PROFILES.read_all(tx)?;
        index.insert_profiles(tx, &profiles)?;
        let edges = EDGES.read_all(tx)?;
        index.insert_edges(edges.iter().map(|(profile, list)| (ProfileId(profile), list)));
        Ok(index)
    }

    /// Loads some records with their profiles. A record that is new gets an empty placement.
    pub fn load_records(&mut self, tx: &mut Transaction, records: &[RecordId]) -> Result<()> {
        let stored = PLACEMENTS.find(tx, records.iter().map(|record| record.0))?;
        self.load_profiles(tx, stored.items().iter().copied().map(ProfileId))?;
        let new = Whereabouts { before: Placement::EMPTY, now: Placement::EMPTY };
        records.iter().for_each(|&record| self.records.insert(record, new));
        Ok(())
    }

    /// Loads some profiles with their records.
    pub fn load_profiles(
        &mut self,
        tx: &mut Transaction,
        profiles: impl IntoIterator<Item = ProfileId>,
    ) -> Result<()> {
        let is_absent = |index: &Self, profile| index.profiles.get(profile).is_none();
        let absent = Vec::from_iter(profiles.into_iter().filter(|&it| is_absent(self, it)));
        let stored = PROFILES.find(tx, absent.iter().map(|profile| profile.0))?;
        self.insert_profiles(tx, &stored)?;
        if absent.into_iter().any(|it| is_absent(self, it)) { Err(tx.damaged()) } else { Ok(()) }
    }

    /// Loads the profiles that may have some keys of a [`ProfileSummary`], and returns them.
    pub fn load_by_summary(
        &mut self,
        tx: &mut Transaction,
        keys: impl Iterator<Item = u32>,
    ) -> Result<Vec<ProfileId>> {
        let found = Vec::from_iter(DIGESTS.find(tx, keys)?.items().iter().copied().map(ProfileId));
        self.load_profiles(tx, found.iter().copied()).map(|()| found)
    }

    /// Loads the records that some clusters had at the start of this run, with their profiles then.
    /// Returns the profiles of those clusters that had not been loaded before.
    pub fn load_clusters(
        &mut self,
        tx: &mut Transaction,
        ids: impl IntoIterator<Item = ClusterId>,
    ) -> Result<Vec<ProfileId>> {
        let is_absent = |id: &ClusterId| id.is_assigned() && !self.clusters.contains_key(id);
        let absent = Vec::from_iter(ids.into_iter().filter(is_absent));
        let stored = CLUSTERS.find(tx, absent.iter().map(|id| id.0))?;
        let members = |list: &'_ [u32]| list.iter().step_by(2).copied().map(RecordId).collect();
        let clusters: HashMap<_, _> =
            stored.iter().map(|(id, list)| (ClusterId(id), members(list))).collect();
        if !absent.iter().all(|id| clusters.contains_key(id)) {
            return Err(tx.damaged());
        }
        self.clusters.extend(clusters);
        let profiles = stored.items().as_chunks().0.iter().map(|&[_, profile]| ProfileId(profile));
        self.load_profiles(tx, profiles.clone()).map(|()| profiles.collect())
    }

    /// Loads the stored edges of some loaded profiles, and returns those that had not been loaded.
    pub fn load_edges(&mut self, tx: &mut Transaction, profiles: &[ProfileId]) -> Result<&[Edge]> {
        let stored = EDGES.find(tx, profiles.iter().map(|profile| profile.0))?;
        let known = self.stored_edges.len();
        self.insert_edges(stored.iter().map(|(profile, list)| (ProfileId(profile), list)));
        Ok(&self.stored_edges[known..])
    }

    fn insert_profiles(&mut self, tx: &Transaction, stored: &KeyedLists) -> Result<()> {
        for (profile, list) in stored.iter() {
            let profile = ProfileId(profile);
            let (&summary, members) = list.split_first_chunk().ok_or_else(|| tx.damaged())?;
            self.insert_profile(profile, ProfileSummary::from_words(summary));
            for &[record, version, cluster_id] in members.as_chunks().0 {
                let (record, cluster_id) = (RecordId(record), ClusterId(cluster_id));
                if record >= tx.state.next_record || cluster_id > tx.state.last_cluster_id {
                    return Err(tx.damaged());
                }
                let now = Placement { version: VersionId(version), profile, cluster_id };
                self.records.insert(record, Whereabouts { before: now, now });
                self.profiles[profile].members.push(record);
            }
            self.update_cluster_of(profile);
        }
        Ok(())
    }

    /// Adds the edges of some profiles, but for those that have come in through their other ends.
    fn insert_edges<'a>(&mut self, lists: impl Iterator<Item = (ProfileId, &'a [u32])>) {
        for (profile, list) in lists {
            let unloaded = self.profiles.get_mut(profile).filter(|it| !it.are_edges_loaded);
            let Some(unloaded) = unloaded else { continue };
            unloaded.are_edges_loaded = true;
            for &[other, weight] in list.as_chunks().0 {
                let other = ProfileId(other);
                if !self.profiles.get(other).is_some_and(|other| other.are_edges_loaded) {
                    self.stored_edges.push(Edge::between(profile, other, f32::from_bits(weight)));
                }
            }
        }
    }
}
