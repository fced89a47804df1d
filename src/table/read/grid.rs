//! Takes rows of text cells, as delimited text and spreadsheets hold them, and gives columns under
//! their header.

use polars::prelude::PlSmallStr;
use polars_arrow::array::MutableBinaryViewArray;

use super::totals;
use crate::table::Texts;
use crate::table::flatten::Flat;
use crate::table::notes::Notes;

/// How many rows that are not blank are looked at to find the header.
pub(super) const ROWS_SEARCHED: usize = 60;

pub(super) fn is_blank(cell: &str) -> bool {
    cell.trim().is_empty()
}

/// Which of the first rows is the header: the first that is about as wide and as full as the
/// table's rows are. A title is neither.
pub(super) fn find_header<'a, R: Iterator<Item = &'a str>>(rows: impl Iterator<Item = R>) -> usize {
    let measure = |cells: R| {
        let filled = cells.zip(1..).filter(|(cell, _)| !is_blank(cell));
        filled.fold((0, 0), |(count, _), (_, position)| (count + 1, position))
    };
    let shapes: Vec<(usize, usize)> = rows.map(measure).collect();
    // The upper quartile passes over both the titles and a few rows with cells to spare.
    let usual = |of: fn(&(usize, usize)) -> usize| {
        let mut all: Vec<usize> = shapes.iter().map(of).collect();
        all.sort_unstable();
        all.get(all.len().saturating_sub(1) * 3 / 4).copied().unwrap_or(0)
    };
    let filled = usual(|shape| shape.0);
    let width = usual(|shape| shape.1);
    // A last column may lack its name, but then the names are many.
    let is_header =
        |&(count, end): &(usize, usize)| 2 * count > filled && (end >= width || count > 3);
    shapes.iter().position(is_header).unwrap_or(0)
}

pub(super) struct Grid {
    headers: Vec<String>,
    columns: Vec<MutableBinaryViewArray<str>>,
    height: usize,
    repeated_headers: usize,
    pub notes: Notes,
}

impl Grid {
    /// `titles` is how many rows were passed over above the header, which is on `line`.
    pub fn new<'a>(headers: impl Iterator<Item = &'a str>, line: usize, titles: usize) -> Self {
        let headers: Vec<String> = headers.map(|header| header.trim().to_owned()).collect();
        let columns = headers.iter().map(|_| MutableBinaryViewArray::new()).collect();
        let mut notes = Notes::default();
        if titles > 0 {
            notes.warnings.push(format!(
                "the header is taken to be on line {line}; --header-line overrides that"
            ));
        }
        Self { headers, columns, height: 0, repeated_headers: 0, notes }
    }

    pub fn width(&self) -> usize {
        self.headers.len()
    }

    pub fn named_columns(&self) -> usize {
        self.headers.iter().filter(|header| !header.is_empty()).count()
    }

    /// How many cells a row needs to reach the last column that has a name.
    pub fn named_width(&self) -> usize {
        self.headers.iter().rposition(|header| !header.is_empty()).map_or(0, |last| last + 1)
    }

    /// An empty cell is null. A row that repeats the header, as in joined exports, is no record.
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
        if totals::end_in_totals(&columns) {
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

/// `address.locality` was nested once; `Tel. no.` never was.
fn path_of(header: &str) -> Vec<String> {
    let is_name = |part: &str| !part.is_empty() && part.trim() == part;
    if header.split('.').all(is_name) {
        header.split('.').map(String::from).collect()
    } else {
        vec![header.to_owned()]
    }
}
