//! Takes a map from hashes, and gives one that rules out nearly all other hashes by one bit. A bit
//! is set for every key, so none is ever missed.

use foldhash::HashMap;

pub(crate) struct FilteredMap<T> {
    pub(crate) map: HashMap<u32, T>,
    bits: Vec<u64>,
}

impl<T> FilteredMap<T> {
    pub(crate) fn of(map: HashMap<u32, T>) -> Self {
        let mut bits = vec![0; map.len().next_power_of_two()];
        let mask = bits.len() - 1;
        map.keys().for_each(|&hash| bits[hash as usize >> 6 & mask] |= 1 << (hash % 64));
        Self { map, bits }
    }

    #[inline]
    pub fn get(&self, hash: u32) -> Option<&T> {
        let may_hold =
            self.bits[hash as usize >> 6 & (self.bits.len() - 1)] >> (hash % 64) & 1 == 1;
        if may_hold { self.map.get(&hash) } else { None }
    }
}
