//! Evaluates a name model's gradient-boosted trees. A score is the sum of one leaf from each tree.
//! The leaves are always added in the same order, so a score is the same on every machine.

use pulp::{Arch, Simd, WithSimd};

use crate::config::Tree;

/// Scores one set of features.
pub(super) fn score<const N: usize>(trees: &[Tree], features: &[f32; N]) -> f32 {
    // A tree names a feature by a `u8`. With 256 values every index is in range, so the inner loop
    // needs no bounds checks.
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

/// How many pairs are scored together. The widest vector instructions hold sixteen `f32`s.
pub(in crate::score::compare) const LANES: usize = 16;

/// Scores [`LANES`] pairs at once. Each item of `features` holds one feature's value for every
/// pair. This is several times as fast as [`score`], although it tests every split of a tree.
pub(in crate::score::compare) fn score_together(
    trees: &[Tree],
    features: &[[f32; LANES]],
) -> [f32; LANES] {
    Arch::new().dispatch(Together { trees, features })
}

struct Together<'a> {
    trees: &'a [Tree],
    features: &'a [[f32; LANES]],
}

impl WithSimd for Together<'_> {
    type Output = [f32; LANES];

    // This function uses plain loops, because a closure would not be compiled for the vector
    // instructions that were chosen.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let mut scores = [0.0; LANES];
        for (part, sum) in S::as_mut_simd_f32s(&mut scores).0.iter_mut().enumerate() {
            for tree in self.trees {
                // For each node, this holds the leaf that each pair would reach from that node. It
                // is filled from the leaves up to the root.
                let mut reached = [simd.splat_f32s(0.0); 2 * Tree::SPLITS + 1];
                for (reached, &leaf) in reached[Tree::SPLITS..].iter_mut().zip(&tree.leaves) {
                    *reached = simd.splat_f32s(leaf);
                }
                for node in (0..Tree::SPLITS).rev() {
                    let values = self.features.get(usize::from(tree.features[node]));
                    let values = S::as_simd_f32s(values.unwrap_or(&[0.0; LANES])).0[part];
                    let is_above =
                        simd.greater_than_f32s(values, simd.splat_f32s(tree.thresholds[node]));
                    reached[node] =
                        simd.select_f32s(is_above, reached[2 * node + 2], reached[2 * node + 1]);
                }
                *sum = simd.add_f32s(*sum, reached[0]);
            }
        }
        scores
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;
    use crate::base::seeded::draw;

    #[test]
    fn pairs_score_together_as_they_do_alone() {
        let number = |seed: usize, at: usize| draw(seed as u64, at as u64, 7) as f32 / 3.0 - 1.0;
        let tree = |seed: usize| Tree {
            features: from_fn(|node| draw(seed as u64, node as u64, 6) as u8),
            thresholds: from_fn(|node| number(seed + 100, node)),
            leaves: from_fn(|leaf| number(seed + 200, leaf)),
        };
        let trees: [Tree; 20] = from_fn(tree);
        let features: [[f32; LANES]; 5] = from_fn(|feature| from_fn(|pair| number(feature, pair)));
        let alone = from_fn(|pair| score(&trees, &features.map(|values| values[pair])));
        assert_eq!(score_together(&trees, &features), alone);
    }
}
