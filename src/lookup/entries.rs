//! Takes a file or a store, and gives a register's entries. One of a file is a row. One of a store
//! is a cluster, which has all its records' names and is shown as its canonical record.

use std::sync::OnceLock;

use polars::prelude::*;

use crate::Result;
use crate::cluster::Entities;
use crate::ids::{EntityId, RecordId};
use crate::table::{Table, Texts, take_or_null};

/// What a store is called as a source.
const STORE: &str = "store";

pub(super) struct Entries {
    pub records: Table,
    pub of_row: Vec<EntityId>,
    /// By entry, the record that stands for it.
    pub shown: Vec<RecordId>,
    /// By entry.
    pub ids: Series,
    pub id_texts: Texts,
    pub source: String,
    by_id: OnceLock<Vec<EntityId>>,
}

impl Entries {
    pub fn of_rows(records: Table) -> Result<Self> {
        let source = records.sources[0].name.clone();
        let (ids, shown) = (records.ids.clone(), records.rows().collect());
        Self::new(EntityId::all(records.len()).collect(), shown, ids, source, records)
    }

    pub fn of_clusters(records: Table, entities: Entities) -> Result<Self> {
        let ids = EntityId::all(entities.rows.len()).map(|entity| i64::from(entities.id(entity).0));
        let ids = Int64Chunked::from_vec("id".into(), ids.collect()).into_series();
        let shown = entities.rows.iter().map(|rows| rows[0]).collect();
        Self::new(entities.of_row, shown, ids, STORE.into(), records)
    }

    pub fn new(
        of_row: Vec<EntityId>,
        shown: Vec<RecordId>,
        ids: Series,
        source: String,
        records: Table,
    ) -> Result<Self> {
        let id_texts = Texts::of(&ids)?;
        Ok(Self { records, of_row, shown, ids, id_texts, source, by_id: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.shown.len()
    }

    /// Whether each entry is a row, with that row's id.
    pub fn are_rows(&self) -> bool {
        self.records.sources.first().is_some_and(|own| own.name == self.source)
            && self.len() == self.records.len()
    }

    pub fn id(&self, entry: EntityId) -> &str {
        self.id_texts.get(entry.index()).unwrap_or_default()
    }

    pub fn find(&self, id: &str) -> Option<EntityId> {
        let by_id = self.by_id.get_or_init(|| {
            let mut all = Vec::from_iter(EntityId::all(self.len()));
            all.sort_unstable_by_key(|&entry| self.id(entry));
            all
        });
        by_id.binary_search_by_key(&id, |&entry| self.id(entry)).ok().map(|at| by_id[at])
    }

    pub fn id_column(&self, name: &str, entries: &[Option<EntityId>]) -> Result<Column> {
        Ok(take_or_null(&self.ids, entries)?.with_name(name.into()).into_column())
    }

    /// The register's columns, with a row for each of some entries.
    pub fn columns(&self, entries: &[Option<EntityId>]) -> Result<Vec<Column>> {
        let rows = Vec::from_iter(entries.iter().map(|entry| entry.map(|own| self.shown[own])));
        let gather = |column: &Column| {
            let values = take_or_null(column.as_materialized_series(), &rows)?;
            Ok(values.with_name(column.name().clone()).into_column())
        };
        self.records.frame.columns().iter().map(gather).collect()
    }
}
