//! Writes an Excel workbook of one sheet. Text is written in cells of the text type, so that it
//! never becomes a formula or a link, and `007` keeps its zeros.

use std::io::Write;

use polars::prelude::*;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::{batches, cells};
use crate::base::numbers;
use crate::{Error, Result};

/// The most rows that an Excel sheet holds below its header.
const MOST_ROWS: usize = 1_048_575;
/// The most digits that a spreadsheet keeps in a number. A longer number, such as an id, is written
/// as text so that it is not rounded.
const MOST_DIGITS: usize = 15;
/// The width of every column, in characters. A date that does not fit its column shows as `####`.
const COLUMN_WIDTH: u8 = 20;

pub(super) fn write_sheet(name: &str, frame: &DataFrame, file: &mut impl Write) -> Result<()> {
    let refusal = |problem: String| Error::input(problem).mend("choose another --output-format");
    if frame.height() > MOST_ROWS {
        let [rows, most] = [frame.height(), MOST_ROWS].map(numbers::count);
        return Err(refusal(format!("`{name}` has {rows} rows, and a sheet holds {most}")));
    }
    let mut workbook = Workbook::new();
    // The creation date is fixed, so that the same results always give the same bytes.
    let created = ExcelDateTime::from_ymd(2000, 1, 1).map_err(Error::internal)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let sheet = workbook.add_worksheet_with_constant_memory().map_err(Error::output)?;
    sheet.set_name(name).and_then(|sheet| sheet.set_freeze_panes(1, 0)).map_err(Error::internal)?;
    let formats = Formats::new();
    for (column, position) in frame.columns().iter().zip(0..) {
        sheet
            .write_string_with_format(0, position, column.name().as_str(), &formats.header)
            .map_err(Error::output)?;
        sheet.set_column_width(position, COLUMN_WIDTH).map_err(Error::output)?;
        // Looking a format up for every cell is slow, so a column of text has one for all its cells.
        if column.dtype().is_string() {
            sheet.set_column_format(position, &formats.text).map_err(Error::output)?;
        }
    }
    let mut row = 0;
    for batch in batches(frame) {
        let texts = cells(&batch)?;
        for in_batch in 0..batch.height() {
            row += 1;
            for ((column, texts), position) in batch.columns().iter().zip(&texts).zip(0..) {
                let Some(text) = texts.get(in_batch) else { continue };
                formats.write(sheet, (row, position), text, column.dtype()).map_err(|error| {
                    refusal(error.to_string())
                        .at(format!("`{name}`, row {row}, column `{}`", column.name()))
                })?;
            }
        }
    }
    file.write_all(&workbook.save_to_buffer().map_err(Error::output)?).map_err(Error::output)
}

struct Formats {
    header: Format,
    /// The format that keeps a cell as text even after someone edits it.
    text: Format,
    integer: Format,
    date: Format,
    time: Format,
}

impl Formats {
    fn new() -> Self {
        let of = |pattern| Format::new().set_num_format(pattern);
        Self {
            header: of("@").set_bold(),
            text: of("@"),
            integer: of("0"),
            date: of("yyyy-mm-dd"),
            time: of("yyyy-mm-dd hh:mm:ss"),
        }
    }

    /// Writes one cell as a number, a date or a boolean where its type allows. A value that a
    /// spreadsheet cannot hold exactly, such as a time with a zone, is written as text.
    fn write(
        &self,
        sheet: &mut Worksheet,
        (row, column): (u32, u16),
        text: &str,
        data_type: &DataType,
    ) -> Result<(), XlsxError> {
        let digits =
            || text.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit).count();
        let is_number = data_type.is_float()
            || (data_type.is_integer() || data_type.is_decimal()) && digits() <= MOST_DIGITS;
        let number = is_number
            .then(|| text.parse::<f64>().ok())
            .flatten()
            .filter(|number| number.is_finite());
        let is_date = matches!(data_type, DataType::Date | DataType::Datetime(_, None));
        let date = is_date.then(|| ExcelDateTime::parse_from_str(text).ok()).flatten();
        match (number, date.filter(|_| text.find('-') == Some(4)), data_type) {
            (Some(number), _, _) if data_type.is_integer() => {
                sheet.write_number_with_format(row, column, number, &self.integer)
            }
            (Some(number), _, _) => sheet.write_number(row, column, number),
            (_, Some(date), DataType::Date) => {
                sheet.write_datetime_with_format(row, column, date, &self.date)
            }
            (_, Some(time), _) => sheet.write_datetime_with_format(row, column, time, &self.time),
            (_, _, DataType::Boolean) => sheet.write_boolean(row, column, text == "true"),
            (_, _, DataType::String) => sheet.write_string(row, column, text),
            _ => sheet.write_string_with_format(row, column, text, &self.text),
        }
        .map(drop)
    }
}
