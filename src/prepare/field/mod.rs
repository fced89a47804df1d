//! Cleans columns into fields, which are all that matching reads.
//!
//! A **field** holds the distinct cleaned values of one or more columns, and says which of them
//! each profile has. A **profile** is a group of records that are equal after cleaning. A
//! **recipe** says which columns and cleaners make a field.
//!
//! Values are numbered in sorted order, so their ids do not depend on the order of the records. A
//! blank or a placeholder such as "N/A" is no value, and agrees with nothing. Each kind of value
//! has its cleaner in `clean`.

mod aliases;
mod build;
pub(crate) mod clean;
mod cleaned;
mod counted_keys;
mod derived;
pub(crate) mod embeddings;
mod failed_checks;
mod frequencies;
mod listed;
mod marks;
pub(crate) mod portable;
mod profile;
mod query;
mod recipe;
mod row_marks;
mod stand_ins;
mod starts;
mod vectors;
mod whole;
mod words;

use std::sync::OnceLock;

pub(crate) use aliases::read_aliases;
pub(crate) use build::{RecordFields, date_orders};
pub(crate) use failed_checks::failed_checks;
pub(crate) use frequencies::{CountTable, Counted, Frequencies};
pub(crate) use listed::Listed;
pub(crate) use marks::{alias_recipe, is_of_marks, mark_recipes, source_recipe, unmixed_recipe};
pub(crate) use profile::{Owners, Profiles};
pub(crate) use query::{Query, WordNumbers, extend_phrase, phrase_hash};
pub(crate) use recipe::{
    Cleaner, Reading, Recipe, compares_roots, identifier_recipe, key_recipes, meaning_recipe,
    name_recipe, recipe_of, type_recipe,
};
pub(crate) use row_marks::marks_of_rows;
pub(crate) use stand_ins::StandIns;
pub(crate) use starts::{Start, Starts};
pub(crate) use vectors::{GramNumbers, Postings, Vectors, Weighing, gram_hashes, idf};
pub(crate) use words::{Word, WordTexts, Words, split as split_words};

use rayon::prelude::*;

use crate::base::ids::{Id, ProfileId, ValueId};
use crate::base::packed::{Lists, Strings, prefetch};
use crate::base::seeded::hash_text;

const MISSING: ValueId = ValueId::NONE;

/// The distinct cleaned values of some columns, and which of them each profile holds: none, one or
/// several. Until [`Profiles`] has grouped the records, every record is a profile.
#[derive(Default)]
pub(crate) struct Field {
    /// The distinct values. They are sorted, so that their ids do not depend on the order of the
    /// records.
    pub values: Strings,
    /// For each profile, the id of its only value, the id of its set of values, or `MISSING`. The
    /// ids of sets follow the ids of values.
    cells: Vec<ValueId>,
    sets: Lists<ValueId>,
    words: OnceLock<Words>,
    share: Option<frequencies::Share>,
    /// A vector for each value. It is empty except in the field that `[semantic]` configures.
    pub embeddings: embeddings::Embeddings,
}

impl Field {
    pub fn profiles(&self) -> impl Iterator<Item = ProfileId> + Clone + use<> {
        ProfileId::all(self.cells.len())
    }

    /// Returns an id that two profiles share exactly when they hold the same values, or `None` if
    /// the profile has no value. Unless the id [is a set](Self::is_set), it is that of the
    /// profile's only value.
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

    /// Returns the hash of each value, indexed by value id. Hashing in this order reads memory in
    /// sequence, where hashing profile by profile would miss the cache.
    pub fn hashes(&self) -> Vec<u64> {
        ValueId::par_all(self.values.len()).map(|value| hash_text(&self.values[value])).collect()
    }

    /// Returns the values that two profiles have in common.
    pub fn shared(&self, left: ProfileId, right: ProfileId) -> impl Iterator<Item = ValueId> {
        let right = self.values_of(right);
        // A bit filter of the right profile's values skips most searches of its list, which would
        // otherwise cost the product of the two lists' lengths.
        let mut bits = [0_u64; 16];
        let place = |value: &ValueId| (value.index() / 64 % 16, 1 << (value.0 % 64));
        right.iter().map(place).for_each(|(word, bit)| bits[word] |= bit);
        self.values_of(left).iter().copied().filter(move |value| {
            let (word, bit) = place(value);
            bits[word] & bit != 0 && right.contains(value)
        })
    }

    /// Returns whether two profiles have a value in common, or `None` if either has no value.
    #[inline(always)]
    pub fn agree(&self, left: ProfileId, right: ProfileId) -> Option<bool> {
        let a = self.cells[left];
        let b = self.cells[right];
        // The processor cannot predict which cells are missing or equal, so those cases are
        // computed without a branch. Only a cell with several values takes one.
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

    /// Returns whether a cell holds several values. The cell must not be missing.
    #[inline]
    pub fn is_set(&self, cell: ValueId) -> bool {
        cell.index() >= self.values.len()
    }

    /// Returns the lowest count among the values that two profiles share, or `None` if they share
    /// none. `counts` is indexed by value id.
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

    /// Prefetches the cells of some profiles into the processor's cache.
    pub fn prefetch(&self, profiles: &[ProfileId]) {
        profiles.iter().for_each(|&profile| prefetch(&self.cells, profile.index()));
    }

    /// Prefetches, for each of some profiles, the item of `by_value` that belongs to its value.
    pub fn prefetch_from<T: Copy>(&self, by_value: &[T], profiles: &[ProfileId]) {
        profiles.iter().for_each(|&profile| prefetch(by_value, self.some_value(profile).index()));
    }

    /// Prefetches the words of each profile's first value into the processor's cache.
    pub fn prefetch_words(&self, profiles: &[ProfileId]) {
        let cells = profiles.iter().filter_map(|&profile| self.cell(profile));
        self.sets.prefetch(cells.filter_map(|cell| cell.0.checked_sub(self.values.len() as u32)));
        self.words().of_value.prefetch(profiles.iter().filter_map(|&profile| self.first(profile)));
    }

    /// Returns a profile's value if it has exactly one, and otherwise the id just past the last
    /// value. It takes no branch, which suits prefetching.
    #[inline]
    fn some_value(&self, profile: ProfileId) -> ValueId {
        self.cells[profile].min(ValueId::new(self.values.len()))
    }

    /// Keeps only the given profiles, and renumbers them in the given order.
    fn keep(&mut self, profiles: &[impl Id]) {
        self.cells = profiles.iter().map(|&profile| self.cells[profile.into_index()]).collect();
    }

    /// Lists, for each value, the profiles that hold it, in ascending order.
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

    /// Makes a field with one profile for each text, for testing code that reads fields.
    #[cfg(test)]
    pub fn sample(cleaner: Cleaner, texts: &[&str]) -> Self {
        let dictionary = crate::io::table::Dictionary::of(&[texts.iter().map(Some).collect()]);
        let column = cleaned::Column::of(dictionary, &[cleaner], &clean::vocabulary::GENERAL);
        Self::build(texts.len(), &[column.reading(0)])
    }
}
