//! Reads Excel and OpenDocument spreadsheets with `calamine`. Each cell becomes the text that it
//! would be in a CSV export, so a sheet and its export give the same results.

use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetVisible};

use super::grid::{self, Grid, Top, is_blank};
use super::stream::empty;
use crate::config::InputOptions;
use crate::io::table::flatten::Flat;
use crate::{Error, Result};

pub(super) fn read(bytes: Vec<u8>, options: &InputOptions) -> Result<Flat> {
    let sheet = choose_sheet(&bytes, options.sheet.as_deref())?;
    let first_line = sheet.start().map_or(1, |(row, _)| row as usize + 1);
    let rows =
        sheet.rows().map(|cells| cells.iter().map(text_of).collect::<Vec<_>>()).zip(first_line..);
    let is_wanted = |(cells, line): &(Vec<String>, usize)| {
        *line >= options.header_line.unwrap_or(1) && !cells.iter().all(|cell| is_blank(cell))
    };
    let mut rows = rows.filter(is_wanted);
    let first: Vec<_> = rows.by_ref().take(grid::ROWS_SEARCHED).collect();
    let texts = first.iter().map(|(cells, _)| Vec::from_iter(cells.iter().map(String::as_str)));
    let top = Top::of(&Vec::from_iter(texts), options);
    let (first_row, line) = first.get(top.titles).ok_or_else(empty)?;
    let mut grid = Grid::new(first_row.iter().map(String::as_str), *line, &top);
    let rows = first.into_iter().skip(top.titles + usize::from(top.has_header())).chain(rows);
    rows.for_each(|(cells, _)| grid.push(cells.iter().map(String::as_str)));
    Ok(grid.finish())
}

/// Returns the cells of the sheet that the user named, or else of the only visible sheet that is
/// not empty.
fn choose_sheet(bytes: &[u8], wanted: Option<&str>) -> Result<Range<Data>> {
    let broken = |error: calamine::Error| {
        Error::input(format!("not a whole spreadsheet or zip archive: {error}"))
            .mend("save or copy it again")
    };
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(broken)?;
    let sheets = workbook.sheets_metadata().to_vec();
    if let Some(wanted) = wanted {
        let Some(sheet) =
            sheets.iter().find(|sheet| sheet.name.to_lowercase() == wanted.to_lowercase())
        else {
            let error = Error::call(format!("there is no sheet `{wanted}`"));
            return Err(error.suggest(wanted, sheets.iter().map(|sheet| sheet.name.as_str())));
        };
        return workbook.worksheet_range(&sheet.name).map_err(broken);
    }
    let mut names = Vec::new();
    let mut filled = None;
    for sheet in sheets.iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        let cells = workbook.worksheet_range(&sheet.name).map_err(broken)?;
        if !cells.is_empty() {
            names.push(sheet.name.as_str());
            filled = Some(cells);
        }
    }
    if names.len() > 1 {
        let error = Error::input(format!("several sheets hold data: `{}`", names.join("`, `")));
        return Err(error.mend("choose one with --sheet"));
    }
    filled.ok_or_else(empty)
}

/// Spells a cell. Spreadsheets store dates and times alike as a number of days, so a whole number
/// is spelt as a date, and a number below 1 as a time of day.
fn text_of(cell: &Data) -> String {
    match cell {
        Data::DateTime(moment) if moment.is_datetime() => match moment.as_datetime() {
            Some(moment) if moment.time() == chrono::NaiveTime::MIN => moment.date().to_string(),
            Some(time) if moment.as_f64() < 1.0 => time.time().to_string(),
            Some(moment) => moment.to_string(),
            None => cell.to_string(),
        },
        _ => cell.to_string(),
    }
}
