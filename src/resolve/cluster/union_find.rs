//! Disjoint sets, each named after its lowest member.
//!
//! A join always hangs the higher root under the lower. So a set's name does not depend on the
//! order of the joins, and no parent is above its child.

use crate::base::ids::{Id, ordered};

pub(crate) struct UnionFind<I>(Vec<I>);

impl<I: Id> UnionFind<I> {
    pub fn new(count: usize) -> Self {
        Self((0..count).map(I::from_index).collect())
    }

    /// Returns, for each of `count` members, the lowest member that `pairs` connect it with.
    pub fn labels(count: usize, pairs: impl Iterator<Item = (I, I)>) -> Vec<I> {
        let mut sets = Self::new(count);
        pairs.for_each(|(a, b)| sets.join(a, b));
        sets.label_all()
    }

    /// Returns the lowest member of each member's set.
    pub fn label_all(&mut self) -> Vec<I> {
        // Every parent is lower than its child, so by a member's turn its parent points at the
        // root.
        (0..self.0.len()).for_each(|member| self.0[member] = self.parent(self.0[member]));
        self.0.clone()
    }

    /// Returns the lowest member of the set that `member` is in.
    pub fn find(&mut self, mut member: I) -> I {
        while self.parent(member) != member {
            let grandparent = self.parent(self.parent(member));
            self.0[member.into_index()] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn join(&mut self, a: I, b: I) {
        let (lower, higher) = ordered(self.find(a), self.find(b));
        self.0[higher.into_index()] = lower;
    }

    #[inline]
    fn parent(&self, member: I) -> I {
        self.0[member.into_index()]
    }
}
