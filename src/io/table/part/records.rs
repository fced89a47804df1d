//! Makes a table of a few JSON records, such as a pair to score or a server's queries, with the
//! same columns as the table of a run.

use indexmap::IndexMap;
use polars::prelude::*;
use serde_json::value::RawValue;

use crate::base::ids::RecordId;
use crate::config::JOIN;
use crate::config::{InputOptions, same_column};
use crate::io::table::flatten::Flat;
use crate::io::table::{Source, Table, Texts, read};
use crate::{Error, Result};

impl Table {
    /// Reads JSON records under this table's column names. Every `wanted` column is there, and is
    /// null where a record lacks it.
    pub fn of_records(
        &self,
        records: &[Box<RawValue>],
        options: &InputOptions,
        wanted: &[String],
    ) -> Result<Self> {
        let mut flat = read::objects(records)?;
        let joins = options
            .rename
            .values()
            .flatten()
            .filter(|(old, _)| old.contains(JOIN) && flat.positions(old).is_ok());
        let joins: IndexMap<String, String> =
            joins.map(|(old, new)| (old.clone(), new.clone())).collect();
        if !joins.is_empty() {
            flat.rename(&joins)?;
        }
        let Flat { height, leaves, .. } = flat;
        let mut columns = Vec::new();
        for leaf in leaves.into_iter().filter(|leaf| !leaf.values.dtype().is_null()) {
            let known = self.paths.iter().position(|path| *path == leaf.path);
            let name = known.map_or_else(
                || leaf.path.join("_"),
                |at| self.frame.columns()[at].name().to_string(),
            );
            let renamed =
                options.rename.values().flatten().find(|(old, _)| same_column(old, &name));
            columns.push((renamed.map_or(name, |(_, new)| new.clone()), leaf.values));
        }
        // Two columns can end up with one name, if one record is nested and another flat, or if a
        // renaming applies to only one. They are merged.
        columns.sort_by_cached_key(|(name, _)| name.to_lowercase().replace('.', "_"));
        let columns = columns.chunk_by(|a, b| same_column(&a.0, &b.0)).map(coalesce);
        let mut table = Self {
            frame: DataFrame::new(height, columns.collect::<Result<_>>()?)?,
            sources: vec![Source { name: String::new(), rows: 0..height }],
            order: RecordId::all(height).collect(),
            ..Self::default()
        };

        let given = table.column_names();
        for name in
            wanted.iter().filter(|name| !given.iter().any(|column| same_column(column, name)))
        {
            table.frame.with_column(Column::full_null(name.into(), height, &DataType::String))?;
        }
        let known = self.column_names();
        for name in
            given.iter().filter(|name| !known.iter().any(|column| same_column(column, name)))
        {
            table.refuse_misspelt(name, wanted)?;
        }
        Ok(table)
    }

    /// Refuses an `unknown` column that looks like a misspelling of a compared one which the record
    /// lacks, or that is all the record has. Other extra columns are allowed.
    fn refuse_misspelt(&self, unknown: &str, wanted: &[String]) -> Result<()> {
        let is_near = |name: &&str| {
            strsim::osa_distance(&name.to_lowercase(), &unknown.to_lowercase())
                <= name.len().div_ceil(6).min(2)
        };
        for row in self.texts(unknown)?.filled_rows() {
            let is_lacking =
                |name: &&str| self.texts(name).is_ok_and(|texts| texts.get(row).is_none());
            let lacking: Vec<&str> = wanted.iter().map(String::as_str).filter(is_lacking).collect();
            if lacking.len() == wanted.len() || lacking.iter().any(is_near) {
                let error = Error::input(format!("the run has no column `{unknown}`"));
                return Err(error.at(format!("record {}", row + 1)).suggest(unknown, lacking));
            }
        }
        Ok(())
    }
}

fn coalesce(namesakes: &[(String, Series)]) -> Result<Column> {
    let name = namesakes[0].0.as_str().into();
    if let [(_, only)] = namesakes {
        return Ok(only.clone().with_name(name).into_column());
    }
    let all: Vec<_> =
        namesakes.iter().map(|(_, values)| Texts::of(values)).collect::<Result<_>>()?;
    let first: Texts =
        (0..all[0].len()).map(|row| all.iter().find_map(|texts| texts.get(row))).collect();
    Ok(first.into_series(name).into_column())
}
