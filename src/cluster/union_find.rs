//! Disjoint sets, each named after its lowest member.

pub(crate) struct UnionFind(Vec<u32>);

impl UnionFind {
    /// For each of `count` members, the lowest that `pairs` connect it with.
    pub fn labels(count: usize, pairs: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
        let mut sets = Self::new(count);
        pairs.for_each(|(a, b)| sets.join(a, b));
        sets.label_all()
    }

    pub fn label_all(&mut self) -> Vec<u32> {
        // A parent is never above its child, so it has its label already.
        (0..self.0.len()).for_each(|member| self.0[member] = self.0[self.0[member] as usize]);
        self.0.clone()
    }

    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            let grandparent = self.0[self.0[member as usize] as usize];
            self.0[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
