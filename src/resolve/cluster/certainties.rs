//! Makes clusters obey what is certain: the user's rules, and then people's decisions.
//!
//! Pairs that are certainly the same are joined after all the edges. Joined first, such a pair
//! would make a cluster of two unlike records, whose mean would then fit the true partners of
//! neither. Until the end, it only extends the reach of what is forbidden: if A is the same as B,
//! and B is different from C, then A may not join C. That way both can hold.
//!
//! Where they cannot, a rule that parts beats an alias, and any rule beats a decision.

use super::marks::{Held, clash};
use super::union_find::UnionFind;
use super::{ALIASED, DECIDED};
use crate::base::ids::{Id, ordered};

/// What is certain about a pair. The variants are in the order in which they are obeyed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    Aliases,
    Different,
    Same,
}

pub(super) struct Certainties<N> {
    /// The pairs that are to be joined at the end, each with the weight that says why.
    pub together: Vec<((N, N), f32)>,
    apart: Vec<(N, N)>,
    /// The sets of nodes that will be clusters once the pairs in `together` are joined.
    groups: UnionFind<N>,
    /// The marks of each group, at its lowest node. The list is empty if no marks could clash.
    marks: Vec<Held>,
}

impl<N: Id> Certainties<N> {
    /// `pairs` must be sorted by their certainty.
    pub fn new(
        nodes: usize,
        marks: Vec<Held>,
        pairs: impl Iterator<Item = ((N, N), Certainty)>,
    ) -> Self {
        let groups = UnionFind::new(nodes);
        let mut known = Self { together: Vec::new(), apart: Vec::new(), groups, marks };
        let mut has_aliases = false;
        for (pair, certainty) in pairs {
            has_aliases |= certainty == Certainty::Aliases;
            let weight = match certainty {
                Certainty::Different => {
                    known.apart.push(pair);
                    continue;
                }
                Certainty::Aliases => ALIASED,
                Certainty::Same => DECIDED,
            };
            // Decisions have been reconciled with each other already, which is slow to check again.
            if !(known.marks_clash(pair) || has_aliases && known.are_decided_apart(pair)) {
                known.together.push((pair, weight));
                known.join(pair);
            }
        }
        known
    }

    /// Notes that the clusters of two nodes have been merged.
    pub fn join(&mut self, (a, b): (N, N)) {
        let (lower, higher) = self.groups_of((a, b));
        if lower != higher && !self.marks.is_empty() {
            let absorbed = std::mem::take(&mut self.marks[higher.into_index()]);
            self.marks[lower.into_index()].add(absorbed.marks());
        }
        self.groups.join(a, b);
    }

    /// Whether joining two nodes would break a rule, or join a pair that was decided to differ.
    pub fn forbids(&mut self, pair: (N, N)) -> bool {
        self.marks_clash(pair) || self.are_decided_apart(pair)
    }

    pub fn marks_clash(&mut self, pair: (N, N)) -> bool {
        let (a, b) = self.groups_of(pair);
        let marks = |group: N| self.marks.get(group.into_index()).map_or(&[][..], Held::marks);
        clash(marks(a), marks(b)).is_some()
    }

    fn are_decided_apart(&mut self, pair: (N, N)) -> bool {
        let joined = self.groups_of(pair);
        joined.0 != joined.1
            && (0..self.apart.len()).any(|at| self.groups_of(self.apart[at]) == joined)
    }

    fn groups_of(&mut self, (a, b): (N, N)) -> (N, N) {
        ordered(self.groups.find(a), self.groups.find(b))
    }
}
