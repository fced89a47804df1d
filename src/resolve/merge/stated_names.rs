//! Gives an entity the name that the user's aliases state, in place of any of its records' names.

use polars::prelude::*;

use super::Merge;
use crate::Result;
use crate::base::ids::EntityId;
use crate::config::same_column;
use crate::io::table::Texts;

impl Merge<'_> {
    /// Returns which part of a name a column holds, if stated names go into that column.
    pub(super) fn part_of_stated_name(&self, column: &Series) -> Option<usize> {
        let part = self
            .config
            .golden_name_columns()
            .iter()
            .position(|name| same_column(name, column.name()));
        part.filter(|_| !self.entities.stated_names.is_empty() && column.dtype().is_string())
    }

    /// Puts the stated names into a merged column. A stated name is whole, so any column that
    /// continues the first is emptied.
    pub(super) fn with_stated_names(&self, merged: Series) -> Result<Series> {
        let Some(part) = self.part_of_stated_name(&merged) else { return Ok(merged) };
        let texts = merged.str()?;
        let name = |(entity, text)| match self.entities.stated_names.get(&entity) {
            Some(stated) => (part == 0).then_some(stated.as_str()),
            None => text,
        };
        let names = Texts::from_iter(EntityId::each(texts.iter()).map(name));
        Ok(names.into_series(merged.name().clone()))
    }
}
