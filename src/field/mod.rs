//! Columns to distinct values, each cleaned once, and a code per record.

mod build;
pub(crate) mod clean;
mod cleaned;
pub(crate) mod derived;
pub(crate) mod embeddings;
mod frequencies;
pub(crate) mod portable;
mod profile;
mod recipe;
mod vectors;
mod whole;
mod words;

use std::sync::OnceLock;

pub(crate) use build::date_orders;
pub(crate) use frequencies::{CountTable, Counted, Frequencies};
pub(crate) use profile::{Owners, Profiles};
pub(crate) use recipe::{Cleaner, Reading, Recipe, key_recipes, meaning_recipe, recipe_of};
pub(crate) use vectors::{Vectors, gram_hashes, idf};
pub(crate) use words::{Word, Words};

use crate::packed::{Lists, Strings, prefetch};

const MISSING: u32 = u32::MAX;

/// Two rows of a field, which after cleaning are two profiles.
pub(crate) type Pair = (u32, u32);

/// Cleaned values, and the codes of those that each row holds: none, one or several.
#[derive(Default)]
pub(crate) struct Field {
    /// Sorted, so that codes do not depend on the order of the records.
    pub values: Strings,
    /// A code, or `values.len()` plus a position in `sets`, or `MISSING`.
    cells: Vec<u32>,
    sets: Lists<u32>,
    words: OnceLock<Words>,
    share: Option<frequencies::Share>,
    /// Only the field of `[semantic]` has any.
    pub embeddings: embeddings::Embeddings,
}

impl Field {
    pub fn rows(&self) -> u32 {
        self.cells.len() as u32
    }

    /// A number that two rows share exactly when they hold the same values.
    #[inline]
    pub fn cell(&self, row: u32) -> Option<u32> {
        Some(self.cells[row as usize]).filter(|&cell| cell != MISSING)
    }

    #[inline]
    pub fn codes(&self, row: u32) -> &[u32] {
        let cell = &self.cells[row as usize];
        match cell.checked_sub(self.values.len() as u32) {
            None => std::slice::from_ref(cell),
            Some(_) if *cell == MISSING => &[],
            Some(set) => &self.sets[set],
        }
    }

    #[inline]
    pub fn first(&self, row: u32) -> Option<u32> {
        self.codes(row).first().copied()
    }

    /// The codes that two rows have in common.
    pub fn shared(&self, left: u32, right: u32) -> impl Iterator<Item = u32> {
        let right = self.codes(right);
        self.codes(left).iter().copied().filter(|code| right.contains(code))
    }

    /// Whether two rows have a value in common; unknown if either has none.
    #[inline(always)]
    pub fn agree(&self, left: u32, right: u32) -> Option<bool> {
        let (a, b) = (self.cells[left as usize], self.cells[right as usize]);
        // Which cells are missing or equal cannot be predicted, so only sets take a branch.
        let (are_present, has_set) = (a.max(b) != MISSING, self.is_set(a.max(b)));
        if are_present & has_set {
            return Some(self.sets_meet(left, right));
        }
        are_present.then_some(a == b)
    }

    #[cold]
    fn sets_meet(&self, left: u32, right: u32) -> bool {
        self.shared(left, right).next().is_some()
    }

    /// Whether a cell that is not missing holds several values.
    #[inline]
    pub fn is_set(&self, cell: u32) -> bool {
        cell as usize >= self.values.len()
    }

    /// The least of the `counts` of the values that two rows have in common.
    #[inline(always)]
    pub fn rarest_shared<N: Copy + Ord>(&self, left: u32, right: u32, counts: &[N]) -> Option<N> {
        let (a, b) = (self.cells[left as usize], self.cells[right as usize]);
        if (a.max(b) != MISSING) & self.is_set(a.max(b)) {
            return self.rarest_in_sets(left, right, counts);
        }
        counts.get(a as usize).copied().filter(|_| a == b)
    }

    #[cold]
    fn rarest_in_sets<N: Copy + Ord>(&self, left: u32, right: u32, counts: &[N]) -> Option<N> {
        self.shared(left, right).map(|code| counts[code as usize]).min()
    }

    /// Brings some rows' cells into the cache.
    pub fn prefetch(&self, rows: &[u32]) {
        rows.iter().for_each(|&row| prefetch(&self.cells, row as usize));
    }

    /// Brings what a list by value says of some rows into the cache.
    pub fn prefetch_from<T: Copy>(&self, by_value: &[T], rows: &[u32]) {
        rows.iter().for_each(|&row| prefetch(by_value, self.some_code(row) as usize));
    }

    /// Brings the words of some rows' values into the cache.
    pub fn prefetch_words(&self, rows: &[u32]) {
        self.words().of_value.prefetch(rows.iter().map(|&row| self.some_code(row)));
    }

    /// A row's code if it has just one, found without a branch.
    #[inline]
    fn some_code(&self, row: u32) -> u32 {
        self.cells[row as usize].min(self.values.len() as u32)
    }

    /// Keeps only some rows, in their order.
    fn keep(&mut self, rows: &[u32]) {
        self.cells = rows.iter().map(|&row| self.cells[row as usize]).collect();
    }

    /// For each value, the rows that hold it, in order.
    pub fn rows_by_value(&self) -> Lists<u32> {
        let held = (0..self.rows()).flat_map(|row| self.codes(row).iter().map(move |&code| (code, row)));
        Lists::grouped(self.values.len(), held)
    }

    #[inline]
    pub fn words(&self) -> &Words {
        self.words.get_or_init(|| Words::of(self))
    }

    /// A field with one row per text, for testing what reads fields.
    #[cfg(test)]
    pub fn sample(cleaner: Cleaner, texts: &[&str]) -> Self {
        let dictionary = crate::table::Dictionary::of(&[texts.iter().map(Some).collect()]);
        let column = cleaned::Column::of(dictionary, &[cleaner]);
        Self::build(texts.len(), &[column.reading(0)])
    }
}
