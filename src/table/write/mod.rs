//! Takes frames, and gives files or tables, all or none.

mod delimited;
mod json;
mod parquet;
mod staging;
mod warehouse;

use polars::prelude::DataFrame;

pub(crate) use delimited::{csv_line, unguarded, write_csv};
pub(crate) use json::{as_json, write_json_lines};
pub(crate) use parquet::write_parquet;
pub(crate) use staging::Staging;
pub(crate) use warehouse::replace_tables;

/// Slices of a frame that are small enough to hold a second time, encoded.
fn batches(frame: &DataFrame) -> impl Iterator<Item = DataFrame> {
    const ROWS: usize = 65_536;
    (0..frame.height()).step_by(ROWS).map(|start| frame.slice(start as i64, ROWS))
}
