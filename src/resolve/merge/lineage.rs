//! Takes a merge, and gives which record each of its values came from.

use foldhash::HashSet;
use polars::prelude::*;

use super::{Merge, Origin};
use crate::Result;
use crate::base::ids::{EntityId, RecordId};
use crate::io::table::{Texts, take};

impl Merge<'_> {
    /// `cluster_id`, `column`, `rule`, `source` and `id`, by entity and then by column. A combined
    /// value has a row for each record in it, an override has no record, and a gap has no row.
    pub fn lineage(&self) -> Result<DataFrame> {
        let columns = self.each_column(|column, origin, chosen| {
            let overridden = self.curation.overrides_of(column.name()).map(|own| own.entity);
            let overridden = HashSet::from_iter(overridden);
            let texts = Texts::of(column)?;
            let gives = |&(entity, row): &(EntityId, &RecordId)| {
                texts.get(row.index()).is_some() && !overridden.contains(&entity)
            };
            let given = chosen.entries().filter(gives).map(|(entity, &row)| (entity, Some(row)));
            let entries = Vec::from_iter(given.chain(overridden.iter().map(|&own| (own, None))));
            let rule = match origin {
                Origin::Canonical | Origin::FirstRecord => "canonical".into(),
                Origin::Rule(rule) => rule.name(),
            };
            Ok((rule, entries))
        })?;

        let mut entries = Vec::new();
        for ((_, own), column) in columns.iter().zip(0_u32..) {
            entries.extend(own.iter().map(|&(entity, row)| (entity, column, row)));
        }
        entries.sort_by_key(|&(entity, ..)| entity);
        let ids = entries.iter().map(|&(entity, ..)| i64::from(self.entities.id(entity).0));
        let names =
            Vec::from_iter(self.table.frame.columns().iter().map(|own| own.name().as_str()));
        let rules = Vec::from_iter(columns.iter().map(|(rule, _)| &**rule).chain(["override"]));
        let of_rule = entries.iter().map(|&(_, at, row)| row.map_or(names.len() as u32, |_| at));
        let own = [
            Series::new("cluster_id".into(), Vec::from_iter(ids)),
            take(
                &Series::new("column".into(), &names),
                &Vec::from_iter(entries.iter().map(|own| own.1)),
            )?,
            take(&Series::new("rule".into(), rules), &Vec::from_iter(of_rule))?,
        ];
        let rows = Vec::from_iter(entries.iter().map(|&(.., row)| row));
        let records = self.table.record_columns(["source", "id"], &rows)?;
        Ok(DataFrame::new(
            entries.len(),
            own.map(Column::from).into_iter().chain(records).collect(),
        )?)
    }
}
