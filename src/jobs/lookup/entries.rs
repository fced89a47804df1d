//! A register's entries. One of a file is a row. One of a store is an entity, which is found by any
//! of its records and is answered with its golden record.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use polars::prelude::*;

use crate::Result;
use crate::base::ids::{EntityId, RecordId};
use crate::io::table::{ITEM_SEPARATOR, Table, Texts, take_or_null};
use crate::store::StoreEntries;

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
    /// For a store, a row for each entry: its golden record, and then a column of ids for each of
    /// the records' sources.
    pub golden: Option<DataFrame>,
    by_id: OnceLock<Vec<EntityId>>,
}

impl Entries {
    pub fn of_rows(records: Table) -> Result<Self> {
        let source = records.sources[0].name.clone();
        let (ids, shown) = (records.ids.clone(), records.rows().collect());
        Self::new(EntityId::all(records.len()).collect(), shown, ids, source, records)
    }

    pub fn of_store(store: StoreEntries) -> Result<Self> {
        let StoreEntries { ids, records, entry_of_row, shown, golden, .. } = store;
        let ids = ids.iter().map(|id| i64::from(id.0));
        let ids = Int64Chunked::from_vec("id".into(), ids.collect()).into_series();
        let entries = Self::new(entry_of_row, shown, ids, STORE.into(), records)?;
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

    /// The frame that entries are answered from.
    pub fn answers(&self) -> &DataFrame {
        self.golden.as_ref().unwrap_or(&self.records.frame)
    }

    /// An entry's row in that frame.
    fn answer_row(&self, entry: EntityId) -> RecordId {
        if self.golden.is_some() { RecordId(entry.0) } else { self.shown[entry] }
    }

    /// The register's columns, with a row for each of some entries.
    pub fn columns(&self, entries: &[Option<EntityId>]) -> Result<Vec<Column>> {
        let rows = Vec::from_iter(entries.iter().map(|entry| Some(self.answer_row((*entry)?))));
        let gather = |column: &Column| {
            let values = take_or_null(column.as_materialized_series(), &rows)?;
            Ok(values.with_name(column.name().clone()).into_column())
        };
        self.answers().columns().iter().map(gather).collect()
    }

    /// By entry, its value in a column of names.
    pub fn names(&self, column: &str) -> Result<Texts> {
        let names = self.records.column(column)?;
        match self.golden.as_ref().and_then(|golden| golden.column(names.name()).ok()) {
            Some(golden) => Texts::of(golden.as_materialized_series()),
            None => self.records.texts_at(column, &self.shown),
        }
    }

    /// For an entry of a store, the ids of its records in each source that has any.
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
