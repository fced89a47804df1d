//! Reads CSV and its relatives, such as tab-separated text. Every cell is read as text, so that
//! `007` keeps its zeros.
//!
//! The `csv` crate splits the rows. This module detects the encoding and the separator, and tracks
//! line numbers so that a broken row can be named or set aside. Polars' reader would pad a short
//! row with nulls, and refuse a long row without naming its line.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord};
use encoding_rs::UTF_8;

use super::end_mark;
use super::grid::{self, Grid, NO_HEADER, Top, is_blank};
use super::stream::empty;
use crate::config::InputOptions;
use crate::io::table::flatten::Flat;
use crate::io::table::limits;
use crate::{Error, Result};

const SEPARATORS: &[u8] = b",;\t|";

pub(super) fn read(bytes: &[u8], options: &InputOptions) -> Result<Flat> {
    let (text, warning) = decode(bytes, options)?;
    let text = end_mark::strip(&text);
    let delimiter = options.delimiter.map_or_else(|| sniff(text), |delimiter| delimiter as u8);
    let (header, top) = find_top(text, delimiter, options)?;
    // In a header such as `id, name, town`, the spaces are padding. The cells of such a file are
    // then trimmed too.
    let is_spaced =
        header.cells.len() > 1 && header.cells.iter().skip(1).all(|cell| cell.starts_with(' '));
    let body = &text[header.start..];
    let body = if is_spaced { unspace_quotes(body, delimiter).into() } else { Cow::from(body) };

    let mut rows = Rows::new(&body, delimiter, header.line);
    let mut cells = StringRecord::new();
    if let Some(row) = rows.next(&mut cells).filter(|row| !row.is_well_quoted(delimiter)) {
        return Err(unclosed_quote().at(format!("line {}", row.line)));
    }
    let mut grid = Grid::new(cells.iter(), header.line, &top);
    if !top.has_header() {
        rows = Rows::new(&body, delimiter, header.line);
    }
    limits::check_columns(grid.named_columns())?;
    grid.notes.warnings.extend(warning);
    grid.notes
        .warnings
        .extend(unsplit_header_warning(&header.cells).filter(|_| options.delimiter.is_none()));
    while let Some(row) = rows.next(&mut cells) {
        if !row.is_well_quoted(delimiter) {
            let line = rows.resume_below(&row);
            grid.notes.reject(options, row.line, line, unclosed_quote())?;
        } else if cells.len() < grid.named_width() || !cells.iter().skip(grid.width()).all(is_blank)
        {
            let first = if top.has_header() { "header" } else { "first row" };
            let error =
                Error::input(format!("{} cells under a {first} of {}", cells.len(), grid.width()));
            let mend = "give each row every column and quote cells that hold the separator; \
                        if the header is misread, pass --delimiter or --header-line";
            grid.notes.reject(options, row.line, row.text, error.mend(mend))?;
        } else {
            grid.push(cells.iter().map(|cell| if is_spaced { cell.trim() } else { cell }));
        }
    }
    Ok(grid.finish())
}

fn unclosed_quote() -> Error {
    Error::input("a quote is opened and never closed")
        .mend("close it, or double it if it is part of the text")
}

/// Decodes a file's bytes. Returns the text, and a warning if the encoding had to be guessed.
fn decode<'a>(bytes: &'a [u8], options: &InputOptions) -> Result<(Cow<'a, str>, Option<String>)> {
    let guess = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        // The detector mistakes `£` for a Polish `Ł` unless it is told that the text comes from a
        // Western country. That hint rules out Polish, Czech and Turkish altogether, so it is given
        // only for a file that seems to have a price in pounds.
        let has_price = bytes.windows(3).any(|around| {
            matches!(
                around,
                [_, 0xA3, b'0'..=b'9'] | [b'(' | b' ', 0xA3, b')' | b' ' | b',' | b'\r' | b'\n']
            )
        });
        detector.guess(has_price.then_some(b"uk"), Utf8Detection::Allow)
    };
    let stated = super::encoding(options)?.or(str::from_utf8(bytes).ok().map(|_| UTF_8));
    let expected = stated.unwrap_or_else(guess);
    let (text, used, has_errors) = expected.decode(bytes);
    let undecoded = has_errors.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    if let Some(bad_byte) = undecoded.into_iter().chain(text.find('\0')).min() {
        let error = Error::input(format!("not text in {}", used.name()))
            .mend("name its encoding with --encoding");
        return Err(error.at(format!("line {}", count_lines(&text[..bad_byte]) + 1)));
    }
    let is_guess = stated.is_none() && used == expected;
    Ok((text, is_guess.then(|| format!("read as {}; --encoding overrides that", used.name()))))
}

/// Guesses the separator from the start of the text, and falls back on a comma.
fn sniff(text: &str) -> u8 {
    // The sniffer looks for a separator that gives every row the same number of cells, so the
    // sample must hold several whole rows, however wide they are.
    const LEAST_BYTES: usize = 1 << 16;
    const LEAST_LINES: usize = 8;
    const MOST_BYTES: usize = 1 << 22;
    let text = &text[..text.floor_char_boundary(MOST_BYTES)];
    let ends =
        text.match_indices(if text.contains('\n') { '\n' } else { '\r' }).map(|(end, _)| end);
    let end = ends.skip(LEAST_LINES).find(|&end| end >= LEAST_BYTES).unwrap_or(text.len());
    let sniffed = csv_nose::Sniffer::new()
        .sniff_bytes(&text.as_bytes()[..end])
        .map(|found| found.dialect.delimiter);
    sniffed.ok().filter(|delimiter| SEPARATORS.contains(delimiter)).unwrap_or(b',')
}

