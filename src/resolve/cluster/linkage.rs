//! Splits the profiles into connected components, and grows the clusters of each in parallel.
//!
//! No strong edge and no "same" decision leaves its component, so what happens in one component
//! cannot change another. That is also why a store or Spark may cluster some components alone.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Rules;
use super::component::{Component, Link, Node};
use super::decided::Decided;
use super::growth::Growth;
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
    let connect = || {
        let strong = edges.iter().filter(|edge| rules.is_strong(edge)).map(Edge::ends);
        let labels =
            UnionFind::labels(profiles, strong.chain(rules.constraints.together.iter().copied()));
        (Lists::grouped(profiles, labels.iter().copied().zip(ProfileId::all(profiles))), labels)
    };
    let ((members, labels), starts) = rayon::join(connect, || starts_by_left(edges, profiles));
    let mut decided = HashMap::<ProfileId, Vec<(Pair, bool)>>::default();
    for ((a, b), is_same) in rules.constraints.iter().filter(|&((a, b), _)| labels[a] == labels[b])
    {
        decided.entry(labels[a]).or_default().push(((a, b), is_same));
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
        let as_nodes = |&((a, b), is_same): &(Pair, bool)| ((node(a), node(b)), is_same);
        let decided = decided
            .get(&members[0])
            .map(|decisions| Decided::new(members.len(), decisions.iter().map(as_nodes)));
        let component = Component::new(members, links, scorer, population);
        Growth::new(&component, decided, rules, memos).grow()
    };
    let components =
        ProfileId::par_all(profiles).with_max_len(PROFILES_PER_TASK).map(|label| &members[label]);
    let start = || (scorer.comparers.memos(), Lists::default());
    components.filter(|members| members.len() > 1).map_init(start, grow).flatten_iter().collect()
}

/// Returns the position in `edges` at which each profile's edges start, followed by the total
/// number of edges. `edges` must be sorted by their left profiles.
fn starts_by_left(edges: &[Edge], profiles: usize) -> Vec<usize> {
    let mut starts = vec![0; profiles + 1];
    edges.iter().for_each(|edge| starts[edge.left.index() + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    starts
}
