//! Describes a pair in more detail than its levels do, for answers to learn from.
//!
//! A level puts thousands of different pairs in one bin, which is what lets EM learn without labels.
//! An answer can teach more: that an extra word in brackets is harmless in this file, or that
//! "Pension Trustees" always makes another body. A pair's **traits** are the measures and the words
//! through which such a lesson reaches other pairs.

use smallvec::SmallVec;

use super::alignment::{Alignment, Side};
use super::presets::organisation::Spelling;
use super::{Comparers, Evidence, Features};
use crate::base::ids::{Pair, ProfileId, ordered};
use crate::base::seeded::mix;
use crate::config::{Config, Kind};
use crate::prepare::field::{Cleaner, Field, Profiles, Word, Words};

/// Two names that differ by more words than this are of no kind that is likely to recur.
pub(super) const MOST_WORDS_OF_KIND: usize = 4;
/// Counts above this are all alike to a measure.
const LARGEST_COUNT: f32 = 1000.0;

/// What a measure is taken from. Answers are allowed to move some sorts more than others.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    /// The measure is 1 if the pair is on a certain level.
    Level,
    /// How close the pair's level is in one comparison, or how common its shared values are.
    Rank,
    /// How alike the pair's values are in one column.
    Column,
    /// One of the name model's features.
    Name,
}

#[derive(Default)]
pub(crate) struct Traits {
    /// The pair's measures, in the order of [`Comparers::measures`].
    pub measures: Vec<f32>,
    /// The hashes of the words that only one of the two names has.
    pub extra_words: SmallVec<[u64; 8]>,
    /// The hashes of the words that both names have.
    pub shared_words: SmallVec<[u64; 8]>,
}

impl Traits {
    /// Turns a name model's feature into a measure. Most features are shares. The others are counts,
    /// whose first steps matter most.
    pub fn tamed(value: f32) -> f32 {
        if value <= 1.0 { value } else { 1.0 + value.min(LARGEST_COUNT).ln() }
    }
}

/// A column whose values are measured for their likeness, whatever comparison reads it.
pub(super) struct MeasuredColumn<'a> {
    name: String,
    field: &'a Field,
}

impl<'a> MeasuredColumn<'a> {
    /// Finds each compared column's plainly cleaned values, leaving out the organisations' names.
    pub fn all(config: &Config, profiles: &'a Profiles) -> Vec<Self> {
        let mut columns = Vec::<Self>::new();
        for (recipe, field) in profiles.fields() {
            let Some(reading) = recipe.first().filter(|reading| reading.whole.is_none()) else {
                continue;
            };
            let name = &reading.columns[0];
            let is_name = config.organisation_columns().is_some_and(|names| names.contains(name));
            let is_plain = matches!(reading.cleaner, Cleaner::Of(kind) if kind != Kind::Identifier);
            if is_plain && !is_name && columns.iter().all(|known| known.name != *name) {
                columns.push(Self { name: name.clone(), field });
            }
        }
        columns
    }

    const MEASURES: [&'static str; 3] = ["is on both sides", "agrees", "is spelt alike"];

    fn measures(&self, (left, right): Pair) -> [f32; 3] {
        let field = self.field;
        match field.agree(left, right) {
            None => [0.0; 3],
            Some(true) => [1.0, 0.5, 0.5],
            Some(false) => {
                let text = |profile| &field.values[field.values_of(profile)[0]];
                let Spelling { shared_trigrams, trigrams: [a, b], .. } =
                    Spelling::of([text(left), text(right)]);
                [1.0, -0.5, 2.0 * shared_trigrams as f32 / (a + b).max(1) as f32 - 0.5]
            }
        }
    }
}

impl Comparers<'_> {
    /// Returns the name and the sort of each measure. A saved model refers to them by name.
    pub fn measures(&self, config: &Config) -> Vec<(String, Sort)> {
        let mut measures = vec![("shared values are common".to_owned(), Sort::Rank)];
        for (comparison, levels) in config.comparisons.iter().zip(self.levels()) {
            let name = comparison.name();
            measures.push((format!("{name}: closeness"), Sort::Rank));
            measures.extend(levels.iter().map(|level| (format!("{name} = {level}"), Sort::Level)));
        }
        for MeasuredColumn { name, .. } in &self.columns {
            measures.extend(
                MeasuredColumn::MEASURES.map(|what| (format!("{name}: {what}"), Sort::Column)),
            );
        }
        if config.name_model().is_some() {
            measures.push(("names: score".into(), Sort::Rank));
            measures.extend(Features::names().map(|name| (format!("names: {name}"), Sort::Name)));
        }
        measures
    }

    /// Fills `traits` with those of a pair that has this evidence. `level_counts` has the number of
    /// levels in each comparison.
    pub fn traits(
        &self,
        pair @ (left, right): Pair,
        evidence: Evidence,
        level_counts: &[usize],
        traits: &mut Traits,
    ) {
        let Traits { measures, extra_words, shared_words } = traits;
        measures.clear();
        measures.push(evidence.commonness.log2().clamp(-8.0, 8.0) as f32 / 8.0);
        for (comparison, &count) in level_counts.iter().enumerate() {
            let level = evidence.pattern.level(comparison);
            measures
                .push(level.map_or(0.0, |level| 0.5 - level as f32 / (count - 1).max(1) as f32));
            measures.extend((0..count).map(|other| f32::from(level == Some(other))));
        }
        measures.extend(self.columns.iter().flat_map(|column| column.measures(pair)));
        if let Some((score, features)) =
            self.comparers.iter().find_map(|bound| bound.comparer.scored_features(left, right))
        {
            measures.push(score.clamp(-8.0, 8.0) / 8.0);
            measures.extend(features.values().map(Traits::tamed));
        }

        extra_words.clear();
        shared_words.clear();
        if let Some((words, Alignment { sides, .. })) = self.aligned_names(left, right) {
            let hash = |word: &Word| words.hash(word.number);
            extra_words.extend(sides.iter().flat_map(|side| side.extras()).map(hash));
            let is_in_both =
                |word: &&Word| sides[1].words.iter().any(|other| other.number == word.number);
            shared_words.extend(sides[0].paired().filter(is_in_both).map(hash));
        }
    }

    /// Returns a hash of the words by which two related names differ. All pairs of an "X" and a
    /// "Friends of X" have the same hash, and are of one **kind**.
    pub fn kind(&self, (left, right): Pair) -> Option<u64> {
        let (words, Alignment { sides, solid, .. }) = self.aligned_names(left, right)?;
        let extras = sides.iter().flat_map(|side| side.extras()).count();
        let of_side = |side: Side| {
            side.extras().fold(0_u64, |sum, word| sum.wrapping_add(words.hash(word.number)))
        };
        (solid > 0 && (1..=MOST_WORDS_OF_KIND).contains(&extras))
            .then(|| mix(of_side(sides[0])).wrapping_add(mix(of_side(sides[1]))))
    }

    fn aligned_names(&self, left: ProfileId, right: ProfileId) -> Option<(&Words, Alignment<'_>)> {
        let names = self.names?;
        let (a, b) = ordered(names.first(left)?, names.first(right)?);
        Some((names.words(), Alignment::of(names.words(), a, b)))
    }
}
