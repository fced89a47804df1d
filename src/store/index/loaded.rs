//! Takes some of a store's records or profiles, and gives them prepared to be compared.
//!
//! They are in the order that a whole run would have them in, and are judged by the store's
//! frequencies, so a pair scores as it would there.

use foldhash::HashMap;

use super::{Index, vectors};
use crate::Result;
use crate::base::ids::{Id, Pair, ProfileId, RecordId, ordered};
use crate::base::packed::Lists;
use crate::config::same_column;
use crate::prepare::field::Profiles;
use crate::resolve::cluster::Rules;
use crate::resolve::labels::Constraints;
use crate::score::matcher::{Grouping, Matcher};
use crate::score::model::{Edge, Scorer};
use crate::store::given::state::VersionId;
use crate::store::transaction::Transaction;

/// A profile for each of the things that were asked for, which the store knows by a `K`. Among
/// themselves they have local ids.
pub(crate) struct LoadedProfiles<K> {
    pub matcher: Matcher,
    pub profiles: Profiles,
    /// By local id.
    pub in_store: Vec<K>,
    local_ids: HashMap<K, ProfileId>,
}

impl<K: Id> LoadedProfiles<K> {
    pub fn of_versions(tx: &mut Transaction, mut wanted: Vec<(VersionId, K)>) -> Result<Self> {
        wanted.sort_unstable();
        wanted.dedup();
        let (versions, keys): (Vec<VersionId>, Vec<K>) = wanted.into_iter().unzip();

        let matcher = tx.matcher()?;
        let columns = matcher.plan().columns();
        // A list of structs is read by its members, whose names start with its own.
        let is_read = |name: &str| {
            columns.iter().any(|read| {
                read.get(..name.len()).is_some_and(|start| same_column(start, name))
                    || same_column(read, name)
            })
        };
        let mut profiles = matcher.prepare(&tx.table(&versions, is_read)?, Grouping::EachRecord)?;
        vectors::embed(tx, matcher.config(), &mut profiles)?;

        let in_store: Vec<K> = profiles.records.items().iter().map(|&row| keys[row]).collect();
        let local_ids = in_store.iter().copied().zip(profiles.ids()).collect();
        Ok(Self { matcher, profiles, in_store, local_ids })
    }

    /// None for what was not asked for.
    pub fn local_id(&self, key: K) -> Option<ProfileId> {
        self.local_ids.get(&key).copied()
    }

    /// The lower first.
    pub fn local_pair(&self, (a, b): (K, K)) -> Option<Pair> {
        Some(ordered(self.local_id(a)?, self.local_id(b)?))
    }

    pub fn scorer(&self) -> Result<Scorer<'_>> {
        self.matcher.scorer(&self.profiles)
    }

    pub fn rules(&self, constraints: Constraints) -> Rules {
        Rules::new(self.matcher.config(), &self.profiles, constraints, false)
    }
}

impl LoadedProfiles<ProfileId> {
    /// Reads each of the store's `profiles` from its first record.
    pub fn of_profiles(
        tx: &mut Transaction,
        index: &Index,
        members: &Lists<RecordId>,
        profiles: impl Iterator<Item = ProfileId>,
    ) -> Result<Self> {
        let version = |profile: ProfileId| (index.placements[members[profile][0]].version, profile);
        Self::of_versions(tx, profiles.map(version).collect())
    }

    pub fn local_edge(&self, edge: &Edge) -> Option<Edge> {
        edge.renumbered(|profile| self.local_id(profile))
    }

    pub fn stored_edge(&self, edge: &Edge) -> Edge {
        Edge::between(self.in_store[edge.left], self.in_store[edge.right], edge.weight)
    }
}
