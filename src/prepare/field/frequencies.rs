//! Takes counts over a whole input, and gives them again for later records, so that those are
//! judged alike.
//!
//! Counts go by the hash of a value or word, so no text is kept. Whatever was never seen counts as
//! 1.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Field, Starts, Words, gram_hashes};
use crate::base::seeded::hash_text;

/// What is counted in a field.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Counted {
    ValuesPerWord,
    /// By the length of a gram.
    ValuesPerGram(usize),
    OwnersPerValue,
    OwnersPerWord,
    RowsPerValue,
    /// Of the [`Starts`] of names.
    ValuesPerStart,
    /// The same, of the names that go on after it.
    ValuesPastStart,
    /// The sum that term frequencies are shares of, by the position of their comparison.
    Holders(usize),
}

impl Counted {
    /// As it is saved.
    fn number(self) -> u64 {
        match self {
            Self::ValuesPerWord => 0,
            Self::OwnersPerValue => 1,
            Self::OwnersPerWord => 2,
            Self::RowsPerValue => 3,
            Self::ValuesPerStart => 4,
            Self::ValuesPastStart => 5,
            Self::ValuesPerGram(length) => 16 + length as u64,
            Self::Holders(comparison) => 32 + comparison as u64,
        }
    }

    fn numbered(number: u32) -> Self {
        match number as usize {
            0 => Self::ValuesPerWord,
            1 => Self::OwnersPerValue,
            2 => Self::OwnersPerWord,
            3 => Self::RowsPerValue,
            4 => Self::ValuesPerStart,
            5 => Self::ValuesPastStart,
            number @ ..32 => Self::ValuesPerGram(number - 16),
            number => Self::Holders(number - 32),
        }
    }

    /// What [`Frequencies`] call this count of the field at a position.
    pub fn name(self, field: usize) -> u64 {
        (field as u64) << 32 | self.number()
    }

    /// The hashes that a value is counted under, with any repeats.
    pub fn keys(self, value: &str) -> Vec<u64> {
        match self {
            Self::ValuesPerWord | Self::OwnersPerWord => Words::hashes(value),
            Self::ValuesPerGram(length) => gram_hashes(value, length).collect(),
            Self::OwnersPerValue | Self::RowsPerValue => vec![hash_text(value)],
            Self::ValuesPerStart => Starts::hashes(value),
            Self::ValuesPastStart => {
                Starts::hashes(value).split_last().map_or(Vec::new(), |(_, shorter)| shorter.into())
            }
            Self::Holders(_) => Vec::new(),
        }
    }
}

/// New frequencies record what is counted. Frozen ones answer in place of any counting.
#[derive(Default)]
pub(crate) struct Frequencies {
    count_tables: Mutex<BTreeMap<u64, Arc<CountTable>>>,
    is_frozen: bool,
}

/// Counts by hash. It lists none of 1, which is also the count of whatever it never saw.
pub(crate) struct CountTable {
    pub total: u64,
    /// An open-addressed table. A slot has the top of a hash above its count, or is zero.
    slots: Vec<u64>,
}

const COUNT_MASK: u64 = (1 << 24) - 1;

impl CountTable {
    pub fn new(counts: &[u32], total: u64, hash: impl Fn(u32) -> u64) -> Self {
        let listed = || counts.iter().zip(0..).filter(|&(&count, _)| count != 1);
        let mut count_table = Self { total, slots: vec![0; listed().count() * 3 / 2 + 1] };
        for (&count, hash) in listed().map(|(count, key)| (count, hash(key))) {
            let slot = count_table.find(hash);
            count_table.slots[slot] = hash & !COUNT_MASK | u64::from(count).min(COUNT_MASK);
        }
        count_table
    }

