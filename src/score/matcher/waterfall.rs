//! Takes a pair, and gives its weight as named parts that add up to it.
//!
//! A level weighs its own log2(m/u), as in the model. With several classes of non-match those do
//! not add up: sisters share an address and a phone together. What they count too often is a last
//! step.

use serde::Serialize;

use crate::base::ids::{ProfileId, ordered};
use crate::score::compare::Evidence;
use crate::score::model::{Model, SavedLevel, Scorer, probability};

#[derive(Debug, Clone, Default)]
pub(crate) struct Waterfall {
    /// The prior, then each comparison, followed by its term frequency where that counts, and then
    /// what they weigh together beyond their sum.
    pub steps: Vec<Step>,
    /// Each comparison's name, and the pair's level unless there is nothing to compare.
    pub levels: Vec<(String, Option<String>)>,
    pub weight: f64,
}

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Step {
    pub name: String,
    pub level: String,
    /// How the two differ, where the name of the level does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
    pub weight: f64,
    /// The sum up to and with this step.
    pub total: f64,
}

impl Step {
    /// The level, with any difference.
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

    /// Adds a step of a weight that does not depend on those before it.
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

    /// Adds the step that leads to a total.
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
