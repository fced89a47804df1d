//! Copies some rows of a table into a new one.

use polars::prelude::{DataFrame, IntoColumn};

use crate::Result;
use crate::base::ids::RecordId;
use crate::io::table::{Source, Table, take};

impl Table {
    /// Returns a table of some rows, which keep their ids and sources. `rows` must be sorted, and
    /// may repeat.
    pub fn excerpt(&self, rows: &[RecordId]) -> Result<Self> {
        let columns = self.frame.columns().iter();
        let columns =
            columns.map(|column| Ok(take(column.as_materialized_series(), rows)?.into_column()));
        let position = |row: usize| rows.partition_point(|kept| kept.index() < row);
        let source = |Source { name, rows }: &Source| Source {
            name: name.clone(),
            rows: position(rows.start)..position(rows.end),
        };
        let order =
            self.order.iter().flat_map(|row| position(row.index())..position(row.index() + 1));
        Ok(Self {
            frame: DataFrame::new(rows.len(), columns.collect::<Result<_>>()?)?,
            derived: self.derived.iter().map(|column| column.anew()).collect(),
            paths: self.paths.clone(),
            sources: self.sources.iter().map(source).collect(),
            ids: take(&self.ids, rows)?,
            id_columns: self.id_columns.clone(),
            numbered: self.numbered.clone(),
            has_folded_ids: self.has_folded_ids,
            order: order.map(RecordId::new).collect(),
            date_order: self.date_order,
            ..Self::default()
        })
    }
}
