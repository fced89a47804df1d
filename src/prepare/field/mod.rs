//! Takes columns, and gives fields: their distinct values, each cleaned once, and those that each
//! profile holds.
//!
//! Values are numbered in sorted order, so their ids do not depend on the order of the records. A
//! blank or a placeholder is no value, and agrees with nothing. Each kind of value has its cleaner
//! in `clean`.

mod build;
pub(crate) mod clean;
mod cleaned;
pub(crate) mod derived;
pub(crate) mod embeddings;
mod failed_checks;
mod frequencies;
pub(crate) mod portable;
mod profile;
mod query;
mod recipe;
mod stand_ins;
mod starts;
mod vectors;
mod whole;
mod words;

use std::sync::OnceLock;

pub(crate) use build::{RecordFields, date_orders};
pub(crate) use failed_checks::failed_checks;
pub(crate) use frequencies::{CountTable, Counted, Frequencies};
pub(crate) use profile::{Owners, Profiles};
pub(crate) use query::{Query, WordNumbers, phrase_hash};
pub(crate) use recipe::{
    Cleaner, Reading, Recipe, compares_roots, identifier_recipe, key_recipes, meaning_recipe,
    name_recipe, recipe_of, type_recipe,
};
pub(crate) use stand_ins::StandIns;
pub(crate) use starts::{Start, Starts};
pub(crate) use vectors::{GramNumbers, Vectors, Weighing, gram_hashes, idf};
pub(crate) use words::{Word, WordTexts, Words};

use rayon::prelude::*;

use crate::base::ids::{Id, ProfileId, ValueId};
use crate::base::packed::{Lists, Strings, prefetch};
use crate::base::seeded::hash_text;

const MISSING: ValueId = ValueId::NONE;

/// Cleaned values, and those that each profile holds: none, one or several. Until
/// [`Profiles`] has grouped them, every record is a profile.
#[derive(Default)]
pub(crate) struct Field {
    /// Sorted, so that their ids do not depend on the order of the records.
    pub values: Strings,
    /// By profile: its one value, or its set, or `MISSING`. Sets are numbered after the values.
    cells: Vec<ValueId>,
    sets: Lists<ValueId>,
    words: OnceLock<Words>,
    share: Option<frequencies::Share>,
    /// Only the field of `[semantic]` has any.
    pub embeddings: embeddings::Embeddings,
}

impl Field {
    pub fn profiles(&self) -> impl Iterator<Item = ProfileId> + Clone + use<> {
        ProfileId::all(self.cells.len())
    }

    /// A number that two profiles share exactly when they hold the same values. Unless it
    /// [is a set](Self::is_set), it is their one value.
    #[inline]
    pub fn cell(&self, profile: ProfileId) -> Option<ValueId> {
        Some(self.cells[profile]).filter(|&cell| cell != MISSING)
    }

    #[inline]
    pub fn values_of(&self, profile: ProfileId) -> &[ValueId] {
        let cell = &self.cells[profile];
        match cell.0.checked_sub(self.values.len() as u32) {
            None => std::slice::from_ref(cell),
            Some(_) if *cell == MISSING => &[],
            Some(set) => &self.sets[set],
        }
    }

    #[inline]
    pub fn first(&self, profile: ProfileId) -> Option<ValueId> {
        self.values_of(profile).first().copied()
    }

    /// By value. They are read in order here, where reading them by profile would miss the cache.
    pub fn hashes(&self) -> Vec<u64> {
        ValueId::par_all(self.values.len()).map(|value| hash_text(&self.values[value])).collect()
    }

    /// The values that two profiles have in common.
    pub fn shared(&self, left: ProfileId, right: ProfileId) -> impl Iterator<Item = ValueId> {
        let right = self.values_of(right);
        // A bit for each of its values spares two long lists the product of their lengths.
        let mut bits = [0_u64; 16];
        let place = |value: &ValueId| (value.index() / 64 % 16, 1 << (value.0 % 64));
        right.iter().map(place).for_each(|(word, bit)| bits[word] |= bit);
        self.values_of(left).iter().copied().filter(move |value| {
            let (word, bit) = place(value);
            bits[word] & bit != 0 && right.contains(value)
        })
    }

