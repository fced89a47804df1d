//! Traces each value in a merged row back to the record that supplied it.

use foldhash::HashSet;
use polars::prelude::*;

use super::{Merge, Origin};
use crate::Result;
use crate::base::ids::{EntityId, RecordId};
use crate::io::table::{Texts, take};

#[derive(Clone, Copy)]
enum Supplier {
    Record(RecordId),
    Override,
    Alias,
}

impl Merge<'_> {
    /// Returns a table of where the merged values came from, sorted by entity and then by column.
    /// Its columns are `cluster_id`, `column`, `rule`, `source` and `id`.
    ///
    /// A value that combines records, such as a sum, has a row for each of them. A value that a
    /// person has overridden or an alias has stated has a row without a record, and an empty value
    /// has no row.
    pub fn lineage(&self) -> Result<DataFrame> {
        let columns = self.each_column(&self.groups(), |column, origin, chosen| {
            let overridden = self.curation.overrides_of(column.name()).map(|manual| manual.entity);
            let overridden = HashSet::from_iter(overridden);
            let part = self.part_of_stated_name(column);
            let is_stated =
                |entity| part.is_some() && self.entities.stated_names.contains_key(&entity);
            let texts = Texts::of(column)?;
            let gives = |&(entity, row): &(EntityId, &RecordId)| {
                texts.get(row.index()).is_some()
                    && !overridden.contains(&entity)
                    && !is_stated(entity)
            };
            let given = chosen
                .entries()
                .filter(gives)
                .map(|(entity, &row)| (entity, Supplier::Record(row)));
            let stated = self
                .entities
                .stated_names
                .keys()
                .filter(|entity| part == Some(0) && !overridden.contains(entity));
            let entries = given.chain(stated.map(|&entity| (entity, Supplier::Alias)));
            let entries = Vec::from_iter(
                entries.chain(overridden.iter().map(|&entity| (entity, Supplier::Override))),
            );
            let rule = match origin {
                Origin::Canonical | Origin::FirstRecord => "canonical".into(),
                Origin::Rule(rule) => rule.name(),
                Origin::EntryOr(rule) => format!("distinct, {}", rule.name()),
            };
            Ok((rule, entries))
        })?;

        let mut entries = Vec::new();
        for ((_, of_column), column) in columns.iter().zip(0_u32..) {
            entries.extend(of_column.iter().map(|&(entity, supplier)| (entity, column, supplier)));
        }
        entries.sort_by_key(|&(entity, ..)| entity);
        let ids = entries.iter().map(|&(entity, ..)| i64::from(self.entities.id(entity).0));
        let names =
            Vec::from_iter(self.table.frame.columns().iter().map(|column| column.name().as_str()));
        let rules =
            Vec::from_iter(columns.iter().map(|(rule, _)| &**rule).chain(["override", "alias"]));
        let of_rule = entries.iter().map(|&(_, column, supplier)| match supplier {
            Supplier::Record(_) => column,
            Supplier::Override => names.len() as u32,
            Supplier::Alias => names.len() as u32 + 1,
        });
        let leading_columns = [
            Series::new("cluster_id".into(), Vec::from_iter(ids)),
            take(
                &Series::new("column".into(), &names),
                &Vec::from_iter(entries.iter().map(|&(_, column, _)| column)),
            )?,
            take(&Series::new("rule".into(), rules), &Vec::from_iter(of_rule))?,
        ];
        let rows = Vec::from_iter(entries.iter().map(|&(.., supplier)| match supplier {
            Supplier::Record(row) => Some(row),
            _ => None,
        }));
        let records = self.table.record_columns(["source", "id"], &rows)?;
        Ok(DataFrame::new(
            entries.len(),
            leading_columns.map(Column::from).into_iter().chain(records).collect(),
        )?)
    }
}
