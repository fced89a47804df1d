//! A register's entries, whether they come from a file or from a store.
//!
//! In a file, each row is an entry. In a store, each entity is an entry: a query can find it by any
//! of its records, and the answer shows its golden (merged) record.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use polars::prelude::*;

use super::SourceEntries;
use crate::Result;
use crate::base::ids::{EntityId, RecordId};
use crate::io::table::{ITEM_SEPARATOR, Table, Texts, take_or_null};

pub(super) struct Entries {
    /// The records that queries are compared with.
    pub records: Table,
    /// The entry that each record belongs to.
    pub of_row: Vec<EntityId>,
    /// For each entry, the record that is shown beside a query.
    pub shown: Vec<RecordId>,
    /// The id of each entry.
    pub ids: Series,
    pub id_texts: Texts,
    /// What the register is called in results and in decisions.
    pub source: String,
    /// For a store, a row for each entry: its golden record, and then a column of record ids for
    /// each of the store's sources. It is `None` for a file.
    pub golden: Option<DataFrame>,
    /// The entries sorted by id. The list is built when an id is first looked up.
    by_id: OnceLock<Vec<EntityId>>,
}

impl Entries {
    pub fn of_rows(records: Table) -> Result<Self> {
        let source = records.sources[0].name.clone();
        let (ids, shown) = (records.ids.clone(), records.rows().collect());
        Self::new(EntityId::all(records.len()).collect(), shown, ids, source, records)
    }

    pub fn of_source(source: SourceEntries) -> Result<Self> {
        let SourceEntries { name, ids, records, entry_of_row, shown, golden, .. } = source;
        let ids = ids.iter().map(|id| i64::from(id.0));
        let ids = Int64Chunked::from_vec("id".into(), ids.collect()).into_series();
        let entries = Self::new(entry_of_row, shown, ids, name, records)?;
        Ok(Self { golden: Some(golden), ..entries })
    }

    pub fn new(
        of_row: Vec<EntityId>,
        shown: Vec<RecordId>,
        ids: Series,
        source: String,
        records: Table,
    ) -> Result<Self> {
        let id_texts = Texts::of(&ids)?;
        Ok(Self {
            records,
            of_row,
            shown,
            ids,
            id_texts,
            source,
            golden: None,
            by_id: OnceLock::new(),
        })
    }

    pub fn len(&self) -> usize {
        self.shown.len()
    }

    /// Returns whether each entry is one row of a file, and has that row's id.
    pub fn are_rows(&self) -> bool {
        self.records.sources.first().is_some_and(|source| source.name == self.source)
            && self.len() == self.records.len()
    }

    pub fn id(&self, entry: EntityId) -> &str {
        self.id_texts.get(entry.index()).unwrap_or_default()
    }

    pub fn find(&self, id: &str) -> Option<EntityId> {
        let by_id = self.by_id.get_or_init(|| {
            let mut entries = Vec::from_iter(EntityId::all(self.len()));
            entries.sort_unstable_by_key(|&entry| self.id(entry));
            entries
        });
        by_id
            .binary_search_by_key(&id, |&entry| self.id(entry))
            .ok()
            .map(|position| by_id[position])
    }

    pub fn id_column(&self, name: &str, entries: &[Option<EntityId>]) -> Result<Column> {
        Ok(take_or_null(&self.ids, entries)?.with_name(name.into()).into_column())
    }

    /// Returns the frame that holds the values which an answer shows for an entry.
    pub fn answers(&self) -> &DataFrame {
        self.golden.as_ref().unwrap_or(&self.records.frame)
    }

    /// Returns an entry's row in the frame that [`Self::answers`] returns.
    fn answer_row(&self, entry: EntityId) -> RecordId {
        if self.golden.is_some() { RecordId(entry.0) } else { self.shown[entry] }
    }

    /// Returns the register's columns with one row for each of `entries`. `None` gives a row of
    /// nulls.
    pub fn columns(&self, entries: &[Option<EntityId>]) -> Result<Vec<Column>> {
        let rows = Vec::from_iter(entries.iter().map(|entry| Some(self.answer_row((*entry)?))));
        let gather = |column: &Column| {
            let values = take_or_null(column.as_materialized_series(), &rows)?;
            Ok(values.with_name(column.name().clone()).into_column())
        };
        self.answers().columns().iter().map(gather).collect()
    }

    /// Returns each entry's value in a column of names. A store's golden record is preferred.
    pub fn names(&self, column: &str) -> Result<Texts> {
        let names = self.records.column(column)?;
        match self.golden.as_ref().and_then(|golden| golden.column(names.name()).ok()) {
            Some(golden) => Texts::of(golden.as_materialized_series()),
            None => self.records.texts_at(column, &self.shown),
        }
    }

    /// Returns the ids of an entry's records in each source that has any. The map is empty unless
    /// the register is a store.
    pub fn source_ids(&self, entry: EntityId) -> Result<BTreeMap<String, Vec<String>>> {
        let columns = self.golden.as_ref().map_or(&[][..], DataFrame::columns);
        let mut by_source = BTreeMap::new();
        for (source, column) in self.records.sources.iter().rev().zip(columns.iter().rev()) {
            let listed =
                Texts::of(&take_or_null(column.as_materialized_series(), &[Some(entry)])?)?;
            if let Some(ids) = listed.get(0).filter(|ids| !ids.is_empty()) {
                let ids = ids.split(ITEM_SEPARATOR).map(String::from).collect();
                by_source.insert(source.name.clone(), ids);
            }
        }
        Ok(by_source)
    }
}
