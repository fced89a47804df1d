//! Updates the clusters that a sync has touched.
//!
//! Normally each touched connected component is read from the store and clustered again, just as in
//! a whole run. There is a shortcut that saves most of that reading: if the only change to a
//! component is new records that each clearly belong to one cluster, they are simply added to it.
//!
//! Under average linkage the shortcut is not exact, since one more member can tip the balance
//! between two clusters. So that method takes it only when a sync touches more profiles than
//! `scale.most_reclustered`.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::components::Components;
use super::links::Links;
use crate::Result;
use crate::base::ids::{ClusterId, ProfileId, RecordId};
use crate::base::packed::Lists;
use crate::config::{Config, Linkage};
use crate::io::table::RecordName;
use crate::resolve::cluster::{self, UnionFind};
use crate::resolve::labels::{Label, Resolution};
use crate::score::block::Population;
use crate::score::model::{Edge, weight};
use crate::store::index::Index;
use crate::store::index::prepared::PreparedProfiles;
use crate::store::ingest::changes::Tracked;
use crate::store::transaction::Transaction;

/// Returns the lowest weight at which an edge may join two clusters.
pub(super) fn least_to_join(config: &Config) -> f32 {
    config.cluster.bands().map(|band| weight(band.merge) as f32).fold(f32::MAX, f32::min)
}

/// What a sync has changed, from which the affected entities are worked out.
pub(crate) struct Reclustering<'a> {
    pub index: &'a Index,
    pub components: &'a Components,
    pub links: &'a Links,
    pub tracked: &'a Tracked,
    pub decisions: &'a [Label],
    /// The records that have arrived, gone or changed profile, in order.
    pub changed: &'a [RecordId],
    /// The records of decisions that were made or withdrawn since the last run.
    pub redecided: &'a [RecordId],
}

