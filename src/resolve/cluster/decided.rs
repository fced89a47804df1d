//! Makes the clusters of one component obey people's decisions.
//!
//! "Same" decisions are applied after all the edges. Applied first, such a decision would make a
//! cluster of two unlike records, whose mean would then fit the true partners of neither. Until the
//! end, a "same" only extends the reach of "different": if A is the same as B, and B is different
//! from C, then A may not join C. That way both decisions can hold.

use super::component::{Node, NodePair};
use super::union_find::UnionFind;
use crate::base::ids::ordered;

pub(super) struct Decided {
    /// The pairs that were decided to be the same.
    pub together: Vec<NodePair>,
    /// The pairs that were decided to be different.
    apart: Vec<NodePair>,
    /// The sets of nodes that will be clusters once the "same" decisions are applied.
    groups: UnionFind<Node>,
}

impl Decided {
    pub fn new(nodes: usize, decisions: impl Iterator<Item = (NodePair, bool)>) -> Self {
        let mut decided =
            Self { together: Vec::new(), apart: Vec::new(), groups: UnionFind::new(nodes) };
        for (pair, is_same) in decisions {
            if is_same {
                decided.together.push(pair);
                decided.join(pair);
            } else {
                decided.apart.push(pair);
            }
        }
        decided
    }

    /// Notes that the clusters of two nodes have been merged.
    pub fn join(&mut self, (a, b): NodePair) {
        self.groups.join(a, b);
    }

    /// Whether joining two nodes would bring together a pair that was decided to be different.
    pub fn forbids(&mut self, pair: NodePair) -> bool {
        let mut ends = |(a, b): NodePair| ordered(self.groups.find(a), self.groups.find(b));
        let joined = ends(pair);
        self.apart.iter().any(|&apart| ends(apart) == joined)
    }
}
