//! A map from ids to values, for when anything from a few of the ids to all of them may have one.
//!
//! It takes four bytes for each possible id. In return it needs no hashing, and neighbouring ids
//! stay close in memory, so a full map is nearly as quick as a vector.

use std::ops::{Index, IndexMut};

use crate::base::ids::Id;

#[derive(Default)]
pub(crate) struct IdMap<I, T> {
    /// For each id, one more than its position in `entries`, or zero if it has no value.
    positions: Vec<u32>,
    entries: Vec<(I, T)>,
}

impl<I: Id, T> IdMap<I, T> {
    /// Makes an empty map for the ids below `bound`. A higher id makes it grow.
    pub fn below(bound: usize) -> Self {
        Self { positions: vec![0; bound], entries: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Returns how many ids were inserted before this one.
    #[inline]
    pub fn position(&self, id: I) -> Option<u32> {
        self.positions.get(id.into_index())?.checked_sub(1)
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        Some(&self.entries[self.position(id)? as usize].1)
    }

    #[inline]
    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        let position = self.position(id)?;
        Some(&mut self.entries[position as usize].1)
    }

    /// Gives an id its value, unless it has one already.
    pub fn insert(&mut self, id: I, value: T) {
        if self.position(id).is_none() {
            self.positions.resize(self.positions.len().max(id.into_index() + 1), 0);
            self.entries.push((id, value));
            self.positions[id.into_index()] = self.entries.len() as u32;
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().map(|(_, value)| value)
    }

    /// Lists the entries in the order in which they were inserted.
    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> + Clone {
        self.entries.iter().map(|(id, value)| (*id, value))
    }
}

impl<I: Id, T> Index<I> for IdMap<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        self.get(id).expect("the id has been inserted")
    }
}

impl<I: Id, T> IndexMut<I> for IdMap<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        self.get_mut(id).expect("the id has been inserted")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_value_stays_and_the_map_grows() {
        let mut map = IdMap::below(2);
        [(5_u32, 'a'), (0, 'b'), (5, 'c')].into_iter().for_each(|(id, it)| map.insert(id, it));
        assert_eq!([0, 1, 5, 6].map(|id| map.get(id)), [Some(&'b'), None, Some(&'a'), None]);
        assert_eq!(Vec::from_iter(map.iter()), [(5, &'a'), (0, &'b')]);
    }
}
