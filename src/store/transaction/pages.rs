//! Stores the index as pages: large rows of packed numbers in one table.
//!
//! With a row for each key, a batch of a hundredth of the store would touch most pages of the
//! database's B-tree. Reading these pages whole, and adding a few at the end, is far cheaper.
//! Numbers are little-endian words of 32 bits.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::Transaction;
use crate::Result;
use crate::base::packed::Lists;
use crate::store::db::tables::PAGES;
use crate::store::db::{Action, row};

/// A page holds about this many 32-bit words.
const PAGE_WORDS: usize = 1 << 16;

/// What a series of pages holds. The discriminant is part of each page's key, so it must not
/// change.
#[derive(Clone, Copy)]
pub(in crate::store) enum PageKind {
    Types = 0,
    Frequencies = 1,
    Placements = 2,
    Summaries = 3,
    Edges = 4,
    Keys = 5,
    Vocabulary = 6,
    Graph = 7,
    Aliases = 8,
}

impl PageKind {
    pub fn page(self, number: u32) -> i64 {
        (self as i64) << 32 | i64::from(number)
    }

    fn condition(self) -> String {
        format!("page BETWEEN {} AND {}", self.page(0), self.page(u32::MAX))
    }
}

impl Transaction<'_> {
    pub fn read_pages(&mut self, kind: PageKind, mut each: impl FnMut(&[u8])) -> Result<()> {
        let sql =
            format!("SELECT bytes FROM onefold_pages WHERE {} ORDER BY page", kind.condition());
        self.database.collect(&sql, |row| each(row[0].bytes())).map(drop)
    }

    pub fn add_pages(
        &mut self,
        kind: PageKind,
        pages: impl IntoIterator<Item = impl AsRef<[u8]>>,
    ) -> Result<()> {
        let last = self
            .database
            .integer(&format!("SELECT max(page) FROM onefold_pages WHERE {}", kind.condition()))?;
        let numbered = pages.into_iter().zip(kind.page(0).max(last + i64::from(last > 0))..);
        numbered.into_iter().try_for_each(|(page, number)| {
            self.database.write(&PAGES, Action::Insert, [row![number, page.as_ref()]])
        })
    }

    pub fn bytes_of_pages(&mut self, kind: PageKind) -> Result<usize> {
        let sql =
            format!("SELECT sum(length(bytes)) FROM onefold_pages WHERE {}", kind.condition());
        self.database.integer(&sql).map(|bytes| bytes as usize)
    }

    pub fn clear(&mut self, kind: PageKind) -> Result<()> {
        self.database.execute(&format!("DELETE FROM onefold_pages WHERE {}", kind.condition()))
    }

    pub fn read_whole(&mut self, kind: PageKind) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.read_pages(kind, |page| bytes.extend_from_slice(page)).map(|()| bytes)
    }

    pub fn write_whole(&mut self, kind: PageKind, bytes: &[u8]) -> Result<()> {
        self.clear(kind)?;
        self.add_pages(kind, bytes.chunks(1 << 20))
    }

    /// Replaces a kind's pages as [`write_whole`](Self::write_whole) does, but through the journal.
    /// This is for what an undo could not derive again.
    pub fn write_whole_undoably(&mut self, kind: PageKind, bytes: &[u8]) -> Result<()> {
        let sql = format!("SELECT page FROM onefold_pages WHERE {}", kind.condition());
        let old = self.database.collect(&sql, |row| row[0].integer())?;
        self.write_undoably(
            &PAGES,
            Action::Delete("page"),
            old.into_iter().map(|page| row![page]),
        )?;
        let new = bytes.chunks(1 << 20).zip(0..).map(|(bytes, at)| row![kind.page(at), bytes]);
        self.write_undoably(&PAGES, Action::Insert, new)
    }
}

pub(in crate::store) fn bytes_of<const WORDS: usize>(
    items: impl Iterator<Item = [u32; WORDS]>,
) -> Vec<u8> {
    items
        .map(|words| words.map(u32::to_le_bytes))
        .collect::<Vec<_>>()
        .into_flattened()
        .into_flattened()
}

