//! Takes two values, and gives one comparison's last result for them. Neighbouring pairs mostly
//! repeat their values. An entry holds both values, so a collision costs time and never a result.

use crate::base::ids::{ProfileId, ValueId, ordered};
use crate::prepare::field::Field;

const SLOT_BITS: u32 = 12;

/// Comparing two lists value by value reads no more than this many of each.
const MOST_VALUES_COMPARED: usize = 8;

pub(super) struct Memo(Box<[Entry; 1 << SLOT_BITS]>);

/// An empty one has two equal values, which are never asked for.
#[derive(Clone, Copy, Default)]
struct Entry {
    values: (ValueId, ValueId),
    result: u8,
}

impl Default for Memo {
    fn default() -> Self {
        Self(Box::new([Entry::default(); _]))
    }
}

impl Memo {
    /// The result for two different values, in either order. `judge` gets the lower first.
    #[inline]
    pub fn get(
        &mut self,
        a: ValueId,
        b: ValueId,
        judge: impl FnOnce(ValueId, ValueId) -> u8,
    ) -> u8 {
        let (low, high) = ordered(a, b);
        let entry = self.entry(low, high);
        if entry.values != (low, high) {
            *entry = Entry { values: (low, high), result: judge(low, high) };
        }
        entry.result
    }

    /// Whether a result is yet to be [put](Self::put). It must be before any is asked for.
    #[inline]
    pub fn reserve(&mut self, low: ValueId, high: ValueId) -> bool {
        std::mem::replace(&mut self.entry(low, high).values, (low, high)) != (low, high)
    }

    #[inline]
    pub fn put(&mut self, low: ValueId, high: ValueId, result: u8) {
        *self.entry(low, high) = Entry { values: (low, high), result };
    }

    #[inline]
    fn entry(&mut self, low: ValueId, high: ValueId) -> &mut Entry {
        &mut self.0
            [low.0.wrapping_mul(0x9e37_79b1).wrapping_add(high.0) as usize % (1 << SLOT_BITS)]
    }

    /// The closest level between any two of the rows' values; the first if they share one.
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
        let codes = |row| field.values_of(row).iter().copied().take(MOST_VALUES_COMPARED);
        codes(left)
            .flat_map(|a| codes(right).map(move |b| (a, b)))
            .map(|(a, b)| self.get(a, b, &judge))
            .min()
    }
}
