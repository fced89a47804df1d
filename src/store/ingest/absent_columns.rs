//! Keeps a record's values in the columns that its batch does not have.
//!
//! An export with fewer columns says nothing about the others. So those are filled in from each
//! record's last version before the batch is compared with the store. An empty cell is different:
//! it does say that the value is gone.

use std::ops::Range;

use super::presence::Known;
use crate::Result;
use crate::base::ids::RecordId;
use crate::config::same_column;
use crate::io::table::{Batch, Table, digests, take};
use crate::store::transaction::Transaction;

/// The columns that some of a batch's rows were read without, although the store or another input
/// has them.
#[derive(Default)]
pub(crate) struct AbsentColumns(Vec<AbsentColumn>);

struct AbsentColumn {
    name: String,
    path: Vec<String>,
    rows: Vec<Range<usize>>,
    /// Whether any record had a value in this column to keep.
    was_kept: bool,
}

impl AbsentColumn {
    fn covers(&self, row: RecordId) -> bool {
        let next = self.rows.partition_point(|rows| rows.end <= row.index());
        self.rows.get(next).is_some_and(|rows| rows.contains(&row.index()))
    }
}

impl AbsentColumns {
    /// Copies the stored values of absent columns into the batch. `known` has each row's record, if
    /// the store has it.
    pub fn fill_in(
        batch: &mut Batch,
        known: &[Option<Known>],
        tx: &mut Transaction,
    ) -> Result<Self> {
        let table = &batch.table;
        let stored = Vec::from_iter(tx.state.schema.filled_columns());
        let is_new = |(name, _): &(&str, _)| !stored.iter().any(|known| same_column(known.0, name));
        let names = table.frame.columns().iter().map(|column| column.name().as_str());
        let new = names.zip(table.paths.iter().map(Vec::as_slice)).filter(is_new);
        let columns = stored.iter().copied().chain(new).map(|(name, path)| AbsentColumn {
            name: name.into(),
            path: path.into(),
            rows: rows_without(table, name, path),
            was_kept: false,
        });
        let mut columns = Vec::from_iter(columns.filter(|column| !column.rows.is_empty()));
        // If a row's digest equals its stored record's, that record has no value which the row
        // lacks, and need not be read.
        let differing = RecordId::each(known).filter_map(|(row, known)| {
            let known = known.filter(|known| known.digest != batch.digests[row])?;
            columns.iter().any(|column| column.covers(row)).then_some((row, known.version))
        });
        let (rows, versions): (Vec<RecordId>, Vec<_>) = differing.unzip();
        if rows.is_empty() {
            return Ok(Self(columns));
        }

        let stored =
            tx.table(&versions, |name| columns.iter().any(|column| column.name == name))?;
        for column in &mut columns {
            let Ok(values) = stored.frame.column(&column.name) else { continue };
            let covered =
                RecordId::each(rows.iter().copied()).filter(|&(_, row)| column.covers(row));
            let (positions, rows): (Vec<RecordId>, Vec<RecordId>) = covered.unzip();
            let values = take(values.as_materialized_series(), &positions)?
                .with_name(column.name.as_str().into());
            column.was_kept = values.null_count() < values.len();
            if column.was_kept {
                batch.table.set_cells(&rows, &values, &column.path)?;
                // A record's digest is the sum of its cells' digests.
                for (&row, cell) in
                    rows.iter().zip(digests(&[(&column.name, &values)], rows.len())?)
                {
                    batch.digests[row] = batch.digests[row].wrapping_add(cell);
                }
            }
        }
        Ok(Self(columns))
    }

    /// Whether a row was read without a column.
    pub fn has(&self, name: &str, row: RecordId) -> bool {
        self.0.iter().any(|column| same_column(&column.name, name) && column.covers(row))
    }

    pub fn warning(&self) -> Option<String> {
        let kept = self.0.iter().filter(|column| column.was_kept);
        let names = Vec::from_iter(kept.map(|column| column.name.as_str()));
        (!names.is_empty()).then(|| {
            format!(
                "the input has no column `{}`, so its records keep the values that they had there; \
                 if a column was renamed, map it under [input.rename]",
                names.join("`, `")
            )
        })
    }
}

/// Returns the runs of rows that were read without a column, in order.
fn rows_without(table: &Table, name: &str, path: &[String]) -> Vec<Range<usize>> {
    let name = name.to_lowercase();
    if table.frame.columns().iter().any(|column| column.name().to_lowercase() == name) {
        let mut runs = Vec::from_iter(table.notes.rows_without(&name).cloned());
        runs.sort_by_key(|rows| rows.start);
        return runs;
    }
    // In JSON, `"address": null` empties `address_street` and the rest, so those columns are not
    // absent.
    let has_parent =
        table.paths.iter().any(|parent| parent.len() < path.len() && path.starts_with(parent));
    Vec::from_iter((!has_parent && table.len() > 0).then(|| 0..table.len()))
}
