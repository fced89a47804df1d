//! Loads the connected components that a sync has touched, and nothing further.
//!
//! Profiles are connected by strong edges, by ties, by decisions, and by having been in one
//! cluster. Nothing that happens in one component can change another, so the rest of the store
//! stays unread.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::links::Links;
use crate::Result;
use crate::base::ids::{ClusterId, ProfileId, RecordId};
use crate::base::packed::IdMap;
use crate::resolve::cluster::UnionFind;
use crate::resolve::labels::Label;
use crate::score::model::Edge;
use crate::store::index::Index;
use crate::store::transaction::Transaction;

/// The profiles of the touched components, each with a number that is shared by its component.
pub(crate) type Components = IdMap<ProfileId, u32>;

/// What connects profiles, besides what the index holds.
pub(crate) struct Connections<'a> {
    pub links: &'a Links,
    pub decisions: &'a [Label],
    /// An edge connects its ends if it has at least this weight.
    pub least_weight: f32,
}

impl Connections<'_> {
    /// Loads the components that some `touched` records are or were in, with all their clusters and
    /// edges.
    pub fn load(
        &self,
        tx: &mut Transaction,
        index: &mut Index,
        touched: &[RecordId],
    ) -> Result<Components> {
        let mut decided_with = HashMap::<ProfileId, Vec<ProfileId>>::default();
        for (a, b) in self.decided(index) {
            decided_with.entry(a).or_default().push(b);
            decided_with.entry(b).or_default().push(a);
        }
        let placements =
            touched.iter().flat_map(|&it| [index.placement_before(it), index.placement(it)]);
        let placements = Vec::from_iter(placements.filter(|placement| placement.is_placed()));
        let mut found = index.load_clusters(tx, placements.iter().map(|it| it.cluster_id))?;
        found.extend(placements.iter().map(|placement| placement.profile));
        let new_edges = index.new_edges.iter().filter(|edge| self.connects(edge));
        found.extend(new_edges.chain(&self.links.strong).flat_map(|edge| [edge.left, edge.right]));

        let mut reached = Components::below(index.first_new.index() + touched.len());
        let mut ties = HashSet::default();
        while !found.is_empty() {
            let known = reached.len();
            found.drain(..).for_each(|profile| reached.insert(profile, reached.len() as u32));
            let frontier = Vec::from_iter(reached.iter().skip(known).map(|(profile, _)| profile));
            index.load_profiles(tx, frontier.iter().copied())?;

            let members = frontier.iter().flat_map(|&profile| index.members(profile));
            let ids = Vec::from_iter(members.map(|&it| index.placement_before(it).cluster_id));
            found.extend(index.load_clusters(tx, ids)?);
            let keys = frontier.iter().filter_map(|&profile| index.summary(profile).tie_key());
            let keys = Vec::from_iter(keys.filter(|&key| ties.insert(key)));
            found.extend(index.load_by_summary(tx, keys.into_iter())?);
            found.extend(frontier.iter().filter_map(|it| decided_with.get(it)).flatten());
            let edges = index.load_edges(tx, &frontier)?.iter().filter(|edge| self.connects(edge));
            let ends = edges.flat_map(|edge| [edge.left, edge.right]);
            found.extend(ends.filter(|&end| reached.get(end).is_none()));
        }
        Ok(self.label(index, reached))
    }

    fn connects(&self, edge: &Edge) -> bool {
        edge.weight >= self.least_weight
    }

    fn decided(&self, index: &Index) -> impl Iterator<Item = (ProfileId, ProfileId)> {
        self.decisions.iter().map(|it| (index.profile_of(it.rows.0), index.profile_of(it.rows.1)))
    }

    /// Gives the profiles of each component one number. Each comes with a number of its own.
    fn label(&self, index: &Index, mut profiles: Components) -> Components {
        let mut sets = UnionFind::<u32>::new(profiles.len());
        let mut first_in = HashMap::<ClusterId, u32>::default();
        for (_, record) in index.records() {
            if let Some(&number) = profiles.get(record.before.profile) {
                sets.join(*first_in.entry(record.before.cluster_id).or_insert(number), number);
            }
        }
        let mut first_with = HashMap::default();
        for (profile, &number) in profiles.iter().filter(|&(it, _)| index.summary(it).tie != 0) {
            sets.join(*first_with.entry(index.summary(profile).tie).or_insert(number), number);
        }
        let edges: Vec<_> = index.edges().filter(|it| self.connects(it)).map(Edge::ends).collect();
        let strong = self.links.strong.iter().map(Edge::ends);
        for (a, b) in edges.into_iter().chain(strong).chain(self.decided(index)) {
            if let (Some(&a), Some(&b)) = (profiles.get(a), profiles.get(b)) {
                sets.join(a, b);
            }
        }
        profiles.values_mut().for_each(|number| *number = sets.find(*number));
        profiles
    }
}
