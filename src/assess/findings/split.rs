//! Writes a split of a cluster as labels, which hold its groups exactly whatever the model later
//! learns.

use foldhash::HashMap;

use super::Findings;
use crate::base::ids::{Pair, ProfileId};
use crate::resolve::cluster::UnionFind;
use crate::resolve::labels::{Label, Origin};
use crate::score::model::Edge;

impl Findings<'_> {
    /// Returns the labels that make each of some groups of profiles a cluster apart from the others.
    /// A group is told from another by its first profile, which should be a typical one.
    pub fn split_into(&self, groups: &[Vec<ProfileId>]) -> Vec<Label> {
        let label =
            |pair, is_same| Label { rows: self.rows_of(pair), is_same, origin: Origin::Split };
        // The strongest pairs are obeyed first, so a later "different" inside a group cuts it where
        // it is most loosely held.
        let together = self.spanning(groups).into_iter().map(|pair| label(pair, true));
        let apart = groups.iter().enumerate().flat_map(|(position, group)| {
            groups[..position].iter().map(|earlier| label((earlier[0], group[0]), false))
        });
        together.chain(apart).collect()
    }

    /// Returns the fewest pairs that connect each group, from the strongest to the weakest.
    fn spanning(&self, groups: &[Vec<ProfileId>]) -> Vec<Pair> {
        let numbered = groups.iter().enumerate();
        let group_of = HashMap::from_iter(
            numbered.flat_map(|(number, group)| group.iter().map(move |&member| (member, number))),
        );
        let is_inside = |edge: &&Edge| {
            group_of.get(&edge.left).is_some_and(|group| group_of.get(&edge.right) == Some(group))
        };
        let mut inside = Vec::from_iter(self.edges.iter().filter(is_inside));
        inside.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let to_first = groups.iter().flat_map(|group| group.iter().map(|&other| (group[0], other)));
        let mut connected = UnionFind::new(self.profiles.len());
        let connects = |&(a, b): &Pair| {
            let is_new = connected.find(a) != connected.find(b);
            connected.join(a, b);
            is_new
        };
        inside.into_iter().map(Edge::ends).chain(to_first).filter(connects).collect()
    }
}
