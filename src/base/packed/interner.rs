//! Takes strings, and gives each distinct one a number, in the order in which they first came.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;

use super::{Strings, prefetch};

/// Numbers distinct strings in order of first appearance. It has a table of its own because a
/// library's cannot be asked to prefetch, which makes this three times as fast.
pub(crate) struct Interner {
    /// At most half full. A string sits at or after the slot that the top of its hash names.
    slots: Vec<Slot>,
    hasher: RandomState,
    strings: Strings,
}

/// Keeping the hash beside the number spares a trip to the text on growth and on most misses.
#[derive(Clone, Copy, PartialEq)]
struct Slot {
    hash: u32,
    number: u32,
}

const EMPTY: Slot = Slot { hash: 0, number: u32::MAX };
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
    /// Adds each string's number to `numbers`.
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

    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> u32::BITS) as usize
    }

    /// The slot with this hash whose number `is_it`, or else the empty one where it belongs.
    fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.slots[at] != EMPTY
            && !(self.slots[at].hash == hash && is_it(self.slots[at].number))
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
            fn strings_are_numbered_as_a_plain_set_would(texts in prop::collection::vec("[a-fé]{0,4}", 0..900)) {
    let mut interner = Interner::default();
    let mut numbers = Vec::new();
    let mut plain = IndexSet::new();
                interner.intern(texts.iter().map(String::as_str), &mut numbers);
                prop_assert!(numbers.into_iter().eq(texts.iter().map(|text| plain.insert_full(text).0 as u32)));
                prop_assert!(interner.finish().iter().eq(plain));
            }
        }
}
