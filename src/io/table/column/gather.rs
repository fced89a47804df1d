//! Picks rows out of a column by their positions, and keeps the column's type.

use polars::prelude::*;
use polars_arrow::array::UInt32Array;

use crate::Result;
use crate::base::ids::Id;

pub(crate) fn take(column: &Series, rows: &[impl Id]) -> Result<Series> {
    let rows = rows.iter().map(|row| row.into_index() as u32).collect();
    Ok(column.take(&IdxCa::from_vec(PlSmallStr::EMPTY, rows))?)
}

/// Picks the given rows of a column, with a null wherever `rows` has `None`.
pub(crate) fn take_or_null(column: &Series, rows: &[Option<impl Id>]) -> Result<Series> {
    // Polars checks the bounds of nullable positions many times more slowly, so plain positions are
    // used where none is missing.
    if let Some(rows) = rows.iter().copied().collect::<Option<Vec<_>>>() {
        return take(column, &rows);
    }
    let rows: UInt32Array = rows.iter().map(|row| row.map(|row| row.into_index() as u32)).collect();
    Ok(column.take(&IdxCa::with_chunk(PlSmallStr::EMPTY, rows))?)
}
