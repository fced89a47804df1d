//! Takes some columns, and gives a field that has one value for all that a record holds in them.

use rayon::prelude::*;

use super::Field;
use super::clean::placeholder::{is_placeholder, is_spreadsheet_error};
use super::clean::{key, meaning};
use crate::Result;
use crate::io::table::Texts;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Whole {
    UrlKey {
        tracking: Vec<String>,
    },
    ContentKey,
    /// The text to embed.
    Meaning {
        replacements: Vec<(String, String)>,
    },
    /// A vector, as the input spells it.
    Vector,
}

impl Field {
    pub(super) fn of_wholes(whole: &Whole, columns: &[Texts]) -> Result<Self> {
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
                Whole::Vector => columns[0].get(row).map(String::from),
            }
        };
        let values: Vec<Option<String>> =
            (0..columns[0].len()).into_par_iter().map(of_row).collect();
        Self::as_given(&values.into_iter().collect()).derive(&[])
    }
}
