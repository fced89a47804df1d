//! Takes the decisions within one component, and says which joins they forbid.
//!
//! "Same" is applied last. Applied first, it would make a cluster of two unlike records that fits
//! neither's own. Until then it only passes "different" on, so that both can hold in the end.

use super::growth::{Node, NodePair};
use super::union_find::UnionFind;
use crate::base::ids::ordered;

pub(super) struct Decided {
    pub together: Vec<NodePair>,
    apart: Vec<NodePair>,
    /// The nodes as they will be grouped once "same" is applied.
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

    pub fn join(&mut self, (a, b): NodePair) {
        self.groups.join(a, b);
    }

    pub fn forbids(&mut self, pair: NodePair) -> bool {
        let mut ends = |(a, b): NodePair| ordered(self.groups.find(a), self.groups.find(b));
        let joined = ends(pair);
        self.apart.iter().any(|&apart| ends(apart) == joined)
    }
}
