//! The writers of every output format. Files go through [`Staging`], and PostgreSQL tables through
//! one transaction, so that a run replaces either all of its results or none.

mod audience;
mod delimited;
mod json;
mod parquet;
mod sheet;
mod staging;
mod warehouse;

use std::io::Write;

use polars::prelude::{Column, DataFrame, Series};
use rayon::prelude::*;

pub(crate) use audience::Audience;
pub(crate) use delimited::{csv_line, unguarded, write_csv};
pub(crate) use json::as_json;
pub(crate) use parquet::{write_parquet, write_uncompressed};
pub(crate) use staging::Staging;
pub(crate) use warehouse::replace_tables;

use super::{Stored, Texts};
use crate::config::OutputFormat;
use crate::{Error, Result};

/// One table of results.
pub(crate) struct ResultTable<'a> {
    pub name: &'static str,
    pub frame: DataFrame,
    /// The same table without nested columns, for CSV and spreadsheets.
    pub flat: DataFrame,
    /// The Parquet type that each column of `frame` had in the input, if it came from Parquet.
    pub stored: Vec<Option<&'a Stored>>,
}

impl<'a> ResultTable<'a> {
    pub fn new(
        name: &'static str,
        frame: DataFrame,
        stored: impl Fn(&str) -> Option<&'a Stored>,
    ) -> Self {
        let stored = frame.columns().iter().map(|column| stored(column.name())).collect();
        Self { name, flat: frame.clone(), frame, stored }
    }

    pub fn write(&self, format: OutputFormat, file: &mut impl Write) -> Result<()> {
        let stored = |column: &str| self.stored[self.frame.get_column_index(column)?];
        match format {
            OutputFormat::Parquet => {
                write_parquet(&self.frame, stored, file).map_err(Error::output)
            }
            OutputFormat::Csv => write_csv(&self.flat, file),
            OutputFormat::Jsonl => json::write_json_lines(&self.frame, file),
            OutputFormat::Xlsx => sheet::write_sheet(self.name, &self.flat, file),
        }
    }
}

impl Staging {
    /// Writes each table as Parquet, and also in `format` if that is another format.
    pub fn write_tables(&self, tables: &[ResultTable], format: OutputFormat) -> Result<()> {
        let write = |table| self.write_table(table, format);
        // A sheet takes one thread, so sheets are written side by side. Other formats use all the
        // threads for one table.
        match format {
            OutputFormat::Xlsx => {
                Vec::from_par_iter(tables.par_iter().map(write)).into_iter().collect()
            }
            _ => tables.iter().try_for_each(write),
        }
    }

    fn write_table(&self, table: &ResultTable, format: OutputFormat) -> Result<()> {
        let other = Some(format).filter(|&format| format != OutputFormat::Parquet);
        other.into_iter().chain([OutputFormat::Parquet]).try_for_each(|format| {
            self.write(&format!("{}.{}", table.name, format.extension()), |file| {
                table.write(format, file)
            })
        })
    }
}

/// Splits a frame into slices of rows, so that a writer holds the text of only one slice at a time.
fn batches(frame: &DataFrame) -> impl Iterator<Item = DataFrame> {
    const ROWS: usize = 8_192;
    (0..frame.height()).step_by(ROWS).map(|start| frame.slice(start as i64, ROWS))
}

/// Writes a frame's rows as `encode` spells them. Each thread encodes a few slices at a time, so the
/// text of the whole frame is never held.
fn write_rows(
    frame: &DataFrame,
    file: &mut impl Write,
    encode: impl Fn(DataFrame) -> Result<Vec<u8>> + Sync,
) -> Result<()> {
    const SLICES_PER_THREAD: usize = 4;
    let slices = Vec::from_iter(batches(frame));
    for round in slices.chunks(SLICES_PER_THREAD * rayon::current_num_threads()) {
        let texts: Vec<Vec<u8>> = round.par_iter().cloned().map(&encode).collect::<Result<_>>()?;
        texts.iter().try_for_each(|text| file.write_all(text)).map_err(Error::output)?;
    }
    Ok(())
}

/// Spells each column as text. Lists and structs are spelt as JSON.
fn cells(frame: &DataFrame) -> Result<Vec<Texts>> {
    let text = |values: &Series| {
        if values.dtype().is_nested() { as_json(values) } else { Texts::of(values) }
    };
    frame.columns().iter().map(Column::as_materialized_series).map(text).collect()
}