impl Reclustering<'_> {
    /// Returns the records of each entity that may have changed. If any record of an earlier
    /// cluster is in the result, all the remaining records of that cluster are. Warnings of
    /// conflicts with rules are added to `warnings`.
    pub fn entities(
        &self,
        tx: &mut Transaction,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Vec<RecordId>>> {
        let Self { index, components: component, .. } = *self;
        let config = tx.trained()?.config().clone();

        // A component is unsettled if it must be clustered again. `joining` lists the records that
        // can simply be added to a cluster.
        let mut is_unsettled = vec![false; component.len()];
        let mut joining = Vec::new();
        self.changed_records(&config, |record, cluster| match cluster {
            Some(cluster) => joining.push((cluster, record)),
            None => [index.placement_before(record), index.placement(record)]
                .into_iter()
                .filter(|placement| placement.is_placed())
                .for_each(|placement| is_unsettled[component[placement.profile] as usize] = true),
        });
        if config.cluster.method == Linkage::Average
            && component.len() <= config.scale.most_reclustered
        {
            is_unsettled.fill(true);
        }
        let is_unsettled = |profile: ProfileId| {
            component.get(profile).is_some_and(|&number| is_unsettled[number as usize])
        };
        joining.retain(|&(_, record)| !is_unsettled(index.profile_of(record)));
        joining.sort_unstable();
        let extended = |joining: &[(ClusterId, RecordId)]| {
            let joined = joining.iter().map(|&(_, record)| record);
            index.earlier_members(joining[0].0).chain(joined).collect()
        };
        let mut entities: Vec<Vec<RecordId>> =
            joining.chunk_by(|a, b| a.0 == b.0).map(extended).collect();

        let unsettled = component.iter().map(|(profile, _)| profile);
        let unsettled = unsettled.filter(|&it| is_unsettled(it) && !index.members(it).is_empty());
        let prepared = PreparedProfiles::of_profiles(tx, index, unsettled)?;

        let least_weight = least_to_join(&config);
        let edges = index
            .edges()
            .filter(|edge| is_unsettled(edge.left) && edge.weight >= least_weight)
            .filter_map(|edge| prepared.local_edge(edge))
            .collect();
        let name = |local: ProfileId| {
            let record = index.members(prepared.in_store[local])[0];
            self.tracked
                .name_of_new(record, &tx.state)
                .map_or_else(|| Ok(tx.names(&[record])?.remove(0)), Ok)
        };
        entities.extend(self.grow(&prepared, edges, name, warnings)?);
        Ok(entities)
    }

    /// Calls `tell` for each record that has arrived, gone, changed profile or been decided on. The
    /// second argument is the cluster that the record can simply be added to, or `None` if the
    /// record's component must be clustered again.
    fn changed_records(&self, config: &Config, mut tell: impl FnMut(RecordId, Option<ClusterId>)) {
        let Self { index, links, .. } = self;
        let decided: HashSet<RecordId> =
            self.decisions.iter().flat_map(|decision| [decision.rows.0, decision.rows.1]).collect();
        let clear_cluster_of = |profile: ProfileId| match profile < index.first_new {
            // A record equal to stored records joins their cluster. A cluster of one is no guide,
            // because two equal records may say too little to be a match.
            true => Some(index.placement_before(index.members(profile)[0]).cluster_id)
                .filter(|&id| id.is_assigned() && index.earlier_members(id).nth(1).is_some()),
            // An entry competes with the other entries, and a tie may unite clusters that no
            // edge leads to.
            false if index.summary(profile).is_entry || index.summary(profile).tie != 0 => None,
            false => links.clear_clusters.get(&profile).copied(),
        };
        // Two new profiles that match each other, but point to different clusters, may unite those
        // clusters. Neither can simply be added.
        let among_new = links.strong.iter().filter(|edge| {
            edge.left >= index.first_new
                && clear_cluster_of(edge.left) != clear_cluster_of(edge.right)
        });
        let disagreeing: HashSet<ProfileId> =
            among_new.flat_map(|edge| [edge.left, edge.right]).collect();
        let mut identities = HashMap::<ClusterId, HashSet<u32>>::default();
        let identity = |record: RecordId| {
            Some(index.summary(index.profile_of(record)).identity).filter(|&identity| identity != 0)
        };
        // Only digests of identifiers and marks are at hand here. So a record's count as safe
        // only if the cluster has exactly the same set, or has none at all.
        let mut brings_no_rival_identifier = |record: RecordId, cluster: ClusterId| {
            let Some(brought) = identity(record) else { return true };
            let known = identities
                .entry(cluster)
                .or_insert_with(|| index.earlier_members(cluster).filter_map(identity).collect());
            known.contains(&brought) || known.is_empty() && known.insert(brought)
        };

        for &record in self.changed {
            let placement = index.placement(record);
            let is_plain = !index.placement_before(record).is_placed()
                && !decided.contains(&record)
                && !disagreeing.contains(&placement.profile);
            let cluster = (is_plain && config.cluster.types.is_empty())
                .then(|| clear_cluster_of(placement.profile))
                .flatten();
            tell(record, cluster.filter(|&cluster| brings_no_rival_identifier(record, cluster)));
        }
        self.redecided.iter().for_each(|&record| tell(record, None));
    }

    /// Clusters the loaded profiles as a whole run would, and returns the records of each entity.
    fn grow(
        &self,
        prepared: &PreparedProfiles<ProfileId>,
        mut edges: Vec<Edge>,
        name: impl FnMut(ProfileId) -> Result<RecordName>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Vec<RecordId>>> {
        let config = prepared.matcher.config();
        let population = Population::Within(prepared.profiles.len());
        edges.sort_unstable_by_key(Edge::ends);
        cluster::add_keyed(&mut edges, config, &prepared.profiles, &population);
        let mut constraints =
            Resolution::of(self.decisions, |record| self.index.profile_of(record)).constraints;
        constraints.renumber(|profile| prepared.local_id(profile));
        let rules = prepared.rules(constraints);
        let scorer = prepared.scorer()?;
        let joins = cluster::joins(&edges, &scorer, &population, &rules);
        warnings.extend(rules.conflicts(&edges, &joins, prepared.profiles.len(), name)?);

        let labels = UnionFind::labels(prepared.profiles.len(), joins.iter().map(Edge::ends));
        let mut entities = Vec::new();
        let mut memos = scorer.comparers.memos();
        for profiles in
            Lists::grouped(labels.len(), labels.into_iter().zip(prepared.profiles.ids()))
                .iter()
                .filter(|profiles| !profiles.is_empty())
        {
            let mut records: Vec<RecordId> = profiles
                .iter()
                .flat_map(|&local| self.index.members(prepared.in_store[local]))
                .copied()
                .collect();
            records.sort_unstable();
            if profiles.len() == 1
                && records.len() > 1
                && rules.link_among_copies(profiles[0], &scorer, &mut memos).is_none()
            {
                entities.extend(records.into_iter().map(|record| vec![record]));
            } else {
                entities.push(records);
            }
        }
        Ok(entities)
    }
}