    fn find(&self, hash: u64) -> usize {
        let mut at = ((u128::from(hash & !COUNT_MASK) * self.slots.len() as u128) >> 64) as usize;
        while self.slots[at] != 0 && self.slots[at] ^ hash > COUNT_MASK {
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
        at
    }

    pub fn get(&self, hash: u64) -> u32 {
        match self.slots[self.find(hash)] {
            0 => 1,
            slot => (slot & COUNT_MASK) as u32,
        }
    }
}

impl Frequencies {
    /// Frozen ones, from counts that were made elsewhere. Each comes with its field's position.
    pub fn given(count_tables: impl Iterator<Item = (usize, Counted, CountTable)>) -> Arc<Self> {
        let count_tables = count_tables
            .map(|(field, counted, count_table)| (counted.name(field), Arc::new(count_table)));
        Arc::new(Self { count_tables: Mutex::new(count_tables.collect()), is_frozen: true })
    }

    /// What has been counted, and in the field at which position.
    pub fn recorded(&self) -> Vec<(usize, Counted)> {
        let count_tables = self.count_tables.lock().unwrap_or_else(PoisonError::into_inner);
        count_tables
            .keys()
            .map(|&name| ((name >> 32) as usize, Counted::numbered(name as u32)))
            .collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (&name, count_table) in
            self.count_tables.lock().unwrap_or_else(PoisonError::into_inner).iter()
        {
            let head = [name, count_table.total, count_table.slots.len() as u64];
            head.iter()
                .chain(&count_table.slots)
                .for_each(|number| bytes.extend(number.to_le_bytes()));
        }
        bytes
    }

    /// What has been recorded so far, to answer in place of counting.
    pub fn frozen(&self) -> Arc<Self> {
        let count_tables = self.count_tables.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Arc::new(Self { count_tables: Mutex::new(count_tables), is_frozen: true })
    }

    /// None if the bytes are not such frequencies.
    pub fn from_bytes(bytes: &[u8]) -> Option<Arc<Self>> {
        let mut numbers = bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        let mut count_tables = BTreeMap::new();
        while let Some(name) = numbers.next() {
            let total = numbers.next()?;
            let length = numbers.next()? as usize;
            let slots: Vec<u64> = numbers.by_ref().take(length).collect();
            let is_whole = slots.len() == length && slots.contains(&0);
            count_tables.insert(name, Arc::new(is_whole.then_some(CountTable { total, slots })?));
        }
        Some(Arc::new(Self { count_tables: Mutex::new(count_tables), is_frozen: true }))
    }
}

/// A field's part of the frequencies.
pub(super) struct Share {
    pub frequencies: Arc<Frequencies>,
    pub field: usize,
}

impl Field {
    pub fn count_table(&self, counted: Counted) -> Option<Arc<CountTable>> {
        let share = self.share.as_ref()?;
        share
            .frequencies
            .count_tables
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&counted.name(share.field))
            .cloned()
    }

    /// A count for each of some `keys`, and a total: those of frozen frequencies, or else what
    /// `count` gives.
    pub fn counts(
        &self,
        counted: Counted,
        keys: usize,
        hash: impl Fn(u32) -> u64,
        count: impl FnOnce() -> (Vec<u32>, u64),
    ) -> (Vec<u32>, u64) {
        let Some(share) = &self.share else { return count() };
        if let Some(count_table) = self.count_table(counted).filter(|_| share.frequencies.is_frozen)
        {
            // Hashing first lets the misses of the cache overlap.
            let hashes: Vec<u64> = (0..keys as u32).map(hash).collect();
            return (
                hashes.into_iter().map(|hash| count_table.get(hash)).collect(),
                count_table.total,
            );
        }
        let (counts, total) = count();
        if !share.frequencies.is_frozen {
            let count_table = Arc::new(CountTable::new(&counts, total, hash));
            share
                .frequencies
                .count_tables
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(counted.name(share.field), count_table);
        }
        (counts, total)
    }

    /// The same, where the keys are the field's values.
    pub fn counts_by_value(
        &self,
        counted: Counted,
        count: impl FnOnce() -> (Vec<u32>, u64),
    ) -> (Vec<u32>, u64) {
        self.counts(counted, self.values.len(), |code| hash_text(&self.values[code]), count)
    }

    /// The same, for a total alone.
    pub fn total(&self, counted: Counted, count: impl FnOnce() -> u64) -> u64 {
        self.counts(counted, 0, u64::from, || (Vec::new(), count())).1
    }
}
