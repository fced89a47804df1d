//! The `semantic` preset, which compares two texts by the cosine of their embeddings.

use super::{Definition, Stated};
use crate::base::ids::ValueId;
use crate::config::{Comparison, Config, Preset};
use crate::prepare::field::embeddings::cosine;
use crate::prepare::field::{Field, Owners, Recipe, meaning_recipe};
use crate::score::compare::by_value::ByValue;
use crate::score::compare::level::levels;
use crate::score::compare::prior::{ByClass, NEVER};
use crate::score::compare::{Comparer, Level, Prior};

levels! {
    pub(super) enum MeaningLevel {
        Equal = "equal": "the same text",
        From95 = "cosine_0.95": "at least 95% alike in meaning",
        From90 = "cosine_0.9": "at least 90% alike in meaning",
        From85 = "cosine_0.85": "at least 85% alike in meaning",
        From80 = "cosine_0.8": "at least 80% alike in meaning",
        From70 = "cosine_0.7": "at least 70% alike in meaning",
        From60 = "cosine_0.6": "at least 60% alike in meaning",
        From50 = "cosine_0.5": "at least 50% alike in meaning",
        From35 = "cosine_0.35": "at least 35% alike in meaning",
        Other = "other": "unlike in meaning",
    }
}

/// Returns each class's assumed share of a level, where another comparison judges the text's
/// spelling. Meaning largely repeats what spelling has said, so matches and look-alikes are set
/// closer together than they really are. Sisters, such as a product's other sizes, are as close in
/// meaning as matches.
#[rustfmt::skip]
fn assumed(level: MeaningLevel) -> ByClass {
    match level {
        MeaningLevel::Equal  => [0.10, 0.02, 0.02, NEVER],
        MeaningLevel::From95 => [0.10, 0.12, 0.03, NEVER],
        MeaningLevel::From90 => [0.12, 0.14, 0.04, NEVER],
        MeaningLevel::From85 => [0.12, 0.14, 0.05, NEVER],
        MeaningLevel::From80 => [0.12, 0.13, 0.07, NEVER],
        MeaningLevel::From70 => [0.17, 0.18, 0.15, 0.001],
        MeaningLevel::From60 => [0.13, 0.13, 0.18, 0.004],
        MeaningLevel::From50 => [0.08, 0.08, 0.17, 0.02],
        MeaningLevel::From35 => [0.05, 0.05, 0.17, 0.10],
        MeaningLevel::Other  => [0.01, 0.01, 0.12, 0.875],
    }
}

/// Returns each class's assumed share of a level, where no other comparison reads the text.
#[rustfmt::skip]
fn assumed_alone(level: MeaningLevel) -> ByClass {
    match level {
        MeaningLevel::Equal  => [0.20,  0.005, 0.001, NEVER],
        MeaningLevel::From95 => [0.12,  0.15,  0.004, NEVER],
        MeaningLevel::From90 => [0.15,  0.20,  0.01,  NEVER],
        MeaningLevel::From85 => [0.14,  0.18,  0.015, NEVER],
        MeaningLevel::From80 => [0.12,  0.15,  0.03,  NEVER],
        MeaningLevel::From70 => [0.15,  0.17,  0.10,  0.001],
        MeaningLevel::From60 => [0.07,  0.09,  0.20,  0.004],
        MeaningLevel::From50 => [0.03,  0.04,  0.24,  0.02],
        MeaningLevel::From35 => [0.015, 0.01,  0.25,  0.10],
        MeaningLevel::Other  => [0.005, 0.005, 0.15,  0.875],
    }
}

/// Returns whether the text that a comparison judges by meaning is also judged by its characters.
fn is_spelling_compared(comparison: &Comparison, config: &Config) -> bool {
    let by_spelling = |other: &&Comparison| {
        !matches!(other.preset, Some(Preset::Semantic | Preset::Specifications))
    };
    config
        .comparisons
        .iter()
        .filter(by_spelling)
        .flat_map(|other| &other.columns)
        .any(|column| comparison.columns.contains(column))
}

pub(super) struct Meaning;

impl Definition for Meaning {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        Vec::from_iter(meaning_recipe(stated.config))
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(ByValue { field: fields[0], judge })
    }

    fn prior(&self, stated: Stated, _: &[f64]) -> Prior {
        if !is_spelling_compared(stated.comparison, stated.config) {
            let look_alike_levels = MeaningLevel::From60.position();
            Prior { look_alike_levels, ..Prior::by_level(assumed_alone, [0.3, 0.5, 0.3, 0.5]) }
        } else if stated.is_about_organisations() {
            // Matches, sisters and look-alikes are all given the same shares, because the
            // comparison of names tells them apart far better.
            let as_for_a_match = |level| [0, 0, 0, 3].map(|class| assumed(level)[class]);
            Prior::by_level(as_for_a_match, [1.0, 1.0, 1.0, 0.5])
        } else {
            Prior::by_level(assumed, [0.9, 0.9, 0.9, 0.5])
        }
    }
}

/// The least cosine of each level from `From95` to `From35`.
const BOUNDS: [f32; 8] = [0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.35];

pub(super) fn judge(field: &Field, a: ValueId, b: ValueId) -> MeaningLevel {
    let cosine = cosine(field.embeddings.of(a), field.embeddings.of(b));
    MeaningLevel::ALL[1 + BOUNDS.partition_point(|&bound| cosine < bound)]
}
