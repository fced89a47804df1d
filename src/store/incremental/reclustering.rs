//! Clusters again what a run has touched.
//!
//! A connected component is grown anew from its profiles, just as in a whole run. The exception saves
//! most of the reading: where all that has happened is that records clearly belong to one cluster each,
//! they are simply added to it.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::links::Links;
use crate::Result;
use crate::block::Population;
use crate::cluster::{self, UnionFind};
use crate::config::{Config, Linkage};
use crate::labels::{Constraints, Label, Resolution};
use crate::model::{Edge, weight};
use crate::packed::Lists;
use crate::store::index::loaded::LoadedProfiles;
use crate::store::index::{Index, NO_PROFILE};
use crate::store::transaction::Transaction;

/// Under average linkage, one more member can tip the balance between two clusters. So nothing is
/// simply added unless a run touches more profiles than this.
const AFFORDABLE: usize = 20_000;

pub(crate) struct Reclustering<'a> {
    pub index: &'a Index,
    /// Each profile's records.
    pub members: &'a Lists<u32>,
    pub links: &'a Links,
    pub decisions: &'a [Label],
    /// The records of decisions that were made or withdrawn since the last run.
    pub disputed: &'a [u32],
    pub first_new: u32,
}

impl Reclustering<'_> {
    /// The records of each entity that may have changed, in order. A cluster that gives any record gives all.
    pub fn entities(&self, tx: &mut Transaction) -> Result<Vec<Vec<u32>>> {
        let (index, config) = (self.index, tx.trained()?.config().clone());
        let least = config.cluster.bands().map(|band| weight(band.merge) as f32).fold(f32::MAX, f32::min);
        let is_live = |profile: u32| !self.members[profile].is_empty();
        let last_id = tx.state.last_cluster_id;
        let by_cluster = || {
            Lists::grouped(
                last_id as usize + 1,
                index.placed().map(|(record, placement)| (placement.cluster_id, record)),
            )
        };
        let (component, clusters) = rayon::join(|| self.components(last_id, least), by_cluster);

        let (mut is_unsettled, mut joining) = (vec![false; component.len()], Vec::new());
        self.changed_records(&config, &clusters, |record, cluster| match cluster {
            Some(cluster) => joining.push((cluster, record)),
            None => {
                let profiles = [index.placement_before(record), index.placements[record as usize]]
                    .into_iter()
                    .filter(|placement| placement.is_placed());
                profiles.for_each(|placement| {
                    is_unsettled[component[placement.profile as usize] as usize] = true
                });
            }
        });
        let mut is_touched = is_unsettled.clone();
        joining.iter().for_each(|&(_, record)| {
            is_touched[component[index.placements[record as usize].profile as usize] as usize] = true
        });
        let touched = component.iter().filter(|&&own| is_touched[own as usize]).count();
        if config.cluster.method == Linkage::Average && touched <= AFFORDABLE {
            is_unsettled = is_touched;
        }
        let is_unsettled = |profile: u32| is_unsettled[component[profile as usize] as usize];
        joining.retain(|&(_, record)| !is_unsettled(index.placements[record as usize].profile));
        joining.sort_unstable();
        let extended = |joining: &[(u32, u32)]| {
            clusters[joining[0].0].iter().copied().chain(joining.iter().map(|&(_, record)| record)).collect()
        };
        let mut entities: Vec<Vec<u32>> = joining.chunk_by(|a, b| a.0 == b.0).map(extended).collect();

        let unsettled =
            (0..index.summaries.len() as u32).filter(|&profile| is_unsettled(profile) && is_live(profile));
        let loaded = LoadedProfiles::of_profiles(tx, index, self.members, unsettled)?;
        let placed = |edge: &Edge| {
            loaded.places((edge.left, edge.right)).map(|(left, right)| Edge { left, right, ..*edge })
        };
        let edges = index
            .edges
            .par_iter()
            .filter(|edge| is_unsettled(edge.left) && edge.weight >= least)
            .filter_map(placed)
            .collect();
        entities.extend(self.grow(tx, &loaded, edges)?);
        Ok(entities)
    }

    /// For each profile, the lowest that strong edges, decisions or an earlier cluster connect it with.
    fn components(&self, last_id: u32, least: f32) -> Vec<u32> {
        let index = self.index;
        let (mut sets, mut firsts) =
            (UnionFind::new(index.summaries.len()), vec![NO_PROFILE; last_id as usize + 1]);
        for placement in index.before.iter().filter(|placement| placement.is_placed()) {
            let first = &mut firsts[placement.cluster_id as usize];
            *first = if *first == NO_PROFILE { placement.profile } else { *first };
            sets.join(*first, placement.profile);
        }
        // Nearly all edges lie inside a cluster, and are passed over on all threads.
        let labels = sets.label_all();
        let is_bridge =
            |edge: &&Edge| labels[edge.left as usize] != labels[edge.right as usize] && edge.weight >= least;
        let bridges: Vec<&Edge> = index.edges.par_iter().filter(is_bridge).collect();
        bridges.into_iter().chain(&self.links.strong).for_each(|edge| sets.join(edge.left, edge.right));
        let profile = |record: u32| index.placements[record as usize].profile;
        self.decisions
            .iter()
            .for_each(|decision| sets.join(profile(decision.rows.0), profile(decision.rows.1)));
        sets.label_all()
    }

    /// Tells of each record that has come, gone, moved or been decided on, with any cluster that it
    /// can simply join.
    fn changed_records(
        &self,
        config: &Config,
        clusters: &Lists<u32>,
        mut tell: impl FnMut(u32, Option<u32>),
    ) {
        let Self { index, members, links, .. } = self;
        let decided: HashSet<u32> =
            self.decisions.iter().flat_map(|decision| [decision.rows.0, decision.rows.1]).collect();
        let clear_cluster_of = |profile: u32| match profile < self.first_new {
            // A copy goes where its profile is, unless that has never been found to be one thing.
            true => Some(index.placement_before(members[profile][0]).cluster_id)
                .filter(|&id| id > 0 && clusters[id].len() > 1),
            false => links.clear_clusters.get(&profile).copied(),
        };
        let among_new = links.strong.iter().filter(|edge| {
            edge.left >= self.first_new && clear_cluster_of(edge.left) != clear_cluster_of(edge.right)
        });
        let torn: HashSet<u32> = among_new.flat_map(|edge| [edge.left, edge.right]).collect();
        let mut identities = HashMap::<u32, HashSet<u32>>::default();
        let identity = |record: u32| {
            Some(index.summaries[index.placements[record as usize].profile as usize].identity)
                .filter(|&own| own != 0)
        };
        let mut brings_no_rival_identifier = |record: u32, cluster: u32| {
            let Some(own) = identity(record) else { return true };
            let known = identities
                .entry(cluster)
                .or_insert_with(|| clusters[cluster].iter().filter_map(|&member| identity(member)).collect());
            known.contains(&own) || known.is_empty() && known.insert(own)
        };

        for (placement, record) in index
            .placements
            .iter()
            .zip(0..)
            .filter(|&(placement, record)| placement.profile != index.placement_before(record).profile)
        {
            let is_plain = !index.placement_before(record).is_placed()
                && !decided.contains(&record)
                && !torn.contains(&placement.profile);
            let cluster = (is_plain && config.cluster.types.is_empty())
                .then(|| clear_cluster_of(placement.profile))
                .flatten();
            tell(record, cluster.filter(|&cluster| brings_no_rival_identifier(record, cluster)));
        }
        self.disputed.iter().for_each(|&record| tell(record, None));
    }

    fn grow(&self, tx: &Transaction, loaded: &LoadedProfiles, mut edges: Vec<Edge>) -> Result<Vec<Vec<u32>>> {
        let model = &tx.trained()?.scores.model;
        let (config, population) = (model.config(), Population::Within(loaded.numbers.len()));
        edges.sort_unstable_by_key(|edge| (edge.left, edge.right));
        cluster::add_keyed(&mut edges, config, &loaded.profiles, &population);
        let Constraints { together, apart } =
            Resolution::of(self.decisions, |record| self.index.placements[record as usize].profile)
                .constraints;
        let placed = |pairs: Vec<_>| pairs.into_iter().filter_map(|pair| loaded.places(pair)).collect();
        let rules = loaded.rules(config, Constraints { together: placed(together), apart: placed(apart) });
        let scorer = loaded.scorer(model)?;
        let joins = cluster::joins(&edges, &scorer, &population, &rules);

        let labels =
            UnionFind::labels(loaded.numbers.len(), joins.iter().map(|join| (join.left, join.right)));
        let (mut entities, mut memos) = (Vec::new(), scorer.comparers.memos());
        for places in Lists::grouped(labels.len(), labels.into_iter().zip(0..))
            .iter()
            .filter(|places| !places.is_empty())
        {
            let mut records: Vec<u32> = places
                .iter()
                .flat_map(|&place| &self.members[loaded.numbers[place as usize]])
                .copied()
                .collect();
            records.sort_unstable();
            if places.len() == 1
                && records.len() > 1
                && rules.link_among_copies(places[0], &scorer, &mut memos).is_none()
            {
                entities.extend(records.into_iter().map(|record| vec![record]));
            } else {
                entities.push(records);
            }
        }
        Ok(entities)
    }
}
