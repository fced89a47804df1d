//! A small cache of one comparison's results. Neighbouring pairs mostly repeat their values.

use crate::field::Field;

const SLOT_BITS: u32 = 12;

/// Comparing two lists value by value reads no more than this many of each.
const MOST_VALUES_COMPARED: usize = 8;

pub(super) struct Memo(Box<[(u32, u32, u8); 1 << SLOT_BITS]>);

impl Default for Memo {
    fn default() -> Self {
        Self(Box::new([(0, 0, 0); _]))
    }
}

impl Memo {
    /// The result for two different codes, in either order. `judge` gets the lower first.
    #[inline]
    pub fn get(&mut self, a: u32, b: u32, judge: impl FnOnce(u32, u32) -> u8) -> u8 {
        let (low, high) = (a.min(b), a.max(b));
        let slot = low.wrapping_mul(0x9e37_79b1).wrapping_add(high) % (1 << SLOT_BITS);
        let entry = &mut self.0[slot as usize];
        if (entry.0, entry.1) != (low, high) {
            *entry = (low, high, judge(low, high));
        }
        entry.2
    }

    /// The closest level between any two of the rows' values; the first if they share one.
    #[inline]
    pub fn closest(
        &mut self,
        field: &Field,
        left: u32,
        right: u32,
        judge: impl Fn(u32, u32) -> u8,
    ) -> Option<u8> {
        let (a, b) = (field.cell(left)?, field.cell(right)?);
        if field.agree(left, right)? {
            return Some(0);
        } else if !field.is_set(a.max(b)) {
            return Some(self.get(a, b, judge));
        }
        let codes = |row| field.codes(row).iter().copied().take(MOST_VALUES_COMPARED);
        codes(left).flat_map(|a| codes(right).map(move |b| (a, b))).map(|(a, b)| self.get(a, b, &judge)).min()
    }
}
