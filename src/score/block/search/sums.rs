//! An accumulator for the partial cosines of one search.
//!
//! It is a small open-addressed hash map, because an array with a place for every value would not
//! fit in the processor's cache.

/// A running sum for each of a few keys.
pub(crate) struct Sums {
    slots: Vec<(u32, f32)>,
    /// The first `count` entries are the positions of the slots in use.
    filled: Vec<u32>,
    count: usize,
}

const EMPTY: (u32, f32) = (u32::MAX, 0.0);

impl Sums {
    /// Makes a map that can hold `most` keys at a time. There must be no more than `bound` possible
    /// keys, which keeps the map small for a small input.
    pub fn new(most: usize, bound: usize) -> Self {
        let slots = vec![EMPTY; (16 * most.max(1)).min(bound).next_power_of_two()];
        Self { slots, filled: vec![0; most.min(bound) + 1], count: 0 }
    }

    /// Finds the slot that holds a key, or the empty slot where the key belongs.
    #[inline]
    fn position(&self, key: u32) -> usize {
        // Keys come in consecutive runs. After a collision, a step of 1 would walk to the end of a
        // run.
        const STEP: usize = 617;
        let mask = self.slots.len() - 1;
        let mut at = key as usize & mask;
        // The loop goes on while the slot is neither this key's nor empty. Both are tested in one
        // branch, because the processor cannot predict which of the two will end the loop.
        while (self.slots[at].0 ^ key).min(!self.slots[at].0) != 0 {
            at = (at + STEP) & mask;
        }
        at
    }

    #[inline]
    pub fn get(&self, key: u32) -> f32 {
        self.slots[self.position(key)].1
    }

    #[inline]
    pub fn add(&mut self, key: u32, amount: f32) {
        let at = self.position(key);
        let slot = &mut self.slots[at];
        self.filled[self.count] = at as u32;
        self.count += usize::from(slot.0 != key);
        *slot = (key, slot.1 + amount);
    }

    /// Empties the map, calling `each` with every key and its sum.
    #[inline]
    pub fn drain(&mut self, mut each: impl FnMut(u32, f32)) {
        for &at in &self.filled[..std::mem::take(&mut self.count)] {
            let (key, sum) = std::mem::replace(&mut self.slots[at as usize], EMPTY);
            each(key, sum);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn sums_agree_with_a_plain_map(keys in prop::collection::vec((0..3_u32, 0..9_u32), 0..16)) {
            let mut sums = Sums::new(16, 9000);
            let mut plain = BTreeMap::new();
            let mut drained = BTreeMap::new();
            for key in keys.iter().map(|(low, high)| low + 256 * high) {
                sums.add(key, 1.0);
                *plain.entry(key).or_insert(0.0) += 1.0;
                prop_assert_eq!(sums.get(key), plain[&key]);
            }
            sums.drain(|key, sum| drained.extend([(key, sum)]));
            prop_assert_eq!(drained, plain);
            prop_assert_eq!(sums.get(0), 0.0);
        }
    }
}
