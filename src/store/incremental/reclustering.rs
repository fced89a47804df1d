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
use crate::store::index::loaded::LoadedProfiles;
use crate::store::ingest::changes::Tracked;
use crate::store::transaction::Transaction;

/// What a sync has changed, from which the affected entities are worked out.
pub(crate) struct Reclustering<'a> {
    pub index: &'a Index,
    /// The records that have each profile.
    pub members: &'a Lists<RecordId>,
    pub links: &'a Links,
    pub tracked: &'a Tracked,
    pub decisions: &'a [Label],
    /// The records of decisions that were made or withdrawn since the last run.
    pub redecided: &'a [RecordId],
    /// Profiles with this id or a higher one are new in this sync.
    pub first_new: ProfileId,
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
        let index = self.index;
        let config = tx.trained()?.config().clone();
        let least_weight =
            config.cluster.bands().map(|band| weight(band.merge) as f32).fold(f32::MAX, f32::min);
        let is_live = |profile: ProfileId| !self.members[profile].is_empty();
        let last_id = tx.state.last_cluster_id;
        let by_cluster = || {
            Lists::grouped(
                last_id.index() + 1,
                index.placed().map(|(record, placement)| (placement.cluster_id, record)),
            )
        };
        let (component, clusters) =
            rayon::join(|| self.components(last_id, least_weight), by_cluster);

        // A component is unsettled if it must be clustered again. `joining` lists the records that
        // can simply be added to a cluster.
        let mut is_unsettled = vec![false; component.len()];
        let mut joining = Vec::new();
        self.changed_records(&config, &clusters, |record, cluster| match cluster {
            Some(cluster) => joining.push((cluster, record)),
            None => {
                let profiles = [index.placement_before(record), index.placements[record]]
                    .into_iter()
                    .filter(|placement| placement.is_placed());
                profiles.for_each(|placement| is_unsettled[component[placement.profile]] = true);
            }
        });
        let mut is_touched = is_unsettled.clone();
        joining
            .iter()
            .for_each(|&(_, record)| is_touched[component[index.profile_of(record)]] = true);
        let touched = component.iter().filter(|&&label| is_touched[label]).count();
        if config.cluster.method == Linkage::Average && touched <= config.scale.most_reclustered {
            is_unsettled = is_touched;
        }
        let is_unsettled = |profile: ProfileId| is_unsettled[component[profile]];
        joining.retain(|&(_, record)| !is_unsettled(index.profile_of(record)));
        joining.sort_unstable();
        let extended = |joining: &[(ClusterId, RecordId)]| {
            clusters[joining[0].0]
                .iter()
                .copied()
                .chain(joining.iter().map(|&(_, record)| record))
                .collect()
        };
        let mut entities: Vec<Vec<RecordId>> =
            joining.chunk_by(|a, b| a.0 == b.0).map(extended).collect();

        let unsettled = ProfileId::all(index.summaries.len())
            .filter(|&profile| is_unsettled(profile) && is_live(profile));
        let loaded = LoadedProfiles::of_profiles(tx, index, self.members, unsettled)?;

        let edges = index
            .edges
            .par_iter()
            .filter(|edge| is_unsettled(edge.left) && edge.weight >= least_weight)
            .filter_map(|edge| loaded.local_edge(edge))
            .collect();
        let name = |local: ProfileId| {
            let record = self.members[loaded.in_store[local]][0];
            self.tracked
                .name_of_new(record, &tx.state)
                .map_or_else(|| Ok(tx.names(&[record])?.remove(0)), Ok)
        };
        entities.extend(self.grow(&loaded, edges, name, warnings)?);
        Ok(entities)
    }

    /// Labels each profile with the lowest profile in its connected component. Profiles are
    /// connected by edges of at least `least_weight`, by ties, by decisions, and by having been
    /// in one cluster.
    fn components(&self, last_id: ClusterId, least_weight: f32) -> Vec<ProfileId> {
        let index = self.index;
        let mut sets = UnionFind::new(index.summaries.len());
        let mut firsts = vec![ProfileId::NONE; last_id.index() + 1];
        for placement in index.before.iter().filter(|placement| placement.is_placed()) {
            let first = &mut firsts[placement.cluster_id];
            *first = if *first == ProfileId::NONE { placement.profile } else { *first };
            sets.join(*first, placement.profile);
        }
        // Nearly all edges lie inside an existing cluster and connect nothing new. They are
        // filtered out in parallel, which leaves few for the serial joins.
        let labels = sets.label_all();
        let is_bridge =
            |edge: &&Edge| labels[edge.left] != labels[edge.right] && edge.weight >= least_weight;
        let bridges: Vec<&Edge> = index.edges.par_iter().filter(is_bridge).collect();
        bridges
            .into_iter()
            .chain(&self.links.strong)
            .for_each(|edge| sets.join(edge.left, edge.right));
        let mut first_with = HashMap::default();
        for (profile, summary) in
            ProfileId::each(&index.summaries).filter(|(_, summary)| summary.tie != 0)
        {
            sets.join(*first_with.entry(summary.tie).or_insert(profile), profile);
        }
        let profile = |record: RecordId| index.profile_of(record);
        self.decisions
            .iter()
            .for_each(|decision| sets.join(profile(decision.rows.0), profile(decision.rows.1)));
        sets.label_all()
    }

    /// Calls `tell` for each record that has arrived, gone, changed profile or been decided on. The
    /// second argument is the cluster that the record can simply be added to, or `None` if the
    /// record's component must be clustered again.
    fn changed_records(
        &self,
        config: &Config,
        clusters: &Lists<RecordId>,
        mut tell: impl FnMut(RecordId, Option<ClusterId>),
    ) {
        let Self { index, members, links, .. } = self;
        let decided: HashSet<RecordId> =
            self.decisions.iter().flat_map(|decision| [decision.rows.0, decision.rows.1]).collect();
        let clear_cluster_of = |profile: ProfileId| match profile < self.first_new {
            // A record equal to stored records joins their cluster. A cluster of one is no guide,
            // because two equal records may say too little to be a match.
            true => Some(index.placement_before(members[profile][0]).cluster_id)
                .filter(|&id| id.is_assigned() && clusters[id].len() > 1),
            // An entry competes with the other entries, and a tie may unite clusters that no
            // edge leads to.
            false if index.summaries[profile].is_entry || index.summaries[profile].tie != 0 => None,
            false => links.clear_clusters.get(&profile).copied(),
        };
        // Two new profiles that match each other, but point to different clusters, may unite those
        // clusters. Neither can simply be added.
        let among_new = links.strong.iter().filter(|edge| {
            edge.left >= self.first_new
                && clear_cluster_of(edge.left) != clear_cluster_of(edge.right)
        });
        let disagreeing: HashSet<ProfileId> =
            among_new.flat_map(|edge| [edge.left, edge.right]).collect();
        let mut identities = HashMap::<ClusterId, HashSet<u32>>::default();
        let identity = |record: RecordId| {
            Some(index.summaries[index.profile_of(record)].identity)
                .filter(|&identity| identity != 0)
        };
        // Only digests of identifiers and marks are at hand here. So a record's count as safe
        // only if the cluster has exactly the same set, or has none at all.
        let mut brings_no_rival_identifier = |record: RecordId, cluster: ClusterId| {
            let Some(brought) = identity(record) else { return true };
            let known = identities.entry(cluster).or_insert_with(|| {
                clusters[cluster].iter().filter_map(|&member| identity(member)).collect()
            });
            known.contains(&brought) || known.is_empty() && known.insert(brought)
        };

        for (record, placement) in
            RecordId::each(&index.placements).filter(|&(record, placement)| {
                placement.profile != index.placement_before(record).profile
            })
        {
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
        loaded: &LoadedProfiles<ProfileId>,
        mut edges: Vec<Edge>,
        name: impl FnMut(ProfileId) -> Result<RecordName>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Vec<RecordId>>> {
        let config = loaded.matcher.config();
        let population = Population::Within(loaded.profiles.len());
        edges.sort_unstable_by_key(Edge::ends);
        cluster::add_keyed(&mut edges, config, &loaded.profiles, &population);
        let mut constraints =
            Resolution::of(self.decisions, |record| self.index.placements[record].profile)
                .constraints;
        constraints.renumber(|profile| loaded.local_id(profile));
        let rules = loaded.rules(constraints);
        let scorer = loaded.scorer()?;
        let joins = cluster::joins(&edges, &scorer, &population, &rules);
        warnings.extend(rules.conflicts(&edges, &joins, loaded.profiles.len(), name)?);

        let labels = UnionFind::labels(loaded.profiles.len(), joins.iter().map(Edge::ends));
        let mut entities = Vec::new();
        let mut memos = scorer.comparers.memos();
        for profiles in Lists::grouped(labels.len(), labels.into_iter().zip(loaded.profiles.ids()))
            .iter()
            .filter(|profiles| !profiles.is_empty())
        {
            let mut records: Vec<RecordId> = profiles
                .iter()
                .flat_map(|&local| &self.members[loaded.in_store[local]])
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
