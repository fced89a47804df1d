//! Keeps the index's maps in the database, so that a sync reads only the keys that it needs and
//! writes only at the end.
//!
//! With a row for each key, a batch of a hundredth of the store would rewrite most of the
//! database's B-tree. So a map is a stack of *segments*, as in a search engine. A segment is a
//! sorted run of keys with their lists, cut into small pages, and is never changed. Each sync adds
//! one. A segment is merged into the one beneath it once it has grown to a fair share of that, so
//! there are only ever a few.
//!
//! Each page of a segment covers an equal range of keys, so a key's page is found by arithmetic.
//! Page 0 lists the segments. In every other page, a list is its key, its length and then its
//! items, all as little-endian words of 32 bits.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::packed::{KeyedLists, Lists};
use crate::store::db::tables::PAGES;
use crate::store::db::{Action, row};
use crate::store::transaction::Transaction;
use crate::store::transaction::pages::PageKind;
use crate::{Error, Result};

/// A page holds this many words on average. Most then fit in a row of PostgreSQL's table, which
/// would keep a longer value elsewhere.
const WORDS_PER_PAGE: usize = 256;
/// Each segment has more than this many times the pages of the segment above it.
const GROWTH: u32 = 4;
/// If more than one in this many of a segment's pages are wanted, reading them all is quicker.
const SCAN_FROM_ONE_IN: usize = 3;

/// One of the index's maps from keys to lists of numbers.
#[derive(Clone, Copy)]
pub(crate) struct StoredMap {
    kind: PageKind,
    /// Whether a list that is added follows its key's earlier list, and does not replace it.
    accumulates: bool,
}

/// A run of consecutive pages, with the range of the keys in them.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Segment {
    first_page: u32,
    pages: u32,
    lowest_key: u32,
    highest_key: u32,
    keys: usize,
}

impl Segment {
    /// Describes the segment that would hold some lists, or returns `None` if there are none.
    fn of(lists: &KeyedLists, first_page: u32) -> Option<Self> {
        let keys = lists.keys();
        Some(Self {
            first_page,
            pages: (2 * keys.len() + lists.items().len()).div_ceil(WORDS_PER_PAGE) as u32,
            lowest_key: *keys.first()?,
            highest_key: *keys.last()?,
            keys: keys.len(),
        })
    }

    /// Returns the number of the page that has a key, if any page has it.
    fn page_of(self, key: u32) -> u32 {
        let range = u64::from(self.highest_key - self.lowest_key) + 1;
        self.first_page + (u64::from(key - self.lowest_key) * u64::from(self.pages) / range) as u32
    }

    fn end(self) -> u32 {
        self.first_page + self.pages
    }

    fn encode(self, lists: &KeyedLists) -> Lists<[u8; 4]> {
        let mut lists = lists.iter().peekable();
        let mut pages = Lists::default();
        let mut words = Vec::new();
        for page in self.first_page..self.end() {
            while let Some((key, list)) = lists.next_if(|&(key, _)| self.page_of(key) == page) {
                words.extend([key, list.len() as u32]);
                words.extend(list);
            }
            pages.push(words.drain(..).map(u32::to_le_bytes));
        }
        pages
    }
}

/// Lists the keys of a page, each with its list.
fn decode(page: &[u8]) -> impl Iterator<Item = (u32, impl Iterator<Item = u32>)> {
    let mut rest = page.as_chunks().0;
    std::iter::from_fn(move || {
        let &[key, length] = rest.split_off(..2)?.first_chunk()?;
        let list = rest.split_off(..u32::from_le_bytes(length) as usize)?;
        Some((u32::from_le_bytes(key), list.iter().copied().map(u32::from_le_bytes)))
    })
}

impl StoredMap {
    /// Names a map in which a key's latest list is its only one.
    pub const fn replacing(kind: PageKind) -> Self {
        Self { kind, accumulates: false }
    }

    /// Names a map in which a key's list is all that was ever added under that key.
    pub const fn accumulating(kind: PageKind) -> Self {
        Self { kind, accumulates: true }
    }

    /// Returns the lists of some keys, which may come in any order and more than once.
    pub fn find(self, tx: &mut Transaction, keys: impl Iterator<Item = u32>) -> Result<KeyedLists> {
        let mut keys = Vec::from_iter(keys);
        if keys.is_empty() {
            return Ok(KeyedLists::default());
        }
        keys.par_sort_unstable();
        keys.dedup();
        self.segments(tx)?.into_iter().try_fold(KeyedLists::default(), |found, segment| {
            Ok(found.followed_by(self.find_in(tx, segment, &keys)?, self.accumulates))
        })
    }

    pub fn read_all(self, tx: &mut Transaction) -> Result<KeyedLists> {
        self.segments(tx)?.into_iter().rev().try_fold(KeyedLists::default(), |later, segment| {
            Ok(self.read(tx, segment)?.followed_by(later, self.accumulates))
        })
    }

    /// Returns one more than the highest key, and how many lists are stored, replaced ones too.
    pub fn extent(self, tx: &mut Transaction) -> Result<(usize, usize)> {
        let segments = self.segments(tx)?;
        let end = segments.iter().map(|segment| segment.highest_key as usize + 1).max();
        Ok((end.unwrap_or(0), segments.iter().map(|segment| segment.keys).sum()))
    }

    pub fn add(self, tx: &mut Transaction, mut lists: KeyedLists) -> Result<()> {
        let mut segments = self.segments(tx)?;
        while let Some(top) = Segment::of(&lists, 0)
            && let Some(beneath) = segments.pop_if(|beneath| beneath.pages <= GROWTH * top.pages)
        {
            lists = self.read(tx, beneath)?.followed_by(lists, self.accumulates);
        }
        self.put_on(tx, segments, &lists)
    }

