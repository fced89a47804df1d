//! Writes CSV that is safe to open in a spreadsheet.
//!
//! A spreadsheet runs a cell such as `=HYPERLINK(...)` as a formula, and records come from outside.
//! Such a cell is written with an apostrophe in front, which makes it plain text.

use std::borrow::Cow;
use std::io::Write;

use polars::prelude::*;

use super::{cells, write_rows};
use crate::{Error, Result};

pub(crate) fn write_csv(frame: &DataFrame, mut file: impl Write) -> Result<()> {
    let names = frame.columns().iter().map(|column| column.name().as_str());
    file.write_all(&encode([names].into_iter())?).map_err(Error::output)?;
    write_rows(frame, &mut file, |slice| {
        let columns = &cells(&slice)?;
        let row = |row| columns.iter().map(move |column| column.get(row).unwrap_or(""));
        encode((0..slice.height()).map(row))
    })?;
    file.flush().map_err(Error::output)
}

fn encode<'a>(rows: impl Iterator<Item: Iterator<Item = &'a str>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut record = csv::ByteRecord::new();
    for row in rows {
        record.clear();
        row.for_each(|cell| record.push_field(inert(cell).as_bytes()));
        writer.write_byte_record(&record).map_err(Error::output)?;
    }
    writer.into_inner().map_err(Error::output)
}

/// Encodes one line of CSV, with an apostrophe before each cell that a spreadsheet would run. A
/// cell that already looks guarded, such as `'=1`, gets another apostrophe, so that [`unguarded`]
/// restores every cell exactly.
pub(crate) fn csv_line<'a>(cells: impl IntoIterator<Item = &'a str>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let guarded = |cell: &str| {
        if unguarded(cell) == cell { inert(cell).into_owned() } else { format!("'{cell}") }
    };
    writer.write_record(cells.into_iter().map(guarded)).map_err(Error::output)?;
    writer.into_inner().map_err(Error::output)
}

/// Removes the apostrophe that [`csv_line`] put before a cell, if it put one there.
pub(crate) fn unguarded(cell: &str) -> &str {
    let bare = cell.trim_start_matches('\'');
    cell.strip_prefix('\'').filter(|_| inert(bare) != bare).unwrap_or(cell)
}

/// Puts an apostrophe before a cell that a spreadsheet would run as a formula. Negative numbers and
/// phone numbers such as `+44 113 496 0101` are harmless, and are left alone.
fn inert(cell: &str) -> Cow<'_, str> {
    if cell.as_bytes().first().is_none_or(u8::is_ascii_alphanumeric) {
        return cell.into();
    }
    let is_dialled = |rest: &str| rest.chars().all(|c| c.is_ascii_digit() || " ()-./".contains(c));
    let is_harmless = || {
        cell.parse::<f64>().is_ok_and(f64::is_finite)
            || cell == "-"
            || cell.strip_prefix('+').is_some_and(is_dialled)
    };
    let is_formula =
        cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !is_harmless() { format!("'{cell}").into() } else { cell.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guarded_cell_is_read_back_exactly() {
        for cell in ["=1", "'=1", "''@a", "'a", "-5"] {
            let line = String::from_utf8(csv_line([cell]).unwrap()).unwrap();
            assert_eq!(unguarded(line.trim_end()), cell);
        }
    }

    #[test]
    fn formulas_are_disarmed_and_numbers_left_alone() {
        for formula in ["=1+1", " =A1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+3", "\t=1"] {
            assert_eq!(inert(formula), format!("'{formula}"));
        }
        for plain in ["-12.5", "-1e-7", "+44 (0)113 496-0101", "a=b", "-"] {
            assert_eq!(inert(plain), plain);
        }
    }
}
