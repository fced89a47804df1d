//! Keeps packed data, such as the index and the frequencies, as rows of bytes in one table. Each
//! row is called a page.

use std::ops::RangeInclusive;

use super::Transaction;
use crate::Result;
use crate::store::db::tables::PAGES;
use crate::store::db::{Action, row};

/// Data that is always read whole is cut into pages of this many bytes.
const BYTES_PER_WHOLE_PAGE: usize = 1 << 20;

/// What a series of pages holds. The discriminant is part of each page's key, so it must not
/// change.
#[derive(Clone, Copy)]
pub(in crate::store) enum PageKind {
    Types = 0,
    Frequencies = 1,
    Placements = 2,
    Profiles = 3,
    Edges = 4,
    Blocks = 5,
    Vocabulary = 6,
    Graph = 7,
    Aliases = 8,
    Postings = 9,
    Clusters = 10,
    Digests = 11,
}

impl PageKind {
    pub fn page(self, number: u32) -> i64 {
        (self as i64) << 32 | i64::from(number)
    }

    /// Returns the SQL condition for the pages that have these numbers.
    fn condition(self, numbers: RangeInclusive<u32>) -> String {
        format!("page BETWEEN {} AND {}", self.page(*numbers.start()), self.page(*numbers.end()))
    }
}

impl Transaction<'_> {
    /// Calls `each` with the number and the bytes of each page in a range, in order.
    pub fn read_pages(
        &mut self,
        kind: PageKind,
        numbers: RangeInclusive<u32>,
        mut each: impl FnMut(u32, &[u8]),
    ) -> Result<()> {
        let condition = kind.condition(numbers);
        let sql = format!("SELECT page, bytes FROM onefold_pages WHERE {condition} ORDER BY page");
        self.database.collect(&sql, |row| each(row[0].id(), row[1].bytes())).map(drop)
    }

    /// Inserts pages with consecutive numbers, from `first` on.
    pub fn insert_pages<'p>(
        &mut self,
        kind: PageKind,
        first: u32,
        pages: impl Iterator<Item = &'p [u8]>,
    ) -> Result<()> {
        let rows = pages.zip(first..).map(|(bytes, number)| row![kind.page(number), bytes]);
        self.database.write(&PAGES, Action::Insert, rows)
    }

    /// Deletes a kind's pages from the number `first` on.
    pub fn truncate_pages(&mut self, kind: PageKind, first: u32) -> Result<()> {
        let condition = kind.condition(first..=u32::MAX);
        self.database.execute(&format!("DELETE FROM onefold_pages WHERE {condition}"))
    }

    pub fn read_whole(&mut self, kind: PageKind) -> Result<Vec<u8>> {
        let all = kind.condition(0..=u32::MAX);
        let sql = format!("SELECT sum(length(bytes)) FROM onefold_pages WHERE {all}");
        let mut bytes = Vec::with_capacity(self.database.integer(&sql)? as usize);
        self.read_pages(kind, 0..=u32::MAX, |_, page| bytes.extend_from_slice(page)).map(|()| bytes)
    }

    pub fn write_whole(&mut self, kind: PageKind, bytes: &[u8]) -> Result<()> {
        self.truncate_pages(kind, 0)?;
        self.insert_pages(kind, 0, bytes.chunks(BYTES_PER_WHOLE_PAGE))
    }

    /// Replaces a kind's pages as [`write_whole`](Self::write_whole) does, but through the journal.
    /// This is for what an undo could not derive again.
    pub fn write_whole_undoably(&mut self, kind: PageKind, bytes: &[u8]) -> Result<()> {
        let sql = format!("SELECT page FROM onefold_pages WHERE {}", kind.condition(0..=u32::MAX));
        let old = self.database.collect(&sql, |row| row[0].integer())?;
        self.write_undoably(
            &PAGES,
            Action::Delete("page"),
            old.into_iter().map(|page| row![page]),
        )?;
        let new = bytes.chunks(BYTES_PER_WHOLE_PAGE).zip(0..);
        self.write_undoably(&PAGES, Action::Insert, new.map(|(page, at)| row![kind.page(at), page]))
    }
}
