//! Takes all the edges, and gives the joins of every connected component, each grown on its own.
//!
//! No strong edge and no "same" leaves its component, so no component can change another. That is
//! why they can grow in parallel, and why a store or Spark may cluster some of them alone.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Rules;
use super::decided::Decided;
use super::growth::{Growth, Link, Node};
use super::union_find::UnionFind;
use crate::base::ids::{Pair, ProfileId};
use crate::base::packed::Lists;
use crate::score::block::Population;
use crate::score::compare::Memos;
use crate::score::model::{Edge, Scorer};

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

    let grow = |(memos, own): &mut (Memos, Lists<Link>), members: &[ProfileId]| {
        let node =
            |profile: ProfileId| Node::new(members.partition_point(|&member| member < profile));
        own.clear();
        for (left, &member) in Node::each(members) {
            let from_member = &edges[starts[member]..starts[member.index() + 1]];
            let strong = from_member.iter().filter(|edge| rules.is_strong(edge));
            own.push(strong.map(|edge| Link {
                left,
                right: node(edge.right),
                weight: edge.weight,
            }));
        }
        let as_nodes = |&((a, b), is_same): &(Pair, bool)| ((node(a), node(b)), is_same);
        let decided = decided
            .get(&members[0])
            .map(|all| Decided::new(members.len(), all.iter().map(as_nodes)));
        Growth::new(members, own, scorer, population, rules, memos).grow(decided)
    };
    let components = ProfileId::par_all(profiles).with_max_len(2048).map(|label| &members[label]);
    let start = || (scorer.comparers.memos(), Lists::default());
    components.filter(|all| all.len() > 1).map_init(start, grow).flatten_iter().collect()
}

/// Where each profile's edges start, given edges in the order of their left profiles.
fn starts_by_left(edges: &[Edge], profiles: usize) -> Vec<usize> {
    let mut starts = vec![0; profiles + 1];
    edges.iter().for_each(|edge| starts[edge.left.index() + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    starts
}
