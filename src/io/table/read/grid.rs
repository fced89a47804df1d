//! Turns rows of text cells into named columns, for both delimited text and spreadsheets.
//!
//! Files that people make by hand have titles above the table, no header, repeated headers or a row
//! of totals. This module keeps all of those from being read as records or as column names.

use polars::prelude::PlSmallStr;
use polars_arrow::array::MutableBinaryViewArray;

use super::first_row::{self, FirstRow};
use super::totals;
use crate::config::{InputOptions, same_column};
use crate::io::table::Texts;
use crate::io::table::flatten::Flat;
use crate::io::table::notes::Notes;

/// The number of rows, not counting blank ones, that are examined to find the header.
pub(super) const ROWS_SEARCHED: usize = 60;

pub(super) fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

/// The value of `--header-line` that says that a file has no header.
pub(super) const NO_HEADER: usize = 0;

/// What the top of a file holds: how many rows of titles, and whether a header follows them.
pub(super) struct Top {
    /// The number of rows of titles above the table.
    pub titles: usize,
    first_row: FirstRow,
    /// Whether the user has said what the first row is.
    is_stated: bool,
    /// The number of columns up to the last one that has a value in any of the first rows.
    filled_width: usize,
}

impl Top {
    /// Finds the titles and the header among a file's first rows. `rows` has no blank rows, and
    /// starts at `--header-line` if the user gave that.
    pub fn of(rows: &[Vec<&str>], options: &InputOptions) -> Self {
        let mut titles = if options.header_line.is_some() { 0 } else { count_titles(rows) };
        let is_named = |cell: &&str| {
            options.id.iter().chain(&options.subject).any(|name| same_column(name, cell.trim()))
        };
        let first_row = match options.header_line {
            Some(NO_HEADER) => FirstRow::Record,
            Some(_) => FirstRow::Header,
            None if rows.get(titles).is_some_and(|row| row.iter().any(is_named)) => {
                FirstRow::Header
            }
            None => first_row::judge(&rows[titles..]),
        };
        // In a file without a header, a mostly empty row with the full number of cells may be a
        // record rather than a title, so it is kept.
        while first_row == FirstRow::Record
            && titles > 0
            && rows[titles - 1].len() == rows[titles].len()
        {
            titles -= 1;
        }
        let filled_widths =
            rows[titles..].iter().filter_map(|row| row.iter().rposition(|cell| !is_blank(cell)));
        let filled_width = filled_widths.max().map_or(0, |last| last + 1);
        Self { titles, first_row, is_stated: options.header_line.is_some(), filled_width }
    }

    pub fn has_header(&self) -> bool {
        self.first_row != FirstRow::Record
    }

    fn warning(&self, line: usize) -> Option<String> {
        Some(match self.first_row {
            _ if self.is_stated => return None,
            FirstRow::Header if self.titles == 0 => return None,
            FirstRow::Header => {
                format!("the header is taken to be on line {line}; --header-line overrides that")
            }
            FirstRow::Record => format!(
                "there seems to be no header, so the records begin on line {line} and the columns \
                 are column_1, column_2 and so on; --header-line overrides that"
            ),
            FirstRow::Unclear => format!(
                "line {line} is taken to be the header, though nothing sets it apart from the \
                 records; if it is one of them, pass --header-line {NO_HEADER}"
            ),
        })
    }
}

/// Counts the rows of titles above a table. The table begins at the first row that is about as wide
/// and as full as a typical row, which a title is not.
fn count_titles(rows: &[Vec<&str>]) -> usize {
    let measure = |cells: &Vec<&str>| {
        let filled = cells.iter().zip(1..).filter(|(cell, _)| !is_blank(cell));
        filled.fold((0, 0), |(count, _), (_, position)| (count + 1, position))
    };
    // Each row's shape is its number of filled cells, and the number of its last filled cell.
    let shapes: Vec<(usize, usize)> = rows.iter().map(measure).collect();
    // The typical size is the upper quartile, which ignores both the short titles and a few rows
    // with extra cells.
    let usual = |of: fn(&(usize, usize)) -> usize| {
        let mut sizes: Vec<usize> = shapes.iter().map(of).collect();
        sizes.sort_unstable();
        sizes.get(sizes.len().saturating_sub(1) * 3 / 4).copied().unwrap_or(0)
    };
    let filled = usual(|shape| shape.0);
    let width = usual(|shape| shape.1);
    // A header may stop short of the full width, because a last column can lack a name. It must
    // then have more than three names, to be told from a title.
    let is_header =
        |&(count, end): &(usize, usize)| 2 * count > filled && (end >= width || count > 3);
    shapes.iter().position(is_header).unwrap_or(0)
}

