//! Cleans each distinct value of a column once, in parallel, with every cleaner that some field
//! needs. A distinct raw value is called an **entry** of the column's dictionary.

use rayon::prelude::*;

use super::Cleaner;
use super::clean::vocabulary::Vocabulary;
use super::recipe::Entry;
use crate::base::packed::Strings;
use crate::io::table::{Dictionary, ITEM_SEPARATOR};

/// A row keeps no more than this many values, because comparing two rows costs the product of their
/// counts of values.
const MOST_VALUES_PER_ROW: usize = 64;

pub(super) struct Column {
    /// For each row, the position of its raw value among the column's distinct values.
    entries: Vec<u32>,
    /// The cleaned values. Distinct values are cleaned in runs of a few thousand, and each run has
    /// one chunk for each cleaner.
    runs: Vec<Vec<Chunk>>,
}

/// The cleaned values of some consecutive raw values, and how many each raw value gave.
#[derive(Default, Clone)]
struct Chunk {
    values: Strings,
    counts: Vec<u8>,
}

/// The values that one cleaner made of a column.
pub(super) struct Cleaned<'a> {
    pub entries: &'a [u32],
    chunks: Vec<&'a Chunk>,
}

impl Column {
    pub fn of(dictionary: Dictionary, cleaners: &[Cleaner], vocabulary: &Vocabulary) -> Self {
        const RUN: usize = 4096;
        let raw = &dictionary.values;
        let has_lists = raw.has_any(ITEM_SEPARATOR);
        let clean_run = |start: usize| {
            let mut chunks = vec![Chunk::default(); cleaners.len()];
            let mut found = Vec::new();
            for number in start..raw.len().min(start + RUN) {
                let entry = Entry::new(&raw[number as u32], has_lists, vocabulary);
                for (&cleaner, chunk) in cleaners.iter().zip(&mut chunks) {
                    entry.clean(cleaner, &mut found);
                    found.truncate(MOST_VALUES_PER_ROW);
                    chunk.counts.push(found.len() as u8);
                    found.drain(..).for_each(|value| chunk.values.push(&value));
                }
            }
            chunks
        };
        let runs =
            (0..raw.len()).into_par_iter().step_by(RUN).with_max_len(1).map(clean_run).collect();
        Self { entries: dictionary.codes, runs }
    }

    pub fn reading(&self, cleaner: usize) -> Cleaned<'_> {
        Cleaned {
            entries: &self.entries,
            chunks: self.runs.iter().map(|run| &run[cleaner]).collect(),
        }
    }
}

impl Cleaned<'_> {
    /// Returns the cleaned values of all the column's distinct raw values, end to end.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.chunks.iter().flat_map(|chunk| chunk.values.iter())
    }

    /// Returns how many cleaned values there are in all.
    pub fn count(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.values.len()).sum()
    }

    /// Returns how many cleaned values each distinct raw value gave.
    pub fn counts(&self) -> impl Iterator<Item = usize> {
        self.chunks.iter().flat_map(|chunk| &chunk.counts).map(|&count| count.into())
    }
}
