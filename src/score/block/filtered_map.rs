//! A hash map for keys that are nearly always absent, as when a store scans all its keys for the
//! few that a batch needs.

use foldhash::HashMap;

/// A map with a bit filter in front, which rejects most absent keys by testing one bit. The bit of
/// every key in the map is set, so no key is ever missed.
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
