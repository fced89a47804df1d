//! Takes a pair's features, and gives the sum of a name model's trees. They are added in order, so
//! a score is the same on every machine.

use crate::config::Tree;

pub(in crate::compare) fn score<const N: usize>(trees: &[Tree], features: &[f32; N]) -> f32 {
    // Every byte is then a position, which spares the inner loop its checks.
    let mut values = [0.0; 1 << u8::BITS];
    values[..N].copy_from_slice(features);
    let leaf = |tree: &Tree| {
        let step = |node: usize, _| {
            let is_above = values[usize::from(tree.features[node])] > tree.thresholds[node];
            2 * node + 1 + usize::from(is_above)
        };
        tree.leaves[(0..Tree::DEPTH).fold(0, step) - Tree::SPLITS]
    };
    trees.iter().map(leaf).sum()
}
