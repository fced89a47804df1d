//! A pair's weight, split into named parts that add up to it.

use super::Findings;
use crate::compare::Evidence;
use crate::model::probability;

#[derive(Debug, Clone)]
pub(crate) struct Waterfall {
    /// The prior, then each comparison, followed by its term frequency where that counts.
    pub steps: Vec<Step>,
    pub weight: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub name: String,
    pub level: String,
    pub weight: f64,
    /// The sum up to and with this step.
    pub total: f64,
}

impl Waterfall {
    pub fn probability(&self) -> f64 {
        probability(self.weight)
    }

    fn step_to(&mut self, total: f64, name: &str, level: &str) {
        self.steps.push(Step { name: name.into(), level: level.into(), weight: total - self.weight, total });
        self.weight = total;
    }
}

impl Findings<'_> {
    /// With several classes of non-match, a level weighs less or more by which class the levels
    /// before it point to. So each step is what it adds to those before it.
    pub fn waterfall(&self, a: u32, b: u32) -> Waterfall {
        let (mut waterfall, mut before) = (Waterfall { steps: Vec::new(), weight: 0.0 }, Evidence::NONE);
        waterfall.step_to(self.scorer.weigh(before), "prior", "");
        let steps = self.scorer.comparers.evidence_by_steps(a.min(b), a.max(b));
        for (at, (comparison, after)) in self.model.comparisons().iter().zip(steps).enumerate() {
            let level =
                after.pattern.level(at).map_or("nothing to compare", |level| &comparison.levels[level].name);
            let unadjusted = Evidence { commonness: before.commonness, ..after };
            waterfall.step_to(self.scorer.weigh(unadjusted), &comparison.name, level);
            if after != unadjusted {
                let value =
                    if after.commonness < before.commonness { "a rare value" } else { "a common value" };
                waterfall.step_to(self.scorer.weigh(after), &comparison.name, value);
            }
            before = after;
        }
        waterfall
    }
}
