//! Finds a record again after its row has moved, in an input that has no ids.
//!
//! A decision on rows 5 and 9 would name other records once the file is sorted. So decisions also
//! carry a hash of each row's values.

use std::fmt;

use foldhash::HashMap;
use polars::prelude::{Column, DataFrame};

use super::ids::hash_rows;
use crate::Result;
use crate::base::ids::{RecordId, RecordPair};
use crate::base::seeded::{hash_text, mix};
use crate::io::table::{Source, Table};

/// The columns in which a file of decisions has the rows' hashes, beside `id_l` and `id_r`.
pub(crate) const ROW_HASH_COLUMNS: [&str; 2] = ["row_hash_l", "row_hash_r"];

/// A hash of a row's values, whose lowest 16 bits are a hash of its table's column names. Identical
/// rows are counted, so no two rows of a source have the same hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RowHash(u64);

impl RowHash {
    const OF_COLUMNS: u64 = 0xffff;

    /// Hashes the rows of the `numbered` sources. Other rows get `None`, and the result is empty if
    /// no source is numbered.
    pub(in crate::io::table) fn of_rows<'a>(
        frame: &DataFrame,
        numbered: impl Iterator<Item = &'a Source>,
    ) -> Result<Vec<Option<Self>>> {
        let names = frame.columns().iter().map(|column| hash_text(&column.name().to_lowercase()));
        let columns = names.fold(0, u64::wrapping_add) & Self::OF_COLUMNS;
        let mut all = Vec::new();
        for Source { rows, .. } in numbered {
            all.resize(frame.height(), None);
            let mut copies = HashMap::<u64, u64>::default();
            for (slot, hash) in all[rows.clone()]
                .iter_mut()
                .zip(hash_rows(&frame.slice(rows.start as i64, rows.len()))?)
            {
                let copy = copies.entry(hash).or_default();
                *copy += 1;
                *slot = Some(Self(mix(hash ^ *copy) & !Self::OF_COLUMNS | columns));
            }
        }
        Ok(all)
    }

    pub fn parse(cell: &str) -> Option<Self> {
        u64::from_str_radix(cell.trim().strip_prefix('h')?, 16).ok().map(Self)
    }

    /// Whether two hashes come from tables with the same columns. Adding or renaming a column
    /// changes every row's hash, so a difference then shows nothing.
    pub fn is_comparable(self, other: Self) -> bool {
        (self.0 ^ other.0) & Self::OF_COLUMNS == 0
    }
}

/// A hash is written with an `h` before it, which keeps a spreadsheet from taking it for a number.
impl fmt::Display for RowHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "h{:016x}", self.0)
    }
}

impl Table {
    /// Returns each row's hash. Few runs need them, so they are made when they are first asked for.
    pub fn row_hashes(&self) -> Result<&[Option<RowHash>]> {
        if let Some(hashes) = self.row_hashes.get() {
            return Ok(hashes);
        }
        let hashes =
            RowHash::of_rows(&self.frame, self.numbered.iter().map(|&at| &self.sources[at]))?;
        Ok(self.row_hashes.get_or_init(|| hashes))
    }

    /// Returns the row hashes of some pairs as two columns, or no columns if every source has real
    /// ids.
    pub fn row_hash_columns(&self, pairs: &[RecordPair]) -> Result<Vec<Column>> {
        let hashes = self.row_hashes()?;
        if hashes.is_empty() {
            return Ok(Vec::new());
        }
        let spelt = |row: RecordId| hashes[row].map(|hash| hash.to_string());
        let (lefts, rights): (Vec<_>, Vec<_>) =
            pairs.iter().map(|&(a, b)| (spelt(a), spelt(b))).unzip();
        let columns = ROW_HASH_COLUMNS.into_iter().zip([lefts, rights]);
        Ok(columns.map(|(name, cells)| Column::new(name.into(), cells)).collect())
    }
}
