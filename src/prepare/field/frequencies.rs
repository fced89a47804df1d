//! Records how common each value and word is in a whole input, so that records which arrive later,
//! or on another machine, are scored by the same counts.
//!
//! Counts are keyed by the hash of a value or word, so no text is kept. A value or word that was
//! never seen counts as 1.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use polars_buffer::Buffer;
use serde::{Deserialize, Serialize};

use super::Field;
use crate::base::seeded::hash_text;

/// The things that can be counted in a field. An "owner" is a guess at one real organisation or
/// person; see [`Owners`](super::Owners).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Counted {
    ValuesPerWord,
    /// How many values hold each run of characters of the given length.
    ValuesPerGram(usize),
    OwnersPerValue,
    OwnersPerWord,
    RowsPerValue,
    /// How many names begin with each sequence of words; see [`Starts`](super::Starts).
    ValuesPerStart,
    /// How many names begin with each sequence of words and have further words after it.
    ValuesPastStart,
    /// The total that a comparison's term frequencies are divided by. The number is the
    /// comparison's position in the config.
    Holders(usize),
}

/// A count of n-grams is saved under this number plus the length of its n-grams.
const FIRST_GRAM_NUMBER: usize = 16;
/// A comparison's total is saved under this number plus the comparison's position.
const FIRST_HOLDERS_NUMBER: usize = 32;

impl Counted {
    /// Returns the number that stands for this kind of count in saved models and stores.
    fn number(self) -> u64 {
        match self {
            Self::ValuesPerWord => 0,
            Self::OwnersPerValue => 1,
            Self::OwnersPerWord => 2,
            Self::RowsPerValue => 3,
            Self::ValuesPerStart => 4,
            Self::ValuesPastStart => 5,
            Self::ValuesPerGram(length) => (FIRST_GRAM_NUMBER + length) as u64,
            Self::Holders(comparison) => (FIRST_HOLDERS_NUMBER + comparison) as u64,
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
            number @ ..FIRST_HOLDERS_NUMBER => Self::ValuesPerGram(number - FIRST_GRAM_NUMBER),
            number => Self::Holders(number - FIRST_HOLDERS_NUMBER),
        }
    }

    /// Returns the key under which [`Frequencies`] keeps this count for the field at a position.
    pub fn name(self, field: usize) -> u64 {
        (field as u64) << 32 | self.number()
    }
}

/// The tables of counts for all fields. New frequencies record each table as it is counted. Frozen
/// frequencies answer from their tables, so that nothing is counted again.
#[derive(Default)]
pub(crate) struct Frequencies {
    count_tables: Mutex<BTreeMap<u64, Arc<CountTable>>>,
    is_frozen: bool,
}

/// A table from hashes to counts. Counts of 1 are not stored, since a hash that is not in the table
/// counts as 1.
pub(crate) struct CountTable {
    pub total: u64,
    /// An open-addressed hash table, as it is saved, so that opening it copies nothing. A slot is
    /// eight little-endian bytes. It holds the top 40 bits of a hash above a 24-bit count, or is
    /// zero if it is empty.
    slots: Buffer<u8>,
}

type Slot = [u8; 8];

const COUNT_MASK: u64 = (1 << 24) - 1;

impl CountTable {
    pub fn new(counts: &[u32], total: u64, hash: impl Fn(u32) -> u64) -> Self {
        let listed = || counts.iter().zip(0..).filter(|&(&count, _)| count != 1);
        let mut slots = vec![Slot::default(); listed().count() * 3 / 2 + 1];
        for (&count, hash) in listed().map(|(count, key)| (count, hash(key))) {
            let (position, _) = find(&slots, hash);
            slots[position] = (hash & !COUNT_MASK | u64::from(count).min(COUNT_MASK)).to_le_bytes();
        }
        Self { total, slots: slots.into_flattened().into() }
    }

    fn slots(&self) -> &[Slot] {
        self.slots.as_chunks().0
    }

    pub fn get(&self, hash: u64) -> u32 {
        match find(self.slots(), hash) {
            (_, 0) => 1,
            (_, slot) => (slot & COUNT_MASK) as u32,
        }
    }
}

/// Returns the position and the contents of the slot that has a hash, or where the hash belongs.
fn find(slots: &[Slot], hash: u64) -> (usize, u64) {
    let mut position = ((u128::from(hash & !COUNT_MASK) * slots.len() as u128) >> 64) as usize;
    loop {
        let slot = u64::from_le_bytes(slots[position]);
        if slot == 0 || slot ^ hash <= COUNT_MASK {
            return (position, slot);
        }
        position = if position + 1 == slots.len() { 0 } else { position + 1 };
    }
}

