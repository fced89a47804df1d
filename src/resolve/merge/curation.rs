//! What a merge is told beyond its records' values: which have gone from their source, what
//! stewards have set, and what the whole input has shown of its columns.

use polars::prelude::*;

use super::{Merge, Notation, Totals};
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::config::same_column;
use crate::io::table::{from_json, take};
use crate::{Error, Result};

/// Outside a store, it has only the totals.
#[derive(Default)]
pub(crate) struct Curation {
    /// By row.
    pub is_missing: Vec<bool>,
    /// Of two for one value, the later holds.
    pub overrides: Vec<Override>,
    pub notation: Notation,
    pub totals: Totals,
}

/// A value that stands in place of the merged one.
pub(crate) struct Override {
    pub entity: EntityId,
    pub column: String,
    /// As it was typed. A list is JSON.
    pub value: Option<String>,
}

impl Curation {
    pub fn of_totals(totals: Totals) -> Self {
        Self { totals, ..Self::default() }
    }

    pub fn are_all_missing(&self, rows: &[RecordId]) -> bool {
        rows.iter().all(|row| self.is_missing.get(row.index()) == Some(&true))
    }

    /// Each entity's records that give values: those that are not missing, or else all. None if
    /// that leaves none out.
    pub(super) fn present(&self, entities: &Lists<RecordId>) -> Option<Lists<RecordId>> {
        let present = |rows: &[RecordId]| {
            let takes_all = self.are_all_missing(rows);
            Vec::from_iter(rows.iter().copied().filter(|&row| takes_all || !self.is_missing[row]))
        };
        self.is_missing.contains(&true).then(|| entities.iter().map(present).collect())
    }

    pub fn overrides_of(&self, column: &str) -> impl Iterator<Item = &Override> {
        self.overrides.iter().filter(move |own| same_column(&own.column, column))
    }
}

impl Merge<'_> {
    pub(super) fn overridden(&self, merged: Series) -> Result<Series> {
        let overrides = Vec::from_iter(self.curation.overrides_of(merged.name()));
        if overrides.is_empty() {
            return Ok(merged);
        }
        let mut rows = Vec::from_iter(0..merged.len() as u32);
        let mut all =
            if merged.dtype().is_null() { merged.cast(&DataType::String)? } else { merged };
        for own in overrides {
            rows[own.entity] = all.len() as u32;
            all.append(&self.typed(own, all.dtype())?)?;
        }
        take(&all.rechunk(), &rows)
    }

    fn typed(&self, own: &Override, data_type: &DataType) -> Result<Series> {
        let json = own.value.as_ref().map(|value| match data_type.is_nested() {
            true if value.starts_with(['[', '{']) => value.clone(),
            _ => serde_json::Value::from(&**value).to_string(),
        });
        let typed = from_json(&[json.as_deref()], data_type).ok();
        typed.filter(|typed| typed.dtype() == data_type).ok_or_else(|| {
            let (id, column) = (self.entities.id(own.entity), &own.column);
            let value = own.value.as_deref().unwrap_or_default();
            Error::input(format!("{value:?} does not fit the column's type, {data_type}"))
                .at(format!("the override of `{column}` for entity {id}"))
                .mend("give one that does with `onefold override`, or remove it with --clear")
        })
    }
}
