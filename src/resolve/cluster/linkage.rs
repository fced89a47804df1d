//! Splits the profiles into connected components, and grows the clusters of each in parallel.
//!
//! No strong edge, alias or "same" decision leaves its component, so what happens in one component
//! cannot change another. That is also why a store or Spark may cluster some components alone.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Rules;
use super::certainties::{Certainties, Certainty};
use super::component::{Component, Link, Node};
use super::growth::Growth;
use super::marks::{Held, clash};
use super::union_find::UnionFind;
use crate::base::ids::{Pair, ProfileId};
use crate::base::packed::Lists;
use crate::score::block::Population;
use crate::score::compare::Memos;
use crate::score::model::{Edge, Scorer};

/// Each connected component is known by one of its profiles. A parallel task takes at most this
/// many profiles, and clusters the components that are known by them.
const PROFILES_PER_TASK: usize = 2048;

/// Returns the edges that merge two clusters, from all the components.
pub(super) fn link(
    edges: &[Edge],
    scorer: &Scorer,
    population: &Population,
    rules: &Rules,
) -> Vec<Edge> {
    let profiles = population.profiles();
    let certain = Vec::from_iter(rules.certain_pairs());
    let connect = || {
        let strong = edges.iter().filter(|edge| rules.is_strong(edge)).map(Edge::ends);
        let same = certain.iter().filter(|(_, certainty)| *certainty != Certainty::Different);
        let labels = UnionFind::labels(profiles, strong.chain(same.map(|&(pair, _)| pair)));
        (Lists::grouped(profiles, labels.iter().copied().zip(ProfileId::all(profiles))), labels)
    };
    let ((members, labels), starts) = rayon::join(connect, || starts_by_left(edges, profiles));
    let mut by_component = HashMap::<ProfileId, Vec<(Pair, Certainty)>>::default();
    for &((a, b), certainty) in certain.iter().filter(|&&((a, b), _)| labels[a] == labels[b]) {
        by_component.entry(labels[a]).or_default().push(((a, b), certainty));
    }

    let grow = |(memos, links): &mut (Memos, Lists<Link>), members: &[ProfileId]| {
        let node =
            |profile: ProfileId| Node::new(members.partition_point(|&member| member < profile));
        links.clear();
        for (left, &member) in Node::each(members) {
            let from_member = &edges[starts[member]..starts[member.index() + 1]];
            let strong = from_member.iter().filter(|edge| rules.is_strong(edge));
            links.push(strong.map(|edge| Link {
                left,
                right: node(edge.right),
                weight: edge.weight,
            }));
        }
        let as_nodes = |&((a, b), certainty): &(Pair, _)| ((node(a), node(b)), certainty);
        let pairs = by_component.get(&members[0]).map_or(&[][..], Vec::as_slice);
        let marks = marks_if_clashing(members, rules);
        let certainties = (!pairs.is_empty() || !marks.is_empty())
            .then(|| Certainties::new(members.len(), marks, pairs.iter().map(as_nodes)));
        let component = Component::new(members, links, scorer, population);
        Growth::new(&component, certainties, rules, memos).grow()
    };
    let components =
        ProfileId::par_all(profiles).with_max_len(PROFILES_PER_TASK).map(|label| &members[label]);
    let start = || (scorer.comparers.memos(), Lists::default());
    components.filter(|members| members.len() > 1).map_init(start, grow).flatten_iter().collect()
}

/// Returns the marks of each member of a component, or none if all could share one entity.
fn marks_if_clashing(members: &[ProfileId], rules: &Rules) -> Vec<Held> {
    let marks = || members.iter().map(|&member| rules.marks.get(member));
    let mut held = Held::default();
    let has_clash = !rules.marks.is_empty()
        && marks().any(|marks| {
            let clashes = clash(held.marks(), marks).is_some();
            held.add(marks);
            clashes
        });
    if has_clash { marks().map(Held::of).collect() } else { Vec::new() }
}

/// Returns the position in `edges` at which each profile's edges start, followed by the total
/// number of edges. `edges` must be sorted by their left profiles.
fn starts_by_left(edges: &[Edge], profiles: usize) -> Vec<usize> {
    let mut starts = vec![0; profiles + 1];
    edges.iter().for_each(|edge| starts[edge.left.index() + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    starts
}
