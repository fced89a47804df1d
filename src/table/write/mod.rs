//! Takes frames, and gives files or tables, all or none.

mod delimited;
mod json;
mod parquet;
mod sheet;
mod staging;
mod warehouse;

use std::io::Write;
use std::path::{Path, PathBuf};

use polars::prelude::{Column, DataFrame, Series};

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
    /// The same with nothing nested, for the formats that have only cells.
    pub flat: DataFrame,
    /// For each column, the type that it had in the input.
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
    /// Writes a table as Parquet, and in another `format` too.
    pub fn write_table(&self, table: &ResultTable, format: OutputFormat) -> Result<()> {
        let other = Some(format).filter(|&format| format != OutputFormat::Parquet);
        other.into_iter().chain([OutputFormat::Parquet]).try_for_each(|format| {
            self.write(&format!("{}.{}", table.name, format.extension()), |file| {
                table.write(format, file)
            })
        })
    }

    /// Fails if writing these `names` into a folder would replace any of a job's `inputs`.
    pub fn refuse_to_replace<'a>(
        mut inputs: impl Iterator<Item = &'a PathBuf>,
        folder: &Path,
        names: &[String],
    ) -> Result<()> {
        let outputs =
            Vec::from_iter(names.iter().filter_map(|name| folder.join(name).canonicalize().ok()));
        let is_output = |input: &&PathBuf| {
            input
                .canonicalize()
                .is_ok_and(|input| outputs.iter().any(|output| input.starts_with(output)))
                || names.iter().any(|name| input.starts_with(folder.join(name)))
        };
        match inputs.find(is_output) {
            Some(input) => Err(Error::call("the output would replace this input")
                .in_file(input)
                .mend("choose another output folder")),
            None => Ok(()),
        }
    }
}

/// Slices of a frame that are small enough to hold a second time, encoded.
fn batches(frame: &DataFrame) -> impl Iterator<Item = DataFrame> {
    const ROWS: usize = 65_536;
    (0..frame.height()).step_by(ROWS).map(|start| frame.slice(start as i64, ROWS))
}

/// Each column as text, with lists as JSON.
fn cells(frame: &DataFrame) -> Result<Vec<Texts>> {
    let text = |values: &Series| {
        if values.dtype().is_nested() { as_json(values) } else { Texts::of(values) }
    };
    frame.columns().iter().map(Column::as_materialized_series).map(text).collect()
}
