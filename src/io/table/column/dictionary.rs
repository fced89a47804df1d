//! Takes a column, and gives its distinct values, so that each is cleaned once.

use crate::base::packed::{Interner, Strings};
use crate::io::table::Texts;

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
        const ROWS_AT_ONCE: usize = 4096;
        let rows = columns[0].len();
        let mut interner = Interner::default();
        let mut codes = Vec::with_capacity(rows);
        if let [only] = columns {
            // The empty text is the first entry, so the rows without a value need no search.
            let mut filled = Vec::new();
            interner.intern([""].into_iter().chain(only.filled()), &mut filled);
            codes.resize(rows, 0);
            only.filled_rows().zip(&filled[1..]).for_each(|(row, &code)| codes[row] = code);
        } else {
            let mut text = String::new();
            for start in (0..rows).step_by(ROWS_AT_ONCE) {
                let mut joined = Strings::default();
                for row in start..rows.min(start + ROWS_AT_ONCE) {
                    text.clear();
                    for column in columns {
                        text.push_str(column.get(row).unwrap_or(""));
                        text.push(Self::COLUMN_SEPARATOR);
                    }
                    text.pop();
                    joined.push(&text);
                }
                interner.intern(joined.iter(), &mut codes);
            }
        }
        Self { values: interner.finish(), codes }
    }
}
