//! A mixture of classes of pairs, of which the first is the matches.

use smallvec::SmallVec;

use crate::compare::Evidence;

/// One number for each class.
pub(super) type PerClass = SmallVec<[f64; 6]>;

#[derive(Debug, Clone)]
pub(super) struct Parameters {
    /// Each class's share of all pairs.
    pub shares: PerClass,
    /// Whether a class's pairs agree only by chance, so that rare values make it less likely.
    pub by_chance: Vec<bool>,
    /// By comparison and level, the level's probability in each class.
    pub levels: Vec<Vec<PerClass>>,
}

impl Parameters {
    /// For each class, the probability that a pair is of it and shows this evidence.
    pub fn joint(&self, evidence: Evidence) -> PerClass {
        let mut joint = self.shares.clone();
        for (comparison, level) in evidence.pattern.levels() {
            self.observe(&mut joint, comparison, level);
        }
        self.discount_chance(&mut joint, evidence.rarity);
        joint
    }

    pub fn observe(&self, joint: &mut [f64], comparison: usize, level: usize) {
        joint.iter_mut().zip(&self.levels[comparison][level]).for_each(|(joint, level)| *joint *= level);
    }

    pub fn discount_chance(&self, joint: &mut [f64], rarity: f64) {
        if rarity != 0.0 {
            let factor = (-rarity).exp2();
            joint
                .iter_mut()
                .zip(&self.by_chance)
                .filter(|(_, by_chance)| **by_chance)
                .for_each(|(joint, _)| *joint *= factor);
        }
    }
}

/// log2 of the odds of a match.
pub(super) fn match_weight(joint: &[f64]) -> f64 {
    let others: f64 = joint[1..].iter().sum();
    (joint[0].max(f64::MIN_POSITIVE) / others.max(f64::MIN_POSITIVE)).log2()
}
