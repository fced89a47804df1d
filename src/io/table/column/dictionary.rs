//! The distinct values of a column, so that a value is cleaned once however many rows hold it.

use crate::base::packed::{Interner, Strings};
use crate::io::table::Texts;

/// The distinct values of one column, or the distinct combinations of values in several columns. A
/// null counts as empty text.
pub(crate) struct Dictionary {
    pub values: Strings,
    /// Each row's position in `values`.
    pub codes: Vec<u32>,
}

impl Dictionary {
    /// Separates the parts of a value that combines several columns.
    pub const COLUMN_SEPARATOR: char = '\u{1f}';

    pub fn of(columns: &[Texts]) -> Self {
        const ROWS_AT_ONCE: usize = 4096;
        let rows = columns[0].len();
        let mut interner = Interner::default();
        let mut codes = Vec::with_capacity(rows);
        if let [only] = columns {
            // The empty text is interned first and gets code 0, so null rows need no look-up.
            let mut filled_codes = Vec::new();
            interner.intern([""].into_iter().chain(only.filled()), &mut filled_codes);
            codes.resize(rows, 0);
            only.filled_rows().zip(&filled_codes[1..]).for_each(|(row, &code)| codes[row] = code);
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
