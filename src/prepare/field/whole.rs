//! Builds fields in which a record has a single value for all its columns together: a key for exact
//! matching, a text to embed, or a ready-made vector.

use rayon::prelude::*;

use super::Field;
use super::clean::placeholder::{is_placeholder, is_spreadsheet_error};
use super::clean::{key, meaning};
use crate::io::table::Texts;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Whole {
    UrlKey {
        tracking: Vec<String>,
    },
    ContentKey,
    /// The text that an embedding model is to read.
    Meaning {
        replacements: Vec<(String, String)>,
    },
    /// An embedding that the input supplies, still as text.
    Vector,
    /// The name of the record's source, if it is one of these. No column is read.
    Source(Vec<String>),
}

impl Field {
    pub(super) fn of_wholes(whole: &Whole, columns: &[Texts]) -> Self {
        let of_row = |row: usize| {
            let cells = || columns.iter().map(|column| column.get(row).unwrap_or(""));
            if cells().all(|cell| {
                cell.trim().is_ascii() && is_placeholder(cell) || is_spreadsheet_error(cell)
            }) {
                return None;
            }
            match whole {
                Whole::UrlKey { tracking } => key::of_url(columns[0].get(row)?, tracking),
                Whole::ContentKey => Some(key::of_content(cells())),
                Whole::Meaning { replacements } => meaning::text(cells(), replacements),
                Whole::Vector | Whole::Source(_) => columns[0].get(row).map(String::from),
            }
        };
        let values: Vec<Option<String>> =
            (0..columns[0].len()).into_par_iter().map(of_row).collect();
        Self::of_texts(&values.into_iter().collect())
    }
}
