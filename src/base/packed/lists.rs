//! Many short lists in one allocation, such as the records of each profile.
//!
//! The lists `[a, b]`, `[]` and `[c]` are kept as the items `[a, b, c]` and the offsets `[0, 2, 2,
//! 3]`.

use std::ops::{Index, Range};

use rayon::prelude::*;

use super::offsets::Offsets;
use super::prefetch;
use crate::base::ids::Id;

/// A list of lists, stored end to end.
#[derive(Debug, Clone, PartialEq, Hash)]
pub(crate) struct Lists<T> {
    offsets: Offsets,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        Self { offsets: Offsets::with_capacity(lists), items: Vec::with_capacity(items) }
    }

    pub fn len(&self) -> usize {
        self.offsets.parts()
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.offsets.push(self.items.len());
    }

    pub fn clear(&mut self) {
        self.offsets.clear();
        self.items.clear();
    }

    pub fn append(&mut self, more: &Self)
    where
        T: Clone,
    {
        let base = self.items.len();
        more.offsets.spans().for_each(|span| self.offsets.push(base + span.end));
        self.items.extend_from_slice(&more.items);
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.offsets.spans().map(|span| &self.items[span])
    }

    /// Iterates over the items of all lists, each with the number of its list.
    pub fn entries<I: Id>(&self) -> impl Iterator<Item = (I, &T)> + Clone {
        let numbered = self.iter().enumerate();
        numbered.flat_map(|(at, list)| list.iter().map(move |item| (I::from_index(at), item)))
    }

    /// Returns the items of all lists as one slice.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Builds lists from their items and the position at which each list starts. `starts` must
    /// begin with 0, and have one more entry for the end of the last list.
    pub fn from_parts(starts: Vec<usize>, items: Vec<T>) -> Self {
        debug_assert_eq!(starts.last(), Some(&items.len()));
        Self { offsets: starts[1..].iter().copied().collect(), items }
    }

    /// Returns the two vectors that [`Self::from_parts`] takes: the starts, and the items.
    pub fn into_parts(self) -> (Vec<usize>, Vec<T>) {
        ((0..=self.len()).map(|list| self.offsets.start(list)).collect(), self.items)
    }

    /// Returns lists of the same lengths, with `replace` applied to each item.
    pub fn map<U>(&self, replace: impl Fn(&T) -> U) -> Lists<U> {
        Lists { offsets: self.offsets.clone(), items: self.items.iter().map(replace).collect() }
    }

    /// Returns lists of the same lengths, with `replace` applied to each item on all threads.
    pub fn par_map<U: Send>(&self, replace: impl Fn(&T) -> U + Send + Sync) -> Lists<U>
    where
        T: Sync,
    {
        Lists { offsets: self.offsets.clone(), items: self.items.par_iter().map(replace).collect() }
    }

    /// Loads the bounds of a list into the processor's cache.
    #[inline]
    pub fn prefetch_span(&self, list: impl Id) {
        self.offsets.prefetch(list.into_index());
    }

    /// Loads the first items of some lists into the processor's cache.
    #[inline]
    pub fn prefetch(&self, lists: impl Iterator<Item = impl Id> + Clone)
    where
        T: Copy,
    {
        lists.clone().for_each(|list| self.prefetch_span(list));
        lists.for_each(|list| prefetch(&self.items, self.offsets.start(list.into_index())));
    }

    /// Returns the range that a list occupies in [`Self::items`].
    #[inline(always)]
    pub fn span(&self, list: impl Id) -> Range<usize> {
        self.offsets.span(list.into_index())
    }

    /// Iterates over the lists as mutable slices.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        let mut rest = self.items.as_mut_slice();
        self.offsets.spans().filter_map(move |span| rest.split_off_mut(..span.len()))
    }

    /// Removes consecutive duplicates within each list, and the items that `keep` rejects.
    pub fn dedup_and_retain(&mut self, keep: impl Fn(&T) -> bool)
    where
        T: Copy + PartialEq,
    {
        let mut kept = 0;
        let move_up = |span: Range<usize>| {
            let mut last = None;
            for at in span {
                let item = self.items[at];
                self.items[kept] = item;
                kept += usize::from(keep(&item) & (last.replace(item) != Some(item)));
            }
            kept
        };
        self.offsets = self.offsets.spans().map(move_up).collect();
        self.items.truncate(kept);
    }

    /// Builds `count` lists from pairs of a list's number and an item, by a counting sort. The
    /// items of each list keep the order in which they came.
    pub fn grouped(count: usize, entries: impl Iterator<Item = (impl Id, T)> + Clone) -> Self
    where
        T: Default + Clone,
    {
        let mut starts = vec![0; count + 2];
        entries.clone().for_each(|(list, _)| starts[list.into_index() + 2] += 1);
        for at in 2..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut items = vec![T::default(); starts[count + 1]];
        entries.for_each(|(list, item)| {
            let next = &mut starts[list.into_index() + 1];
            items[*next] = item;
            *next += 1;
        });
        starts.pop();
        Self::from_parts(starts, items)
    }

    /// Builds `count` lists on all threads. `fill` is called for each list with reusable working
    /// space from `scratch`, the list's number, and an empty vector to put the items in.
    pub fn build<S>(
        count: usize,
        scratch: impl Fn() -> S + Send + Sync,
        fill: impl Fn(&mut S, usize, &mut Vec<T>) + Send + Sync,
    ) -> Self
    where
        T: Clone + Send,
    {
        const CHUNK: usize = 1024;
        let parts: Vec<Self> = (0..count.div_ceil(CHUNK))
            .into_par_iter()
            .with_max_len(4)
            .map_init(scratch, |scratch, chunk| {
                let mut part = Self::with_capacity(CHUNK, CHUNK);
                let mut list = Vec::new();
                for number in chunk * CHUNK..count.min((chunk + 1) * CHUNK) {
                    fill(scratch, number, &mut list);
                    part.push(list.drain(..));
                }
                part
            })
            .collect();
        let mut whole = Self::with_capacity(count, parts.iter().map(|part| part.items.len()).sum());
        parts.into_iter().for_each(|part| whole.append(&part));
        whole
    }
}

impl<T, I: Id> Index<I> for Lists<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, list: I) -> &[T] {
        &self.items[self.span(list)]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let lists = lists.into_iter();
        let mut whole = Self::with_capacity(lists.size_hint().0, 0);
        lists.for_each(|list| whole.push(list));
        whole
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_keeps_order_and_empty_lists() {
        let lists = Lists::grouped(4, [(2, 'a'), (0, 'b'), (2, 'c')].into_iter());
        assert_eq!(lists, Lists::from_iter([vec!['b'], vec![], vec!['a', 'c'], vec![]]));
    }

    #[test]
    fn repeats_are_dropped_within_a_list_only() {
        let mut lists = Lists::from_iter([vec![0, 1, 1, 2], vec![], vec![2, 2]]);
        lists.dedup_and_retain(|&item| item > 0);
        assert_eq!(lists, Lists::from_iter([vec![1, 2], vec![], vec![2]]));
    }

    #[test]
    fn building_in_parallel_equals_building_in_order() {
        let built = Lists::build(5000, || (), |(), number, list| list.extend(0..number % 3));
        assert_eq!(built, (0..5000).map(|number| 0..number % 3).collect());
    }
}
