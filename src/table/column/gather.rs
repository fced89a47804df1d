//! Picks rows from a column.

use polars::prelude::*;
use polars_arrow::array::UInt32Array;

use crate::Result;

pub(crate) fn take(column: &Series, rows: &[u32]) -> Result<Series> {
    Ok(column.take(&IdxCa::from_vec(PlSmallStr::EMPTY, rows.to_vec()))?)
}

pub(crate) fn take_or_null(column: &Series, rows: &[Option<u32>]) -> Result<Series> {
    let rows: UInt32Array = rows.iter().copied().collect();
    Ok(column.take(&IdxCa::with_chunk(PlSmallStr::EMPTY, rows))?)
}
