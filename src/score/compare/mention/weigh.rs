//! Scores a query's candidates with a name model's trees, several candidates at a time.

use std::f32::consts::LOG2_E;

use super::MentionFeatures;
use crate::config::Tree;
use crate::score::compare::presets::organisation::{LANES, score_together};

/// A mention with more than this match weight is sure. The trees for other names learn only from
/// queries without a sure mention, so `training/name_model/mentions.py` has the same number.
const SURE_MENTION: f32 = 3.0;

/// The match weight of a query and a name, under each of the two ways to read the query. A weight
/// is the log2 of how much likelier the query is to mean the name's entry than to mean no entry.
#[derive(Clone, Copy)]
pub(crate) struct Readings {
    pub as_mention: f32,
    pub as_other_name: f32,
}

impl Readings {
    pub fn both(weight: f32) -> Self {
        Self { as_mention: weight, as_other_name: weight }
    }

    /// Returns whether the query so plainly mentions the name that it is no other name for any
    /// entry.
    pub fn is_sure_mention(&self) -> bool {
        self.as_mention > SURE_MENTION
    }

    /// Returns the match weight in a file where `share` of the matches are other names.
    pub fn blend(self, share: f32) -> f32 {
        if self.as_mention == self.as_other_name {
            return self.as_mention;
        }
        ((1.0 - share) * self.as_mention.exp2() + share * self.as_other_name.exp2()).log2()
    }
}

/// The features of one query's candidates, laid out so that [`LANES`] of them are scored at once.
pub(crate) struct FeatureRows {
    blocks: Vec<[[f32; LANES]; MentionFeatures::COUNT]>,
    len: usize,
}

impl FeatureRows {
    pub fn with_capacity(rows: usize) -> Self {
        Self { blocks: Vec::with_capacity(rows.div_ceil(LANES)), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn push(&mut self, values: &[f32; MentionFeatures::COUNT]) {
        let (block, lane) = (self.len / LANES, self.len % LANES);
        if block == self.blocks.len() {
            self.blocks.push([[0.0; _]; _]);
        }
        self.blocks[block].iter_mut().zip(values).for_each(|(lanes, &value)| lanes[lane] = value);
        self.len += 1;
    }

    /// Returns the match weight that some trees give to each row.
    pub fn weights(&self, trees: &[Tree]) -> impl Iterator<Item = f32> {
        let scores = self.blocks.iter().flat_map(|block| score_together(trees, block));
        scores.take(self.len).map(|score| score * LOG2_E)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blend_mixes_the_odds_and_not_the_weights() {
        let readings = Readings { as_mention: 0.0, as_other_name: 5.0_f32.log2() };
        assert!((readings.blend(0.25) - 1.0).abs() < 1e-6);
        assert_eq!(Readings::both(-13.0).blend(0.3), -13.0);
    }
}