    /// Whether two profiles have a value in common; unknown if either has none.
    #[inline(always)]
    pub fn agree(&self, left: ProfileId, right: ProfileId) -> Option<bool> {
        let a = self.cells[left];
        let b = self.cells[right];
        // Which cells are missing or equal cannot be predicted, so only sets take a branch.
        let are_present = a.max(b) != MISSING;
        let has_set = self.is_set(a.max(b));
        if are_present & has_set {
            return Some(self.sets_meet(left, right));
        }
        are_present.then_some(a == b)
    }

    #[cold]
    fn sets_meet(&self, left: ProfileId, right: ProfileId) -> bool {
        self.shared(left, right).next().is_some()
    }

    /// Whether a cell that is not missing holds several values.
    #[inline]
    pub fn is_set(&self, cell: ValueId) -> bool {
        cell.index() >= self.values.len()
    }

    /// The least of the `counts` of the values that two profiles have in common.
    #[inline(always)]
    pub fn rarest_shared<N: Copy + Ord>(
        &self,
        left: ProfileId,
        right: ProfileId,
        counts: &[N],
    ) -> Option<N> {
        let a = self.cells[left];
        let b = self.cells[right];
        if (a.max(b) != MISSING) & self.is_set(a.max(b)) {
            return self.rarest_in_sets(left, right, counts);
        }
        counts.get(a.index()).copied().filter(|_| a == b)
    }

    #[cold]
    fn rarest_in_sets<N: Copy + Ord>(
        &self,
        left: ProfileId,
        right: ProfileId,
        counts: &[N],
    ) -> Option<N> {
        self.shared(left, right).map(|value| counts[value]).min()
    }

    /// Brings some profiles' cells into the cache.
    pub fn prefetch(&self, profiles: &[ProfileId]) {
        profiles.iter().for_each(|&profile| prefetch(&self.cells, profile.index()));
    }

    /// Brings what a list by value says of some profiles into the cache.
    pub fn prefetch_from<T: Copy>(&self, by_value: &[T], profiles: &[ProfileId]) {
        profiles.iter().for_each(|&profile| prefetch(by_value, self.some_value(profile).index()));
    }

    /// Brings the words of some profiles' first values into the cache.
    pub fn prefetch_words(&self, profiles: &[ProfileId]) {
        let cells = profiles.iter().filter_map(|&profile| self.cell(profile));
        self.sets.prefetch(cells.filter_map(|cell| cell.0.checked_sub(self.values.len() as u32)));
        self.words().of_value.prefetch(profiles.iter().filter_map(|&profile| self.first(profile)));
    }

    /// A profile's value if it has just one, found without a branch.
    #[inline]
    fn some_value(&self, profile: ProfileId) -> ValueId {
        self.cells[profile].min(ValueId::new(self.values.len()))
    }

    /// Keeps only some profiles, in their order.
    fn keep(&mut self, profiles: &[impl Id]) {
        self.cells = profiles.iter().map(|&profile| self.cells[profile.into_index()]).collect();
    }

    /// For each value, the profiles that hold it, in order.
    pub fn profiles_by_value(&self) -> Lists<ProfileId> {
        let held = self
            .profiles()
            .flat_map(|profile| self.values_of(profile).iter().map(move |&value| (value, profile)));
        Lists::grouped(self.values.len(), held)
    }

    #[inline]
    pub fn words(&self) -> &Words {
        self.words.get_or_init(|| Words::of(self))
    }

    /// A field with one profile per text, for testing what reads fields.
    #[cfg(test)]
    pub fn sample(cleaner: Cleaner, texts: &[&str]) -> Self {
        let dictionary = crate::io::table::Dictionary::of(&[texts.iter().map(Some).collect()]);
        let column = cleaned::Column::of(dictionary, &[cleaner], &clean::vocabulary::GENERAL);
        Self::build(texts.len(), &[column.reading(0)])
    }
}
