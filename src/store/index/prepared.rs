//! Reads a few of a store's records or profiles, and cleans them so that they can be compared.
//!
//! They are sorted as a run over all the records would sort them, and scored with the store's
//! frequencies. So a pair gets the same weight as it would in such a run.

use foldhash::HashMap;

use super::{Index, vectors};
use crate::Result;
use crate::base::ids::{Id, Pair, ProfileId, ordered};
use crate::config::same_column;
use crate::io::table::Source;
use crate::prepare::field::Profiles;
use crate::resolve::cluster::Rules;
use crate::resolve::labels::Constraints;
use crate::score::matcher::{Grouping, Matcher};
use crate::score::model::{Edge, Scorer};
use crate::store::given::state::VersionId;
use crate::store::transaction::Transaction;

/// Some of a store's records or profiles, each prepared as a profile. `K` is the type of their ids
/// in the store: `RecordId` or `ProfileId`. Within this set they are numbered again from zero, and
/// those numbers are called local ids.
pub(crate) struct PreparedProfiles<K> {
    pub matcher: Matcher,
    pub profiles: Profiles,
    /// The store's id for each prepared profile, indexed by its local id.
    pub in_store: Vec<K>,
    local_ids: HashMap<K, ProfileId>,
}

impl<K: Id> PreparedProfiles<K> {
    /// Prepares a profile from each `wanted` version of a record, to be known by the id beside it.
    pub fn of_versions(tx: &mut Transaction, mut wanted: Vec<(VersionId, K)>) -> Result<Self> {
        wanted.sort_unstable();
        wanted.dedup();
        let matcher = tx.matcher()?;
        // Only the rule of distinct sources needs to know where a record is from.
        let has_distinct = !matcher.config().rules.distinct.is_empty();
        let sources = has_distinct.then(|| sort_by_source(tx, &mut wanted)).transpose()?;
        let (versions, keys): (Vec<VersionId>, Vec<K>) = wanted.into_iter().unzip();

        let columns = matcher.plan().columns();
        // A stored column is also needed if its name starts a wanted name. That is how a list of
        // structs is read: the column `contacts` supplies `contacts_email`.
        let is_read = |name: &str| {
            columns.iter().any(|read| {
                read.get(..name.len()).is_some_and(|start| same_column(start, name))
                    || same_column(read, name)
            })
        };
        let mut table = tx.table(&versions, is_read)?;
        sources.into_iter().for_each(|sources| table.sources = sources);
        let mut profiles = matcher.prepare(&table, Grouping::EachRecord)?;
        vectors::embed(tx, matcher.config(), &mut profiles)?;

        let in_store: Vec<K> = profiles.records.items().iter().map(|&row| keys[row]).collect();
        let local_ids = in_store.iter().copied().zip(profiles.ids()).collect();
        Ok(Self { matcher, profiles, in_store, local_ids })
    }

    /// Returns the local id for one of the store's ids, or `None` if that is not among these.
    pub fn local_id(&self, key: K) -> Option<ProfileId> {
        self.local_ids.get(&key).copied()
    }

    /// Returns the local ids for two of the store's ids, the lower first, if both are among these.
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

/// Sorts versions by their sources, in the store's order, and returns the rows that each then has.
fn sort_by_source<K>(tx: &mut Transaction, wanted: &mut [(VersionId, K)]) -> Result<Vec<Source>> {
    let source_of = tx.sources_of(&Vec::from_iter(wanted.iter().map(|(version, _)| *version)))?;
    let sources = &tx.state.id_columns;
    let position = |(version, _): &(VersionId, K)| sources.get_index_of(source_of.get(version)?);
    wanted.sort_by_cached_key(position);
    let start = |source: usize| wanted.partition_point(|row| position(row) < Some(source));
    let source = |(at, name): (usize, &String)| Source {
        name: name.clone(),
        rows: start(at)..start(at + 1),
    };
    Ok(sources.keys().enumerate().map(source).collect())
}

impl PreparedProfiles<ProfileId> {
    /// Prepares some of the store's profiles, by reading the first record of each.
    pub fn of_profiles(
        tx: &mut Transaction,
        index: &Index,
        profiles: impl Iterator<Item = ProfileId>,
    ) -> Result<Self> {
        let version =
            |profile: ProfileId| (index.placement(index.members(profile)[0]).version, profile);
        Self::of_versions(tx, profiles.map(version).collect())
    }

    /// Converts an edge from the store's ids to local ids, if both its ends are among these.
    pub fn local_edge(&self, edge: &Edge) -> Option<Edge> {
        edge.renumbered(|profile| self.local_id(profile))
    }

    /// Converts an edge from local ids to the store's ids.
    pub fn stored_edge(&self, edge: &Edge) -> Edge {
        Edge::between(self.in_store[edge.left], self.in_store[edge.right], edge.weight)
    }
}