    /// Makes these lists the map's only ones. The map need not exist yet.
    pub fn replace(self, tx: &mut Transaction, lists: &KeyedLists) -> Result<()> {
        self.put_on(tx, Vec::new(), lists)
    }

    /// Deletes all segments but the `kept` ones, and writes the lists as a segment above those.
    fn put_on(
        self,
        tx: &mut Transaction,
        mut kept: Vec<Segment>,
        lists: &KeyedLists,
    ) -> Result<()> {
        let first_page = kept.last().map_or(1, |last| last.end());
        tx.truncate_pages(self.kind, first_page)?;
        if let Some(segment) = Segment::of(lists, first_page) {
            let pages = segment.encode(lists);
            tx.insert_pages(self.kind, first_page, pages.iter().map(<[_]>::as_flattened))?;
            kept.push(segment);
        }
        tx.database.write(&PAGES, Action::Delete("page"), [row![self.kind.page(0)]])?;
        let listed = postcard::to_stdvec(&kept).map_err(Error::internal)?;
        tx.insert_pages(self.kind, 0, [&listed[..]].into_iter())
    }

    /// Returns the segments, from the earliest.
    fn segments(self, tx: &mut Transaction) -> Result<Vec<Segment>> {
        let mut segments = None;
        tx.read_pages(self.kind, 0..=0, |_, page| segments = postcard::from_bytes(page).ok())?;
        segments.ok_or_else(|| tx.damaged())
    }

    fn read(self, tx: &mut Transaction, segment: Segment) -> Result<KeyedLists> {
        let mut lists = KeyedLists::default();
        let mut pages = 0;
        tx.read_pages(self.kind, segment.first_page..=segment.end() - 1, |_, page| {
            decode(page).for_each(|(key, list)| lists.push(key, list));
            pages += 1;
        })?;
        if pages == segment.pages { Ok(lists) } else { Err(tx.damaged()) }
    }

    /// Returns the lists that one segment has under some sorted keys.
    fn find_in(self, tx: &mut Transaction, segment: Segment, keys: &[u32]) -> Result<KeyedLists> {
        let keys = &keys[..keys.partition_point(|&key| key <= segment.highest_key)];
        let keys = &keys[keys.partition_point(|&key| key < segment.lowest_key)..];
        let mut wanted = Vec::from_iter(keys.iter().map(|&key| segment.page_of(key)));
        wanted.dedup();
        let (mut keys, mut unread) = (keys.iter().peekable(), wanted.iter().copied().peekable());

        let mut found = KeyedLists::default();
        let mut look_at = |number: u32, page: &[u8]| {
            for (key, list) in unread.next_if_eq(&number).into_iter().flat_map(|_| decode(page)) {
                while keys.next_if(|&&lower| lower < key).is_some() {}
                if keys.peek() == Some(&&key) {
                    found.push(key, list);
                }
            }
        };
        match wanted[..] {
            [first, .., last] if SCAN_FROM_ONE_IN * wanted.len() > (last - first) as usize => {
                tx.read_pages(self.kind, first..=last, look_at)?;
            }
            _ => {
                let pages = wanted.iter().map(|&number| row![self.kind.page(number)]);
                tx.database.find(&PAGES, &["page"], pages, &["page", "bytes"], |row| {
                    look_at(row[0].id(), row[1].bytes());
                })?;
            }
        }
        if unread.next().is_none() { Ok(found) } else { Err(tx.damaged()) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::base::seeded::draw;
    use crate::store::Store;
    use crate::store::db::Access;

    fn keyed(lists: &BTreeMap<u32, Vec<u32>>) -> KeyedLists {
        lists.iter().map(|(&key, list)| (key, list.clone())).collect()
    }

    #[test]
    fn a_map_gives_back_what_was_added_however_its_segments_have_merged() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path().join("store.db"));
        let tx = &mut Transaction::open(&store, Access::Create).unwrap();
        for map in [StoredMap::replacing(PageKind::Edges), StoredMap::accumulating(PageKind::Edges)]
        {
            map.replace(tx, &KeyedLists::default()).unwrap();
            let mut expected = BTreeMap::<u32, Vec<u32>>::new();
            let mut most_segments = 0;
            for (round, count) in (0..40).zip([9000].into_iter().chain([0, 1, 30, 400].repeat(10)))
            {
                let key = |at| draw(round, at, 1 << 14) as u32 * 0x4_0001;
                let list = |at: u64| Vec::from_iter(0..draw(round, !at, 5) as u32);
                let added = BTreeMap::from_iter((0..count).map(|at| (key(at), list(at))));
                map.add(tx, keyed(&added)).unwrap();
                for (key, list) in added {
                    let known = expected.entry(key).or_default();
                    known.retain(|_| map.accumulates);
                    known.extend(list);
                }
                most_segments = most_segments.max(map.segments(tx).unwrap().len());

                for count in [6, 2000] {
                    let keys = Vec::from_iter((0..count).map(|at| key(at + 200)).chain([0, !0]));
                    let mut wanted = expected.clone();
                    wanted.retain(|key, _| keys.contains(key));
                    assert!(map.find(tx, keys.into_iter()).unwrap() == keyed(&wanted));
                }
            }
            assert!(map.read_all(tx).unwrap() == keyed(&expected));
            assert!((3..=4).contains(&most_segments), "{most_segments}");

            tx.truncate_pages(PageKind::Edges, 5).unwrap();
            assert!(map.find(tx, expected.keys().copied().step_by(2000)).is_err());
            assert!(map.read_all(tx).is_err());
        }
    }
}
