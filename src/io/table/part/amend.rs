//! Changes some cells of a table. A store does this to complete a batch, and to match on overrides.

use polars::prelude::*;

use crate::Result;
use crate::base::ids::RecordId;
use crate::io::table::flatten::stack::concatenate;
use crate::io::table::{Table, take};

impl Table {
    /// Sets each of some `rows` to one of the `values`, in the column that has their name. If the
    /// table has no such column, it gains one that is nested at `path`.
    pub fn set_cells(&mut self, rows: &[RecordId], values: &Series, path: &[String]) -> Result<()> {
        let wanted = values.name().to_lowercase();
        let mut columns = self.frame.columns().to_vec();
        let position = columns.iter().position(|column| column.name().to_lowercase() == wanted);
        let position = position.unwrap_or_else(|| {
            columns.push(Series::new_null(values.name().clone(), self.len()).into_column());
            self.paths.push(path.into());
            columns.len() - 1
        });
        let old = columns[position].as_materialized_series().clone();
        let name = old.name().clone();
        let mut picks = Vec::from_iter(0..self.len() as u32);
        rows.iter().zip(self.len() as u32..).for_each(|(&row, pick)| picks[row] = pick);
        let both = concatenate(vec![old, values.clone()])?.rechunk();
        columns[position] = take(&both, &picks)?.with_name(name).into_column();
        self.frame = DataFrame::new(self.len(), columns)?;
        self.derived.iter_mut().for_each(|column| *column = column.anew());
        Ok(())
    }
}
