//! Lists of numbers, each under a key, such as the profiles of each block.

use rayon::prelude::*;

use super::Lists;

/// A sorted map from keys to lists, in three allocations.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct KeyedLists {
    keys: Vec<u32>,
    lists: Lists<u32>,
}

impl KeyedLists {
    /// Groups pairs of a key and an item. Each list is sorted, and has no item twice.
    pub fn of_pairs(pairs: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut pairs = Vec::from_iter(pairs.map(|(key, item)| u64::from(key) << 32 | item as u64));
        pairs.par_sort_unstable();
        pairs.dedup();
        let of_one_key = pairs.chunk_by(|a, b| a >> 32 == b >> 32);
        of_one_key
            .map(|pairs| ((pairs[0] >> 32) as u32, pairs.iter().map(|&pair| pair as u32)))
            .collect()
    }

    /// Adds a list under a key that is higher than all keys so far.
    pub fn push(&mut self, key: u32, list: impl IntoIterator<Item = u32>) {
        debug_assert!(self.keys.last() < Some(&key));
        self.keys.push(key);
        self.lists.push(list);
    }

    pub fn keys(&self) -> &[u32] {
        &self.keys
    }

    /// Returns the items of all lists as one slice.
    pub fn items(&self) -> &[u32] {
        self.lists.items()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &[u32])> + Clone {
        self.keys.iter().copied().zip(self.lists.iter())
    }

    /// Returns the list under a key, which is empty if the key is absent.
    pub fn get(&self, key: u32) -> &[u32] {
        self.keys.binary_search(&key).map_or(&[], |position| &self.lists[position as u32])
    }

    /// Adds the lists of `later`. Where both have a key, the later list follows the earlier one if
    /// `keeps_earlier`, and otherwise replaces it.
    pub fn followed_by(self, later: Self, keeps_earlier: bool) -> Self {
        if self.keys.is_empty() {
            return later;
        }
        let mut merged = Self::default();
        let mut earlier = self.iter().peekable();
        for (key, list) in later.iter() {
            while let Some((lower, list)) = earlier.next_if(|&(lower, _)| lower < key) {
                merged.push(lower, list.iter().copied());
            }
            let same = earlier.next_if(|&(same, _)| same == key).filter(|_| keeps_earlier);
            merged.push(key, same.map_or(&[][..], |(_, list)| list).iter().chain(list).copied());
        }
        earlier.for_each(|(key, list)| merged.push(key, list.iter().copied()));
        merged
    }
}

/// The keys must come in rising order.
impl<L: IntoIterator<Item = u32>> FromIterator<(u32, L)> for KeyedLists {
    fn from_iter<I: IntoIterator<Item = (u32, L)>>(lists: I) -> Self {
        let mut all = Self::default();
        lists.into_iter().for_each(|(key, list)| all.push(key, list));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_list_follows_or_replaces_the_earlier_one() {
        let earlier = KeyedLists::of_pairs([(7, 2), (1, 5), (7, 1), (7, 2), (9, 0)].into_iter());
        let later = KeyedLists::from_iter([(3, vec![4]), (7, vec![0])]);
        for (keeps_earlier, under_seven) in [(true, vec![1, 2, 0]), (false, vec![0])] {
            let expected = [(1, vec![5]), (3, vec![4]), (7, under_seven), (9, vec![0])];
            assert_eq!(
                earlier.clone().followed_by(later.clone(), keeps_earlier),
                KeyedLists::from_iter(expected)
            );
        }
    }
}
