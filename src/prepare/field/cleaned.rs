//! Takes a column's distinct values, and gives them cleaned in every way that some field reads
//! them.

use rayon::prelude::*;

use super::Cleaner;
use super::clean::vocabulary::Vocabulary;
use super::recipe::Entry;
use crate::base::packed::Strings;
use crate::io::table::{Dictionary, ITEM_SEPARATOR};

/// Comparing two rows costs the product of their counts of values.
const MOST_VALUES_PER_ROW: usize = 64;

pub(super) struct Column {
    /// Each row's entry in the dictionary.
    entries: Vec<u32>,
    /// For each run of entries, a chunk for each cleaner.
    runs: Vec<Vec<Chunk>>,
}

/// The cleaned values of consecutive entries, and how many each entry gave.
#[derive(Default, Clone)]
struct Chunk {
    values: Strings,
    counts: Vec<u8>,
}

/// What one cleaner made of a column.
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
    /// All entries' values, end to end.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.chunks.iter().flat_map(|chunk| chunk.values.iter())
    }

    /// How many those are.
    pub fn count(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.values.len()).sum()
    }

    /// How many values each entry has.
    pub fn counts(&self) -> impl Iterator<Item = usize> {
        self.chunks.iter().flat_map(|chunk| &chunk.counts).map(|&count| count.into())
    }
}