pub(in crate::store) fn read_items<T, const WORDS: usize>(
    tx: &mut Transaction,
    kind: PageKind,
    item: impl Fn([u32; WORDS]) -> T,
) -> Result<Vec<T>> {
    // The vector gets room for a run's additions too, since growing it would copy every item.
    let mut items = Vec::with_capacity(tx.bytes_of_pages(kind)? / (4 * WORDS) * 5 / 4);
    tx.read_pages(kind, |page| {
        let stored: &[[[u8; 4]; WORDS]] = page.as_chunks().0.as_chunks().0;
        items.extend(stored.iter().map(|words| item(words.map(u32::from_le_bytes))));
    })?;
    Ok(items)
}

pub(in crate::store) fn add_items<T, const WORDS: usize>(
    tx: &mut Transaction,
    kind: PageKind,
    items: &[T],
    words: impl Fn(&T) -> [u32; WORDS],
) -> Result<()> {
    tx.add_pages(
        kind,
        items.chunks(PAGE_WORDS / WORDS).map(|items| bytes_of(items.iter().map(&words))),
    )
}

/// Appends lists to a kind's pages. Each list is stored as its length and then its items.
pub(in crate::store) fn add_lists(
    tx: &mut Transaction,
    kind: PageKind,
    lists: &Lists<u32>,
) -> Result<()> {
    let mut lists = lists.iter();
    let page = || {
        let mut words = Vec::new();
        while let Some(list) = (words.len() < PAGE_WORDS).then(|| lists.next()).flatten() {
            words.push(list.len() as u32);
            words.extend(list);
        }
        (!words.is_empty()).then(|| bytes_of(words.into_iter().map(|word| [word])))
    };
    tx.add_pages(kind, std::iter::from_fn(page))
}

/// Calls `look` on each page's lists, and returns its results in order. Other threads look at pages
/// while the next are read.
pub(in crate::store) fn scan_lists<T: Send>(
    tx: &mut Transaction,
    kind: PageKind,
    look: impl Fn(&mut dyn Iterator<Item = &[u32]>) -> T + Sync,
) -> Result<Vec<T>> {
    const MOST_WAITING: usize = 4;
    let seen = Mutex::new(Vec::new());
    let waiting = AtomicUsize::new(0);
    let look = |number: usize, words: Vec<u32>| {
        let mut rest = &words[..];
        let result = look(&mut std::iter::from_fn(|| {
            rest.split_off_first().and_then(|&length| rest.split_off(..length as usize))
        }));
        seen.lock().unwrap_or_else(PoisonError::into_inner).push((number, result));
        waiting.fetch_sub(1, Relaxed);
    };
    let look = &look;
    let mut number = 0;
    rayon::in_place_scope(|scope| {
        tx.read_pages(kind, |page| {
            let words = page.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            number += 1;
            if waiting.fetch_add(1, Relaxed) < MOST_WAITING {
                scope.spawn(move |_| look(number, words))
            } else {
                look(number, words)
            }
        })
    })?;
    let mut seen = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
    seen.sort_unstable_by_key(|&(number, _)| number);
    Ok(seen.into_iter().map(|(_, result)| result).collect())
}

pub(in crate::store) fn read_lists(tx: &mut Transaction, kind: PageKind) -> Result<Lists<u32>> {
    let pages = scan_lists(tx, kind, |lists| lists.map(|list| list.iter().copied()).collect())?;
    let mut all = Lists::default();
    pages.iter().for_each(|page| all.append(page));
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Store;
    use crate::store::db::Access;

    #[test]
    fn lists_and_items_come_back_in_order_across_pages_and_kinds() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path().join("store.db"));
        let tx = &mut Transaction::open(&store, Access::Create).unwrap();
        let lists: Lists<u32> =
            (0..PAGE_WORDS as u32 * 3).map(|number| number..number + number % 3).collect();
        let items = Vec::from_iter((0..PAGE_WORDS as u32).map(|number| [number, !number, 7]));
        for _ in 0..2 {
            add_lists(tx, PageKind::Keys, &lists).unwrap();
            add_items(tx, PageKind::Edges, &items, |&words| words).unwrap();
        }

        let mut twice = lists.clone();
        twice.append(&lists);
        assert!(read_lists(tx, PageKind::Keys).unwrap() == twice);
        tx.clear(PageKind::Keys).unwrap();
        assert_eq!(read_lists(tx, PageKind::Keys).unwrap().len(), 0);
        assert!(read_items(tx, PageKind::Edges, |words| words).unwrap() == items.repeat(2));
    }
}
