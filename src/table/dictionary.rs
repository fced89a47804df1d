//! A column's distinct values, so that each is cleaned once.

use super::Texts;
use crate::packed::{Interner, Strings};

/// The distinct rows of one or more columns. A null reads as empty text.
pub(crate) struct Dictionary {
    pub values: Strings,
    /// Each row's position in `values`.
    pub codes: Vec<u32>,
}

impl Dictionary {
    /// Stands between the columns' parts of a value.
    pub const COLUMN_SEPARATOR: char = '\u{1f}';

    pub fn of(columns: &[Texts]) -> Self {
        let mut interner = Interner::default();
        let codes = if let [only] = columns {
            only.iter().map(|text| interner.intern(text.unwrap_or(""))).collect()
        } else {
            let mut joined = String::new();
            let intern_row = |row| {
                joined.clear();
                for column in columns {
                    joined.push_str(column.get(row).unwrap_or(""));
                    joined.push(Self::COLUMN_SEPARATOR);
                }
                joined.pop();
                interner.intern(&joined)
            };
            (0..columns[0].len()).map(intern_row).collect()
        };
        Self { values: interner.finish(), codes }
    }
}