/// A table of text that is being built a row at a time.
pub(super) struct Grid {
    headers: Vec<String>,
    columns: Vec<MutableBinaryViewArray<str>>,
    height: usize,
    repeated_headers: usize,
    pub notes: Notes,
}

impl Grid {
    /// Starts a table whose column names come from `first_row`, which is on `line` of the file. If
    /// that row is not a header, the columns are numbered, and the caller must also push the row as
    /// a record.
    pub fn new<'a>(first_row: impl Iterator<Item = &'a str>, line: usize, top: &Top) -> Self {
        let header_of = |(cell, number): (&str, usize)| match () {
            () if top.has_header() => cell.trim().to_owned(),
            () if number <= top.filled_width => format!("column_{number}"),
            () => String::new(),
        };
        let headers: Vec<String> = first_row.zip(1..).map(header_of).collect();
        let columns = headers.iter().map(|_| MutableBinaryViewArray::new()).collect();
        let mut notes = Notes::default();
        notes.warnings.extend(top.warning(line));
        Self { headers, columns, height: 0, repeated_headers: 0, notes }
    }

    pub fn width(&self) -> usize {
        self.headers.len()
    }

    pub fn named_columns(&self) -> usize {
        self.headers.iter().filter(|header| !header.is_empty()).count()
    }

    /// Returns how many cells a row needs to reach the last column that has a name.
    pub fn named_width(&self) -> usize {
        self.headers.iter().rposition(|header| !header.is_empty()).map_or(0, |last| last + 1)
    }

    /// Adds a row, with null for each empty cell. A row that repeats the header, as in files that
    /// were concatenated, is counted and left out.
    pub fn push<'a>(&mut self, mut cells: impl Iterator<Item = &'a str> + Clone) {
        if self.width() > 1 && cells.clone().map(str::trim).eq(&self.headers) {
            self.repeated_headers += 1;
            return;
        }
        for column in &mut self.columns {
            column.push(cells.next().filter(|cell| !cell.is_empty()));
        }
        self.height += 1;
    }

    pub fn finish(mut self) -> Flat {
        let mut columns: Vec<Texts> = self.columns.into_iter().map(Texts::from).collect();
        // This is a loop because a subtotal may stand above the grand total.
        while totals::end_in_totals(&columns) {
            self.notes.warnings.push(format!(
                "row {} holds the totals of the others, and was left out",
                self.height
            ));
            self.height -= 1;
            columns.iter_mut().for_each(|column| *column = column.slice(0, self.height));
        }
        let columns = self.headers.iter().zip(columns).zip(1..);
        let columns = columns.filter_map(|((header, cells), number)| {
            let values = cells.into_series(PlSmallStr::EMPTY);
            match header.as_str() {
                "" if values.null_count() == values.len() => None,
                "" => Some((vec![format!("column_{number}")], values)),
                _ => Some((path_of(header), values)),
            }
        });
        if self.repeated_headers > 0 {
            self.notes.warnings.push(format!(
                "{} rows that repeat the header were left out",
                self.repeated_headers
            ));
        }
        Flat { notes: self.notes, ..Flat::new(self.height, columns.collect()) }
    }
}

/// Splits a header at its dots if it looks like a flattened path. `address.locality` has two parts,
/// but `Tel. no.` has one.
fn path_of(header: &str) -> Vec<String> {
    let is_name = |part: &str| !part.is_empty() && part.trim() == part;
    if header.split('.').all(is_name) {
        header.split('.').map(String::from).collect()
    } else {
        vec![header.to_owned()]
    }
}
