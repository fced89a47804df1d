//! What a merge needs to know besides the records' values: which records have gone from their
//! source, which values people have set by hand, and how the whole input writes its columns.

use polars::prelude::*;

use super::{Merge, Notation, Totals};
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::config::{Config, same_column};
use crate::io::table::{Table, from_json, take};
use crate::{Error, Result};

/// A store's extra knowledge about the records that are being merged. A run without a store fills
/// in only `notation` and `totals`.
#[derive(Default)]
pub(crate) struct Curation {
    /// For each row, whether the record has gone from its source. The list is empty outside a
    /// store.
    pub is_missing: Vec<bool>,
    /// The values that people have set by hand. If two are for the same cell, the later holds.
    pub overrides: Vec<Override>,
    pub notation: Notation,
    pub totals: Totals,
}

/// A value that a person has set by hand for one column of an entity. It replaces the merged value.
pub(crate) struct Override {
    pub entity: EntityId,
    pub column: String,
    /// The value as the person typed it, with a list written as JSON. `None` empties the cell.
    pub value: Option<String>,
}

impl Curation {
    /// Learns from all of a run's records, or from a sample of them, how their columns are written
    /// and which hold amounts.
    pub fn found_in(table: &Table, config: &Config) -> Result<Self> {
        let notation = Notation::of(table, &config.merge)?;
        Ok(Self { notation, totals: Totals::found_in(table, config)?, ..Self::default() })
    }

    pub fn are_all_missing(&self, rows: &[RecordId]) -> bool {
        rows.iter().all(|row| self.is_missing.get(row.index()) == Some(&true))
    }

    /// Returns the records that each entity may take values from. Records that have gone from their
    /// source are left out, unless the entity has no others. Returns `None` if no record has gone,
    /// so that the caller can use `entities` as it is.
    pub(super) fn present(&self, entities: &Lists<RecordId>) -> Option<Lists<RecordId>> {
        let present = |rows: &[RecordId]| {
            let takes_all = self.are_all_missing(rows);
            Vec::from_iter(rows.iter().copied().filter(|&row| takes_all || !self.is_missing[row]))
        };
        self.is_missing.contains(&true).then(|| entities.iter().map(present).collect())
    }

    pub fn overrides_of(&self, column: &str) -> impl Iterator<Item = &Override> {
        self.overrides.iter().filter(move |manual| same_column(&manual.column, column))
    }
}

impl Merge<'_> {
    /// Puts the values that people have set by hand into a merged column.
    pub(super) fn overridden(&self, merged: Series) -> Result<Series> {
        let overrides = Vec::from_iter(self.curation.overrides_of(merged.name()));
        if overrides.is_empty() {
            return Ok(merged);
        }
        let mut rows = Vec::from_iter(0..merged.len() as u32);
        let mut values =
            if merged.dtype().is_null() { merged.cast(&DataType::String)? } else { merged };
        for manual in overrides {
            rows[manual.entity] = values.len() as u32;
            values.append(&self.typed(manual, values.dtype())?)?;
        }
        take(&values.rechunk(), &rows)
    }

    /// Converts the text of an override into a single value of its column's type.
    fn typed(&self, manual: &Override, data_type: &DataType) -> Result<Series> {
        let json = manual.value.as_ref().map(|value| match data_type.is_nested() {
            true if value.starts_with(['[', '{']) => value.clone(),
            _ => serde_json::Value::from(&**value).to_string(),
        });
        let typed = from_json(&[json.as_deref()], data_type).ok();
        typed.filter(|typed| typed.dtype() == data_type).ok_or_else(|| {
            let (id, column) = (self.entities.id(manual.entity), &manual.column);
            let value = manual.value.as_deref().unwrap_or_default();
            Error::input(format!("{value:?} does not fit the column's type, {data_type}"))
                .at(format!("the override of `{column}` for entity {id}"))
                .mend("give one that does with `onefold override`, or remove it with --clear")
        })
    }
}