/// Returns a warning if the file was read as one column although its header holds a likely
/// separator.
fn unsplit_header_warning(header: &StringRecord) -> Option<String> {
    let only = header.get(0).filter(|_| header.len() == 1)?;
    let separator =
        char::from(only.bytes().find(|byte| SEPARATORS.contains(byte) || *byte < b' ')?);
    Some(format!(
        "read as one column, though its header holds {separator:?}; --delimiter names the separator"
    ))
}

/// One of the first rows of the text, which may be a title, the header or a record.
struct EarlyRow {
    cells: StringRecord,
    start: usize,
    line: usize,
}

/// Finds the table's first row, below any titles, and decides whether that row is a header.
fn find_top(text: &str, delimiter: u8, options: &InputOptions) -> Result<(EarlyRow, Top)> {
    let mut rows = Rows::new(text, delimiter, 1);
    let mut cells = StringRecord::new();
    let next = || {
        let row = rows.next(&mut cells)?;
        Some(EarlyRow { cells: cells.clone(), start: row.start, line: row.line })
    };
    let stated_line = options.header_line.filter(|&line| line != NO_HEADER);
    let rows = std::iter::from_fn(next).skip_while(|row| Some(row.line) < stated_line);
    let first: Vec<EarlyRow> = rows.take(grid::ROWS_SEARCHED).collect();
    if let Some(line) = stated_line.filter(|&line| first.first().is_none_or(|row| row.line != line))
    {
        let error = Error::call(format!("there is no header on line {line}"));
        return Err(error.mend("lines count from 1, and 0 says that there is no header"));
    }
    let top = Top::of(&Vec::from_iter(first.iter().map(|row| row.cells.iter().collect())), options);
    Ok((first.into_iter().nth(top.titles).ok_or_else(empty)?, top))
}

/// Removes the spaces between a separator and an opening quote, as in `a, "b, c"`. After a space,
/// the `csv` crate would treat the quote as part of the cell's text.
fn unspace_quotes(text: &str, delimiter: u8) -> String {
    let pieces = text.split('"').zip([true, false].into_iter().cycle());
    let pieces = pieces.map(|(piece, is_outside)| match piece.trim_end_matches(' ') {
        trimmed if is_outside && trimmed.ends_with(char::from(delimiter)) => trimmed,
        _ => piece,
    });
    pieces.collect::<Vec<_>>().join("\"")
}

fn count_lines(text: &str) -> usize {
    let feeds = text.bytes().filter(|&byte| byte == b'\n').count();
    if feeds > 0 { feeds } else { text.matches('\r').count() }
}

/// A reader of the rows that are not blank, which knows each row's offset and line number.
struct Rows<'a> {
    text: &'a str,
    delimiter: u8,
    reader: csv::Reader<&'a [u8]>,
    /// The offset in `text` at which `reader` started.
    base: usize,
    /// The offset in `text` at which the latest row started.
    row_start: usize,
    /// The line on which the latest row started.
    row_line: usize,
}

struct Row<'a> {
    text: &'a str,
    start: usize,
    line: usize,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, delimiter: u8, line: usize) -> Self {
        Self {
            text,
            delimiter,
            reader: Self::reader(text, delimiter),
            base: 0,
            row_start: 0,
            row_line: line,
        }
    }

    fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
        ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes())
    }

    fn next(&mut self, cells: &mut StringRecord) -> Option<Row<'a>> {
        loop {
            let from = self.base + self.reader.position().byte() as usize;
            self.reader
                .read_record(cells)
                .expect("reading valid text from memory cannot fail")
                .then_some(())?;
            let end = self.base + self.reader.position().byte() as usize;
            if !cells.iter().all(is_blank) {
                let text = self.text[from..end].trim_start_matches(['\r', '\n']);
                let start = end - text.len();
                self.row_line += count_lines(&self.text[self.row_start..start]);
                self.row_start = start;
                return Some(Row {
                    text: text.trim_end_matches(['\r', '\n']),
                    start,
                    line: self.row_line,
                });
            }
        }
    }

    /// Returns the first line of a row that has an unclosed quote, and restarts reading on the next
    /// line. The open quote had made the following lines part of this row.
    fn resume_below(&mut self, row: &Row<'a>) -> &'a str {
        let line = row.text.split(['\r', '\n']).next().unwrap_or_default();
        self.base = row.start + line.len();
        self.reader = Self::reader(&self.text[self.base..], self.delimiter);
        line
    }
}

impl Row<'_> {
    /// Returns whether every cell that starts with a quote also ends with one. The `csv` crate
    /// accepts an unclosed quote without complaint.
    fn is_well_quoted(&self, delimiter: u8) -> bool {
        let delimiter = char::from(delimiter);
        let mut rest = self.text;
        while rest.contains('"') {
            if let Some(mut quoted) = rest.strip_prefix('"') {
                rest = loop {
                    let Some((_, after)) = quoted.split_once('"') else { return false };
                    match after.strip_prefix('"') {
                        Some(after_pair) => quoted = after_pair,
                        None => break after.trim_start_matches(' '),
                    }
                };
                if !rest.is_empty() && !rest.starts_with(delimiter) {
                    return false;
                }
            }
            rest = rest.split_once(delimiter).map_or("", |(_, after)| after);
        }
        true
    }
}
