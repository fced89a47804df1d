//! Describes a query and a candidate for answers to learn from, in the terms of the
//! [correction](crate::score::model::correction) that deduplication uses too.

use super::evidence::{Seen, Weighed};
use super::rank::Weights;
use crate::score::compare::mention::MentionFeatures;
use crate::score::compare::{Sort, Traits};
use crate::score::model::correction::Layout;

/// A name weight further from zero than this counts as this much.
const FARTHEST_NAME_WEIGHT: f32 = 8.0;

/// The traits of a query and one of a record's names, with their kind.
pub(super) struct Described {
    pub traits: Traits,
    pub kind: Option<u64>,
}

/// Names the measures of a [`Described`], in their order.
pub(super) fn layout(weights: &Weights) -> Layout {
    let of_names = MentionFeatures::names().map(|name| (format!("names: {name}"), Sort::Name));
    let of_levels = weights.comparisons.iter().flat_map(|(_, comparison)| {
        let levels = comparison.levels.iter();
        levels.map(|level| (format!("{} = {}", comparison.name, level.name), Sort::Level))
    });
    let score = ("names: score".to_owned(), Sort::Rank);
    Layout::of_measures(of_names.chain([score]).chain(of_levels).collect())
}

impl Described {
    /// Takes the traits that the names alone give.
    pub fn of(seen: &Seen) -> Self {
        let (words, kind) = seen.mention.traits(seen.query);
        Self { traits: Traits { measures: seen.values.map(Traits::tamed).into(), ..words }, kind }
    }

    /// Adds the measures that are known only once the candidate has been weighed.
    pub fn completed(mut self, candidate: &Weighed, weights: &Weights) -> Self {
        let measures = &mut self.traits.measures;
        measures.push((candidate.name_weight / FARTHEST_NAME_WEIGHT).clamp(-1.0, 1.0));
        for (position, comparison) in &weights.comparisons {
            let level = candidate.levels.level(*position);
            measures
                .extend((0..comparison.levels.len()).map(|other| f32::from(level == Some(other))));
        }
        self
    }
}
