//! Explains a pair's match weight as a list of steps that add up to it.
//!
//! Each comparison adds the log2(m/u) of the pair's level. With several classes of non-match, those
//! steps do not add up to the weight. For example, sister companies tend to share both an address
//! and a phone, so the two together say less than their sum. A last step makes up the difference.

use serde::Serialize;

use crate::base::ids::{ProfileId, ordered};
use crate::score::compare::Evidence;
use crate::score::model::{Model, SavedLevel, Scorer, probability};

#[derive(Debug, Clone, Default)]
pub(crate) struct Waterfall {
    /// The prior comes first. Then comes each comparison, followed by a step for how rare its
    /// shared value is, where that counts. A last step may correct for levels that tend to occur
    /// together.
    pub steps: Vec<Step>,
    /// Each comparison's name, with the name of the pair's level. The level is `None` if there was
    /// nothing to compare.
    pub levels: Vec<(String, Option<String>)>,
    pub weight: f64,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Step {
    pub name: String,
    pub level: String,
    /// How the two values differ, if the name of the level does not already say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
    pub weight: f64,
    /// The sum of the weights of all steps so far, including this one.
    pub total: f64,
}

impl Step {
    /// Describes the step as its level, followed by how the values differ if that is known.
    pub fn finding(&self) -> String {
        match &self.difference {
            Some(difference) => format!("{}: {difference}", self.level),
            None => self.level.clone(),
        }
    }
}

impl Waterfall {
    pub(super) fn of(model: &Model, scorer: &Scorer, a: ProfileId, b: ProfileId) -> Self {
        let mut waterfall = Self::default();
        let mut before = Evidence::NONE;
        waterfall.step_to(scorer.weigh(before), "prior", "");

        let (left, right) = ordered(a, b);
        let steps = scorer.comparers.evidence_by_steps(left, right);
        for (at, (comparison, after)) in model.comparisons().iter().zip(steps).enumerate() {
            let level = after.pattern.level(at).map(|level| &comparison.levels[level]);
            waterfall.levels.push((comparison.name.clone(), level.map(|level| level.name.clone())));
            waterfall.add(
                level.map_or(0.0, SavedLevel::weight),
                &comparison.name,
                level.map_or("nothing to compare", |level| &level.name),
                scorer.comparers.difference(at, left, right),
            );
            let unadjusted = Evidence { commonness: before.commonness, ..after };
            if after != unadjusted {
                let value = if after.commonness < before.commonness {
                    "a rare value"
                } else {
                    "a common value"
                };
                waterfall.add(
                    scorer.weigh(after) - scorer.weigh(unadjusted),
                    &comparison.name,
                    value,
                    None,
                );
            }
            before = after;
        }

        let total = scorer.weigh(before);
        if (total - waterfall.weight).abs() > 1e-6 {
            waterfall.step_to(total, "together", "how these levels go with each other");
        }
        waterfall.weight = total;
        waterfall
    }

    pub fn probability(&self) -> f64 {
        probability(self.weight)
    }

    /// Appends a step that adds `weight` to the total.
    pub fn add(&mut self, weight: f64, name: &str, level: &str, difference: Option<String>) {
        self.weight += weight;
        self.steps.push(Step {
            name: name.into(),
            level: level.into(),
            difference,
            weight,
            total: self.weight,
        });
    }

    /// Appends a step of whatever weight brings the sum to `total`.
    pub fn step_to(&mut self, total: f64, name: &str, level: &str) {
        self.steps.push(Step {
            name: name.into(),
            level: level.into(),
            difference: None,
            weight: total - self.weight,
            total,
        });
        self.weight = total;
    }
}
