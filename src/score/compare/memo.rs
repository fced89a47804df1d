//! A small cache of one comparison's recent results. It pays because neighbouring pairs mostly
//! repeat their values.
//!
//! A result is kept under two ids. Most comparers use the ids of two values, and one whose level
//! depends on more than a value uses the ids of two profiles. Each comparer has a memo to itself
//! and keeps to one kind of id. An entry holds both ids, so a collision costs time and never gives
//! a wrong result.

use crate::base::ids::{Id, ProfileId, ValueId, ordered};
use crate::prepare::field::Field;

const SLOTS: usize = 1 << 12;

/// Multiplying by 2^32 over the golden ratio spreads consecutive ids over the slots.
const SPREADER: u32 = 0x9e37_79b1;

/// When two lists are compared value by value, only this many values of each list are read.
const MOST_VALUES_COMPARED: usize = 8;

pub(super) struct Memo(Box<[Entry; SLOTS]>);

/// One remembered result. An empty entry has two equal ids, which no caller ever asks for.
#[derive(Clone, Copy, Default)]
struct Entry {
    key: Key,
    result: u8,
}

/// The numbers of two ids, the lower first.
type Key = (u32, u32);

#[inline]
fn key_of<I: Id>(low: I, high: I) -> Key {
    (low.into_index() as u32, high.into_index() as u32)
}

impl Default for Memo {
    fn default() -> Self {
        Self(Box::new([Entry::default(); _]))
    }
}

impl Memo {
    /// Returns the result for two different ids, given in either order. If the memo lacks it,
    /// `judge` is called with the lower id first.
    #[inline]
    pub fn get<I: Id>(&mut self, a: I, b: I, judge: impl FnOnce(I, I) -> u8) -> u8 {
        let (low, high) = ordered(a, b);
        let key = key_of(low, high);
        let entry = self.entry(key);
        if entry.key != key {
            *entry = Entry { key, result: judge(low, high) };
        }
        entry.result
    }

    /// Claims the entry for two ids, and returns true if the memo lacked their result. The caller
    /// must then [`put`](Self::put) that result before it calls [`get`](Self::get).
    #[inline]
    pub fn reserve<I: Id>(&mut self, low: I, high: I) -> bool {
        let key = key_of(low, high);
        std::mem::replace(&mut self.entry(key).key, key) != key
    }

    #[inline]
    pub fn put<I: Id>(&mut self, low: I, high: I, result: u8) {
        let key = key_of(low, high);
        *self.entry(key) = Entry { key, result };
    }

    #[inline]
    fn entry(&mut self, (low, high): Key) -> &mut Entry {
        &mut self.0[low.wrapping_mul(SPREADER).wrapping_add(high) as usize % SLOTS]
    }

    /// Returns the closest level between any value of `left` and any value of `right`. That is
    /// level 0 if they share a value, and `None` if either has no value.
    #[inline]
    pub fn closest(
        &mut self,
        field: &Field,
        left: ProfileId,
        right: ProfileId,
        judge: impl Fn(ValueId, ValueId) -> u8,
    ) -> Option<u8> {
        let a = field.cell(left)?;
        let b = field.cell(right)?;
        if field.agree(left, right)? {
            return Some(0);
        } else if !field.is_set(a.max(b)) {
            return Some(self.get(a, b, judge));
        }
        let values = |profile| field.values_of(profile).iter().copied().take(MOST_VALUES_COMPARED);
        values(left)
            .flat_map(|a| values(right).map(move |b| (a, b)))
            .map(|(a, b)| self.get(a, b, &judge))
            .min()
    }
}
