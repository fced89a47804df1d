//! Builds the table `members`: every record as it was given, beside its entity's id and name. It is
//! what a pivot table or a `GROUP BY` needs, with no join.

use polars::prelude::*;

use super::frames::ENTITY_COLUMNS;
use crate::Result;
use crate::base::naming::first_free;
use crate::io::table::{Renamed, take};
use crate::resolve::merge::Merge;

pub(super) const GOLDEN_NAME: &str = "golden_name";

/// Builds the table, and adds a warning if an input's column has to give up its name.
pub(super) fn table(
    merge: Merge,
    deduplicated: &DataFrame,
    warnings: &mut Vec<String>,
) -> Result<DataFrame> {
    let Merge { table, entities, curation, .. } = merge;
    let names = merge.names_in(&deduplicated.columns()[ENTITY_COLUMNS..])?;
    let of_records = |of_entities: &Series| take(of_entities, &entities.of_row).map(Column::from);
    let mut columns = vec![
        of_records(deduplicated.column("cluster_id")?.as_materialized_series())?,
        of_records(&names.into_series(GOLDEN_NAME.into()))?,
    ];
    let free = |name: &str| {
        let has = |name: &str| {
            table.frame.columns().iter().any(|it| it.name().eq_ignore_ascii_case(name))
        };
        first_free(name, has)
    };
    for column in table.frame.columns() {
        let mut name = column.name().to_string();
        if name.eq_ignore_ascii_case(GOLDEN_NAME) {
            let renamed = Renamed { to: free(&name), from: name };
            warnings.push(format!("in the table of members, {renamed}"));
            name = renamed.to;
        }
        columns.push(column.clone().with_name(name.into()));
    }

    // A store always has these two columns, so that its table keeps its shape from night to night.
    let is_store = entities.ids.is_some();
    if is_store || table.sources.len() > 1 {
        let rows = Vec::from_iter(table.rows().map(Some));
        let [sources, _] = table.record_columns([&free("source"), "id"], &rows)?;
        columns.push(sources);
    }
    if is_store {
        columns.push(Column::new(free("missing").into(), &curation.is_missing));
    }
    Ok(DataFrame::new(table.len(), columns)?)
}
