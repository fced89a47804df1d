//! Builds a run's three main output tables: `deduplicated` with a row for each entity, `clusters`
//! with a row for each record, and `pairs` with a row for each scored pair.

use polars::prelude::*;
use rayon::prelude::*;

use crate::Result;
use crate::base::ids::{EntityId, ProfileId, RecordId};
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::Profiles;
use crate::resolve::cluster::Entities;
use crate::resolve::merge::Merge;
use crate::score::model::{Edge, Scorer, probability};

fn integers(name: &str, values: impl Iterator<Item = i64>) -> Column {
    Int64Chunked::from_vec(name.into(), values.collect()).into_column()
}

fn floats(name: &str, values: impl Iterator<Item = Option<f64>>) -> Column {
    Float64Chunked::with_chunk(name.into(), values.collect::<polars_arrow::array::Float64Array>())
        .into_column()
}

/// How many columns of the `deduplicated` table come before the input's merged columns. They are
/// `cluster_id` and `record_count`.
pub(crate) const ENTITY_COLUMNS: usize = 2;

pub(crate) fn deduplicated(merge: Merge) -> Result<DataFrame> {
    let entities = merge.entities;
    let mut columns = vec![
        integers(
            "cluster_id",
            EntityId::all(entities.rows.len()).map(|entity| entities.id(entity).0.into()),
        ),
        integers("record_count", entities.rows.iter().map(|rows| rows.len() as i64)),
    ];
    columns.extend(merge.columns()?);
    Ok(DataFrame::new(entities.rows.len(), columns)?)
}

pub(crate) fn clusters(table: &Table, entities: &Entities) -> Result<DataFrame> {
    let rows = table.rows();
    let canonical =
        |row: RecordId| Some(entities.rows[entities.of_row[row]][0]).filter(|&first| first != row);
    let mut columns = Vec::from(
        table.record_columns(["source", "id"], &rows.clone().map(Some).collect::<Vec<_>>())?,
    );
    columns.push(integers(
        "cluster_id",
        entities.of_row.iter().map(|&entity| entities.id(entity).0.into()),
    ));
    columns.extend(table.record_columns(
        ["canonical_source", "canonical_id"],
        &rows.map(canonical).collect::<Vec<_>>(),
    )?);
    columns.push(floats(
        "match_probability",
        entities.strongest_link.iter().map(|link| link.map(f64::from)),
    ));
    columns.push(integers(
        "group_id",
        entities.of_row.iter().map(|&entity| entities.group_id(entity).0.into()),
    ));
    Ok(DataFrame::new(table.len(), columns)?)
}

/// Builds the table of scored pairs. Among records that are equal after cleaning, only the first
/// appears in pairs with other records. Each of the rest appears once, paired with that first one.
pub(super) fn pairs(
    table: &Table,
    profiles: &Profiles,
    scorer: &Scorer,
    edges: &[Edge],
    config: &Config,
) -> Result<DataFrame> {
    let mut ranks = vec![0; table.len()];
    table.order.iter().zip(0_u32..).for_each(|(&row, rank)| ranks[row] = rank);
    let records_of = |profile: ProfileId| &profiles.records[profile];
    let scored = edges.iter().map(|edge| ([edge.left, edge.right], records_of(edge.right)[0]));
    let copies = profiles
        .ids()
        .flat_map(|profile| records_of(profile)[1..].iter().map(move |&copy| ([profile; 2], copy)));
    let listed: Vec<([ProfileId; 2], RecordId)> = scored.chain(copies).collect();
    let describe = |memos: &mut _, &([left, right], right_row): &([ProfileId; 2], RecordId)| {
        let evidence = scorer.comparers.evidence(left, right, memos);
        let mut rows = [records_of(left)[0], right_row];
        rows.sort_by_key(|&row| (table.source_of(row), ranks[row]));
        (rows, evidence.pattern, scorer.weigh((left, right), evidence))
    };
    let described = listed.par_iter().map_init(|| scorer.comparers.memos(), describe);
    let pairs: Vec<_> =
        described.filter(|&(_, _, weight)| weight >= config.output.pairs_floor).collect();

    let side = |side: usize| pairs.iter().map(|(rows, ..)| Some(rows[side])).collect::<Vec<_>>();
    let mut columns = [
        table.record_columns(["source_l", "id_l"], &side(0))?,
        table.record_columns(["source_r", "id_r"], &side(1))?,
    ]
    .concat();
    columns.push(floats("match_weight", pairs.iter().map(|&(.., weight)| Some(weight))));
    columns.push(floats(
        "match_probability",
        pairs.iter().map(|&(.., weight)| Some(probability(weight))),
    ));
    for (position, (comparison, levels)) in
        config.comparisons.iter().zip(scorer.comparers.levels()).enumerate()
    {
        // Levels are numbered as Splink numbers them: -1 if there is nothing to compare, 0 for the
        // level of least agreement, and upwards from there.
        let gammas = pairs.iter().map(|(_, pattern, _)| {
            pattern.level(position).map_or(-1, |level| (levels.len() - 1 - level) as i64)
        });
        columns.push(integers(&format!("gamma_{}", comparison.name()), gammas));
    }
    Ok(DataFrame::new(pairs.len(), columns)?)
}
