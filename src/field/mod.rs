//! Columns to distinct values, each cleaned once, and a code per record.

pub(crate) mod address;
mod build;
pub(crate) mod date;
pub(crate) mod email;
pub(crate) mod fold;
pub(crate) mod identifier;
mod legal_form;
pub(crate) mod number;
pub(crate) mod organisation;
pub(crate) mod person;
pub(crate) mod phone;
pub(crate) mod placeholder;
pub(crate) mod postcode;
mod profile;
mod recipe;
mod text;
pub(crate) mod url;
mod vectors;
mod words;

use std::hint::black_box;
use std::sync::OnceLock;

pub(crate) use profile::{Owners, Profiles};
pub(crate) use recipe::{Cleaner, Reading, Recipe, recipe_of};
pub(crate) use vectors::Vectors;
pub(crate) use words::{Word, Words};

use crate::packed::{Lists, Strings};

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
    #[inline]
    pub fn agree(&self, left: u32, right: u32) -> Option<bool> {
        let (a, b) = (self.cell(left)?, self.cell(right)?);
        Some(a == b || self.is_set(a.max(b)) && self.shared(left, right).next().is_some())
    }

    /// Whether a cell that is not missing holds several values.
    #[inline]
    pub fn is_set(&self, cell: u32) -> bool {
        cell as usize >= self.values.len()
    }

    /// The least of the `counts` of the values that two rows have in common.
    #[inline]
    pub fn rarest_shared(&self, left: u32, right: u32, counts: &[u32]) -> Option<u32> {
        let (a, b) = (self.cell(left)?, self.cell(right)?);
        if self.is_set(a.max(b)) {
            return self.shared(left, right).map(|code| counts[code as usize]).min();
        }
        (a == b).then(|| counts[a as usize])
    }

    /// Brings the right rows' cells into the cache. A loop this plain lets the processor wait for
    /// many at once, where comparing would wait for one after another.
    pub fn fetch(&self, pairs: &[Pair]) {
        black_box(pairs.iter().fold(0, |all, &(_, right)| all ^ self.cells[right as usize]));
    }

    /// The same for the words of their values.
    pub fn fetch_words(&self, pairs: &[Pair]) {
        let words = &self.words().of_value;
        let Some(last) = (words.len() as u32).checked_sub(1) else { return };
        let first_word =
            |row: u32| words[self.cells[row as usize].min(last)].first().map_or(0, |word| word.number);
        black_box(pairs.iter().fold(0, |all, &(left, right)| all ^ first_word(left) ^ first_word(right)));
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
        self.words.get_or_init(|| Words::of(&self.values))
    }

    /// A field with one row per text, for testing what reads fields.
    #[cfg(test)]
    pub fn sample(cleaner: Cleaner, texts: &[&str]) -> Self {
        let dictionary = crate::table::Dictionary::of(&[texts.iter().map(Some).collect()]);
        Self::build(texts.len(), &[(&dictionary, cleaner)])
    }
}
