//! Parts the strong edges into connected components, whose clusters then grow in parallel.

use foldhash::HashMap;
use rayon::prelude::*;

use super::Rules;
use super::decided::Decided;
use super::growth::Growth;
use super::union_find::UnionFind;
use crate::block::Population;
use crate::compare::Memos;
use crate::field::Pair;
use crate::model::{Edge, Scorer};
use crate::packed::Lists;

pub(super) fn link(edges: &[Edge], scorer: &Scorer, population: &Population, rules: &Rules) -> Vec<Edge> {
    let profiles = population.profiles();
    let connect = || {
        let strong = edges.iter().filter(|edge| rules.is_strong(edge)).map(|edge| (edge.left, edge.right));
        let labels = UnionFind::labels(profiles, strong.chain(rules.constraints.together.iter().copied()));
        (Lists::grouped(profiles, labels.iter().copied().zip(0..)), labels)
    };
    let ((members, labels), starts) = rayon::join(connect, || starts_by_left(edges, profiles));
    let mut decided = HashMap::<u32, Vec<(Pair, bool)>>::default();
    for ((a, b), is_same) in
        rules.constraints.iter().filter(|&((a, b), _)| labels[a as usize] == labels[b as usize])
    {
        decided.entry(labels[a as usize]).or_default().push(((a, b), is_same));
    }

    let grow = |(memos, own): &mut (Memos, Vec<Edge>), members: &[u32]| {
        let node = |profile: u32| members.partition_point(|&member| member < profile) as u32;
        own.clear();
        for (&member, left) in members.iter().zip(0..) {
            let from_member = &edges[starts[member as usize]..starts[member as usize + 1]];
            let strong = from_member.iter().filter(|edge| rules.is_strong(edge));
            own.extend(strong.map(|edge| Edge { left, right: node(edge.right), weight: edge.weight }));
        }
        let as_nodes = |&((a, b), is_same): &(Pair, bool)| ((node(a), node(b)), is_same);
        let decided =
            decided.get(&members[0]).map(|all| Decided::new(members.len(), all.iter().map(as_nodes)));
        Growth::new(members, scorer, population, rules, memos).grow(own, decided)
    };
    let components = (0..profiles as u32).into_par_iter().with_max_len(2048).map(|label| &members[label]);
    let start = || (scorer.comparers.memos(), Vec::new());
    components.filter(|all| all.len() > 1).map_init(start, grow).flatten_iter().collect()
}

/// Where each profile's edges start, given edges in the order of their left profiles.
fn starts_by_left(edges: &[Edge], profiles: usize) -> Vec<usize> {
    let mut starts = vec![0; profiles + 1];
    edges.iter().for_each(|edge| starts[edge.left as usize + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    starts
}
