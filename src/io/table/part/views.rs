//! Views of a table that share its values: some of its columns under other names, or only its ids.

use indexmap::IndexMap;
use polars::prelude::*;

use crate::Result;
use crate::config::same_column;
use crate::io::table::{Source, Table, Texts};

impl Table {
    /// Returns a view with the `wanted` columns. Each is the column that `aligned` renames to that
    /// name, or else the column of that name, or else empty.
    pub fn seen_as(&self, wanted: &[String], aligned: &IndexMap<String, String>) -> Result<Self> {
        let column = |name: &String| {
            let renamed =
                aligned.iter().find(|(_, to)| same_column(to, name)).map(|(from, _)| from);
            let is_free = || !aligned.keys().any(|from| same_column(from, name));
            match renamed.or(is_free().then_some(name)).and_then(|from| self.column(from).ok()) {
                Some(values) => values.with_name(name.into()).into_column(),
                None => Column::full_null(name.into(), self.len(), &DataType::String),
            }
        };
        let source =
            |source: &Source| Source { name: source.name.clone(), rows: source.rows.clone() };
        Ok(Self {
            frame: DataFrame::new(self.len(), wanted.iter().map(column).collect())?,
            paths: wanted.iter().map(|name| vec![name.clone()]).collect(),
            sources: self.sources.iter().map(source).collect(),
            ids: self.ids.clone(),
            order: self.order.clone(),
            date_order: self.date_order,
            ..Self::default()
        })
    }

    /// Makes a table that has ids but no columns, from each source's name and ids. It serves to
    /// name and find records.
    pub fn of_ids(all: &[(&str, &Texts)]) -> Self {
        let ids: Texts = all.iter().flat_map(|(_, ids)| ids.iter()).collect();
        let mut sources = Vec::<Source>::new();
        for (name, source_ids) in all {
            let start = sources.last().map_or(0, |source| source.rows.end);
            sources.push(Source { name: (*name).into(), rows: start..start + source_ids.len() });
        }
        let frame = DataFrame::empty_with_height(ids.len());
        Self { frame, sources, ids: ids.into_series("id".into()), ..Self::default() }
    }

    pub fn has_values(&self, column: &str) -> bool {
        self.column(column).is_ok_and(|values| values.null_count() < values.len())
    }
}
