//! Explains a pair's match weight as a list of steps that add up to it.
//!
//! A step's weight is how far it moves the total, given the steps before it. With several classes
//! of non-match that is not the level's own log2(m/u). For example, sister companies tend to share
//! an address, so a shared address adds less after two related names than after two equal ones.

use serde::Serialize;

use crate::base::ids::{ProfileId, ordered};
use crate::score::compare::{Evidence, LevelName, Pattern};
use crate::score::model::{Model, Scorer, probability};

#[derive(Debug, Clone, Default)]
pub(crate) struct Waterfall {
    /// The prior comes first. Then comes each comparison, followed by a step for how rare its
    /// shared value is, where that counts.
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
    /// The level in plain words.
    pub meaning: String,
    /// How the two values differ, if the name of the level does not already say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
    pub weight: f64,
    /// The sum of the weights of all steps so far, including this one.
    pub total: f64,
}

impl Step {
    /// Describes the step in plain words, followed by how the values differ if that is known.
    pub fn finding(&self) -> String {
        match &self.difference {
            Some(difference) => format!("{}: {difference}", self.meaning),
            None => self.meaning.clone(),
        }
    }
}

impl Waterfall {
    pub(super) fn of(model: &Model, scorer: &Scorer, a: ProfileId, b: ProfileId) -> Self {
        let mut waterfall = Self::default();
        let mut before = Evidence::NONE;
        let prior = LevelName::new("", "any two records");
        waterfall.push(scorer.uncorrected(before), "prior", prior, None);

        let (left, right) = ordered(a, b);
        let steps = scorer.comparers.evidence_by_steps(left, right);
        for (at, (comparison, after)) in model.comparisons().iter().zip(steps).enumerate() {
            let name = &comparison.name;
            let level = after
                .pattern
                .level(at)
                .map(|level| scorer.comparers.level_names(at).swap_remove(level));
            waterfall.levels.push((name.clone(), level.as_ref().map(|level| level.label.clone())));
            let level = level.unwrap_or_else(|| LevelName::from_label("nothing to compare"));
            let unadjusted = Evidence { commonness: before.commonness, ..after };
            let difference = scorer.comparers.difference(at, left, right);
            waterfall.push(scorer.uncorrected(unadjusted), name, level, difference);
            if after != unadjusted {
                let is_rare = after.commonness < before.commonness;
                let value = if is_rare { "a rare value" } else { "a common value" };
                waterfall.step_to(scorer.uncorrected(after), name, value);
            }
            before = after;
        }
        for (level, bits) in scorer.shift((left, right), before).steps() {
            waterfall.add(bits, "answers", level, None);
        }
        waterfall
    }

    /// Returns the total that a pair reaches after steps with these levels, if its shared values
    /// are neither rare nor common. Each level is given as its comparison's position and its own.
    pub fn total_after(scorer: &Scorer, levels: impl IntoIterator<Item = (usize, usize)>) -> f64 {
        let mut pattern = Pattern::NONE;
        levels.into_iter().for_each(|(at, level)| pattern.set(at, Some(level as u8)));
        scorer.uncorrected(Evidence { pattern, ..Evidence::NONE })
    }

    pub fn probability(&self) -> f64 {
        probability(self.weight)
    }

    /// Appends a step that adds `weight` to the total.
    pub fn add(&mut self, weight: f64, name: &str, level: &str, difference: Option<String>) {
        self.push(self.weight + weight, name, LevelName::from_label(level), difference);
    }

    /// Appends a step of whatever weight brings the sum to `total`.
    pub fn step_to(&mut self, total: f64, name: &str, level: &str) {
        self.push(total, name, LevelName::from_label(level), None);
    }

    fn push(&mut self, total: f64, name: &str, level: LevelName, difference: Option<String>) {
        let LevelName { label: level, meaning } = level;
        let weight = total - self.weight;
        self.steps.push(Step { name: name.into(), level, meaning, difference, weight, total });
        self.weight = total;
    }
}