impl Frequencies {
    fn tables(&self) -> MutexGuard<'_, BTreeMap<u64, Arc<CountTable>>> {
        self.count_tables.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes frozen frequencies from tables that were counted elsewhere. Each table comes with the
    /// position of its field.
    pub fn given(count_tables: impl Iterator<Item = (usize, Counted, CountTable)>) -> Arc<Self> {
        let count_tables = count_tables
            .map(|(field, counted, count_table)| (counted.name(field), Arc::new(count_table)));
        Arc::new(Self { count_tables: Mutex::new(count_tables.collect()), is_frozen: true })
    }

    /// Lists what has been counted, each with the position of the field that it was counted in.
    pub fn recorded(&self) -> Vec<(usize, Counted)> {
        self.tables()
            .keys()
            .map(|&name| ((name >> 32) as usize, Counted::numbered(name as u32)))
            .collect()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (&name, count_table) in self.tables().iter() {
            let head = [name, count_table.total, count_table.slots().len() as u64];
            bytes.extend(head.map(u64::to_le_bytes).as_flattened());
            bytes.extend(&count_table.slots[..]);
        }
        bytes
    }

    /// Returns a frozen copy, which answers from the counts recorded so far and records no more.
    pub fn frozen(&self) -> Arc<Self> {
        let count_tables = self.tables().clone();
        Arc::new(Self { count_tables: Mutex::new(count_tables), is_frozen: true })
    }

    /// Reads frozen frequencies that [`Self::to_bytes`] wrote, or returns `None` if the bytes are
    /// damaged.
    pub fn from_bytes(bytes: Vec<u8>) -> Option<Arc<Self>> {
        let mut rest = Buffer::from(bytes);
        let mut count_tables = BTreeMap::new();
        while !rest.is_empty() {
            let head: [Slot; 3] = *rest.as_chunks().0.first_chunk()?;
            let [name, total, length] = head.map(u64::from_le_bytes);
            let end = (length as usize).checked_add(head.len())?.checked_mul(size_of::<Slot>())?;
            let slots =
                (end <= rest.len()).then(|| rest.clone().sliced(size_of_val(&head)..end))?;
            let count_table = CountTable { total, slots };
            let has_room = count_table.slots().contains(&Slot::default());
            count_tables.insert(name, Arc::new(has_room.then_some(count_table)?));
            rest = rest.sliced(end..);
        }
        Some(Arc::new(Self { count_tables: Mutex::new(count_tables), is_frozen: true }))
    }
}

/// A field's link to the frequencies of its run, with the field's position among the fields.
pub(super) struct Share {
    pub frequencies: Arc<Frequencies>,
    pub field: usize,
}

impl Field {
    pub fn count_table(&self, counted: Counted) -> Option<Arc<CountTable>> {
        let share = self.share.as_ref()?;
        share.frequencies.tables().get(&counted.name(share.field)).cloned()
    }

    /// Returns a count for each key in `0..keys`, and a total.
    ///
    /// If the field has frozen frequencies, the counts are looked up there by each key's `hash`.
    /// Otherwise `count` computes them, and they are recorded if the field has frequencies that are
    /// not frozen.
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
            // Computing all the hashes first lets the cache misses of the lookups overlap.
            let hashes: Vec<u64> = (0..keys as u32).map(hash).collect();
            return (
                hashes.into_iter().map(|hash| count_table.get(hash)).collect(),
                count_table.total,
            );
        }
        let (counts, total) = count();
        if !share.frequencies.is_frozen {
            let count_table = Arc::new(CountTable::new(&counts, total, hash));
            share.frequencies.tables().insert(counted.name(share.field), count_table);
        }
        (counts, total)
    }

    /// Returns a count for each of the field's values, and a total, as [`Self::counts`] does.
    pub fn counts_by_value(
        &self,
        counted: Counted,
        count: impl FnOnce() -> (Vec<u32>, u64),
    ) -> (Vec<u32>, u64) {
        self.counts(counted, self.values.len(), |code| hash_text(&self.values[code]), count)
    }

    /// Returns a single total, from frozen frequencies or else from `count`, as [`Self::counts`]
    /// does.
    pub fn total(&self, counted: Counted, count: impl FnOnce() -> u64) -> u64 {
        self.counts(counted, 0, u64::from, || (Vec::new(), count())).1
    }
}
