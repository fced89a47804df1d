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
        Self { profiles, links, names: names.collect(), scorer, population }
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
