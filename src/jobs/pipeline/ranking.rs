//! Builds the table `ranking`: the entities by their worth, the largest first.

use polars::prelude::*;

use super::frames::ENTITY_COLUMNS;
use super::members::GOLDEN_NAME;
use crate::Result;
use crate::assess::findings::Worth;
use crate::io::table::take;
use crate::resolve::merge::Merge;

/// Builds the table, unless the run has no weight. Its column `worth` is the sum in the entity's
/// merged row, so it is exact and keeps the weight's type.
pub(super) fn table(merge: Merge, deduplicated: &DataFrame) -> Result<Option<DataFrame>> {
    let Merge { table, entities, config, curation } = merge;
    let (Some(weight), Some(worth)) = (&config.merge.weight, Worth::of(table, entities)) else {
        return Ok(None);
    };
    let mut ranked = worth.largest(usize::MAX);
    // The row of an entity that has gone from its sources keeps its last sum, which no longer counts.
    ranked.retain(|&entity| !curation.are_all_missing(&entities.rows[entity]));
    let in_order = |column: &Series, name: &str| {
        take(column, &ranked).map(|values| values.with_name(name.into()).into_column())
    };
    let merged = |name: &str| deduplicated.column(name).map(Column::as_materialized_series);
    let names = merge.names_in(&deduplicated.columns()[ENTITY_COLUMNS..])?;
    let total = worth.total();
    let shares = ranked.iter().map(|&entity| {
        (total > 0.0).then(|| (1e6 * worth.of_entity(entity) / total).round() / 1e6)
    });
    let columns = vec![
        Column::new("rank".into(), Vec::from_iter(1..=ranked.len() as i64)),
        in_order(merged("cluster_id")?, "cluster_id")?,
        in_order(&names.into_series(PlSmallStr::EMPTY), GOLDEN_NAME)?,
        in_order(merged(table.column(weight)?.name())?, "worth")?,
        Column::new("share".into(), Vec::from_iter(shares)),
        in_order(merged("record_count")?, "record_count")?,
    ];
    Ok(Some(DataFrame::new(ranked.len(), columns)?))
}
