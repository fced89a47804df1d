//! Takes frames, and gives files or tables, all or none.

mod delimited;
mod json;
mod parquet;
mod staging;
mod warehouse;

use std::path::{Path, PathBuf};

use polars::prelude::DataFrame;

pub(crate) use delimited::{csv_line, unguarded, write_csv};
pub(crate) use json::as_json;
pub(crate) use parquet::write_parquet;
pub(crate) use staging::Staging;
pub(crate) use warehouse::replace_tables;

use super::Stored;
use crate::config::OutputFormat;
use crate::{Error, Result};

impl Staging {
    /// Writes a table as Parquet, and in another `format` too. CSV takes the flat one of its
    /// frames.
    pub fn write_table<'a>(
        &self,
        name: &str,
        [frame, flat]: [&DataFrame; 2],
        stored: impl Fn(&str) -> Option<&'a Stored>,
        format: OutputFormat,
    ) -> Result<()> {
        self.write(&format!("{name}.parquet"), |file| write_parquet(frame, stored, file))?;
        match format {
            OutputFormat::Parquet => Ok(()),
            OutputFormat::Csv => self.write(&format!("{name}.csv"), |file| write_csv(flat, file)),
            OutputFormat::Jsonl => {
                self.write(&format!("{name}.jsonl"), |file| json::write_json_lines(frame, file))
            }
        }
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
