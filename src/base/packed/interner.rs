//! String interning, by which each distinct raw value of a column is cleaned only once.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::{Strings, prefetch};

/// Numbers distinct strings in order of first appearance. The hash table is written here because a
/// library's table cannot be asked to prefetch, and prefetching makes this about twice as fast.
pub(crate) struct Interner {
    /// A hash table with linear probing, which is kept at most half full.
    slots: Vec<Slot>,
    hasher: RandomState,
    strings: Strings,
}

/// An entry of the hash table. The hash is kept so that growing the table, and most failed
/// look-ups, need not read the string.
#[derive(Clone, Copy, PartialEq)]
struct Slot {
    hash: u32,
    number: u32,
}

const EMPTY: Slot = Slot { hash: 0, number: u32::MAX };
/// This many strings are hashed and prefetched together, before any is looked up.
const BATCH: usize = 64;

impl Default for Interner {
    fn default() -> Self {
        Self {
            slots: vec![EMPTY; 4 * BATCH],
            hasher: RandomState::default(),
            strings: Strings::default(),
        }
    }
}

impl Interner {
    /// Appends each string's number to `numbers`. A string not seen before gets the next number.
    pub fn intern<'a>(
        &mut self,
        strings: impl IntoIterator<Item = &'a str>,
        numbers: &mut Vec<u32>,
    ) {
        let mut strings = strings.into_iter().fuse();
        let mut batch = Vec::with_capacity(BATCH);
        let mut likely = Vec::with_capacity(BATCH);
        loop {
            if 2 * (self.strings.len() + BATCH) > self.slots.len() {
                self.grow();
            }
            for string in strings.by_ref().take(BATCH) {
                let hash = self.hasher.hash_one(string) as u32;
                prefetch(&self.slots, self.home(hash));
                batch.push((hash, string));
            }
            if batch.is_empty() {
                return;
            }
            likely.clear();
            likely.extend(
                batch.iter().map(|&(hash, _)| self.slots[self.find(hash, |_| true)].number),
            );
            self.strings
                .prefetch(likely.iter().map(|&number| number.min(self.strings.len() as u32)));
            numbers.extend(batch.drain(..).map(|(hash, string)| self.number(hash, string)));
        }
    }

    /// Returns the distinct strings, in the order of their numbers.
    pub fn finish(self) -> Strings {
        self.strings
    }

    fn number(&mut self, hash: u32, string: &str) -> u32 {
        let at = self.find(hash, |number| self.strings.is(number, string));
        if self.slots[at] == EMPTY {
            self.slots[at] = Slot { hash, number: self.strings.len() as u32 };
            self.strings.push(string);
        }
        self.slots[at].number
    }

    /// Returns the slot at which the search for a hash begins.
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> u32::BITS) as usize
    }

    /// Finds the slot that has this hash and a number that `is_wanted` accepts. If there is none,
    /// returns the empty slot where the hash belongs.
    fn find(&self, hash: u32, is_wanted: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.slots[at] != EMPTY
            && !(self.slots[at].hash == hash && is_wanted(self.slots[at].number))
        {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    fn grow(&mut self) {
        let larger = vec![EMPTY; 2 * self.slots.len()];
        for slot in
            std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != EMPTY)
        {
            let at = self.find(slot.hash, |_| false);
            self.slots[at] = slot;
        }
    }
}

#[cfg(test)]
mod tests {
    use indexmap::IndexSet;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 50, ..crate::base::seeded::property_config() })]

        #[test]
        fn strings_are_numbered_as_a_plain_set_would(
            texts in prop::collection::vec("[a-fé]{0,4}", 0..900),
        ) {
            let mut interner = Interner::default();
            let mut numbers = Vec::new();
            let mut plain = IndexSet::new();
            interner.intern(texts.iter().map(String::as_str), &mut numbers);
            let expected = texts.iter().map(|text| plain.insert_full(text).0 as u32);
            prop_assert!(numbers.into_iter().eq(expected));
            prop_assert!(interner.finish().iter().eq(plain));
        }
    }
}
