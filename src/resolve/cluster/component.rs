//! One connected component: a set of profiles that strong edges or "same" decisions connect.
//!
//! Clusters grow inside a component. Its profiles are numbered again from zero, as nodes, so that
//! the growth can keep its state in short vectors.

use super::KEYED;
use crate::base::ids::{ProfileId, ValueId, id_type, ordered};
use crate::base::packed::Lists;
use crate::score::block::Population;
use crate::score::compare::Memos;
use crate::score::model::{Scorer, probability};

id_type! {
    /// The position of a profile among the profiles of its component.
    pub(super) Node
}

pub(super) type NodePair = (Node, Node);

/// A strong edge between two nodes of a component. `left` is the lower node.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub left: Node,
    pub right: Node,
    pub weight: f32,
}

pub(super) struct Component<'a> {
    /// The profile that each node stands for.
    pub profiles: &'a [ProfileId],
    /// For each node, the links whose left end it is, sorted by their right ends.
    pub links: &'a Lists<Link>,
    /// The organisation name of each node. Profiles of people and things have none.
    pub names: Vec<Option<ValueId>>,
    /// Every further name, such as a former one, with a node that has it. The list is sorted.
    further_names: Vec<(ValueId, Node)>,
    pub scorer: &'a Scorer<'a>,
    population: &'a Population,
}

impl<'a> Component<'a> {
    pub fn new(
        profiles: &'a [ProfileId],
        links: &'a Lists<Link>,
        scorer: &'a Scorer<'a>,
        population: &'a Population,
    ) -> Self {
        let names = profiles.iter().map(|&profile| scorer.comparers.organisation_name(profile));
        let further = |(node, &profile)| {
            scorer.comparers.further_names(profile).iter().map(move |&name| (name, node))
        };
        let mut further_names = Vec::from_iter(Node::each(profiles).flat_map(further));
        further_names.sort_unstable();
        Self { profiles, links, names: names.collect(), further_names, scorer, population }
    }

    /// Returns the nodes that have a node's name among their further names.
    pub fn also_known_as(&self, node: Node) -> impl Iterator<Item = Node> {
        let name = self.names[node];
        let start = self.further_names.partition_point(|&(further, _)| Some(further) < name);
        let from_start = self.further_names[start..].iter();
        from_start.take_while(move |&&(further, _)| Some(further) == name).map(|&(_, node)| node)
    }

    /// Returns the probability that two nodes match, scoring the pair unless a link has its score.
    /// Returns `None` for a pair that the run never compares, such as two records from the same
    /// side of a `link` job.
    pub fn probability(&self, a: Node, b: Node, memos: &mut Memos) -> Option<f64> {
        let (left, right) = ordered(a, b);
        let links = &self.links[left];
        let found = links.binary_search_by_key(&right, |link| link.right);
        if let Some(link) = found.ok().map(|at| links[at]).filter(|link| link.weight < KEYED) {
            return Some(probability(link.weight.into()));
        }
        let [a, b] = [a, b].map(|node| self.profiles[node]);
        self.population.holds(a, b).then(|| self.scorer.probability(a, b, memos))
    }
}
