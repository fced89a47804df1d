//! An entity's records to one row.

mod choice;

use polars::prelude::*;
use rayon::prelude::*;

use choice::Chooser;

use crate::Result;
use crate::config::{Keep, MergeOptions, MergeRule, same_column};
use crate::packed::Lists;
use crate::table::{Table, Texts, lists_of, take};

/// The table's columns with one row per entity. Each entity's rows start with its canonical one.
pub(crate) fn golden_columns(
    table: &Table,
    entities: &Lists<u32>,
    options: &MergeOptions,
) -> Result<Vec<Column>> {
    let columns: Vec<&Series> = table.frame.columns().iter().map(Column::as_materialized_series).collect();
    let position = |name: &String| columns.iter().position(|column| same_column(column.name(), name));
    let mut groups: Vec<Vec<usize>> =
        options.together.iter().map(|names| names.iter().filter_map(position).collect()).collect();
    let alone: Vec<usize> =
        (0..columns.len()).filter(|at| !groups.iter().flatten().any(|other| other == at)).collect();
    groups.extend(alone.into_iter().map(|at| vec![at]));
    groups.retain(|group| !group.is_empty());

    let merge_group = |group: &Vec<usize>| {
        let members: Vec<&Series> = group.iter().map(|&at| columns[at]).collect();
        let lead = members[0].name();
        let own_rule = options.columns.iter().find(|(name, _)| same_column(name, lead)).map(|(_, rule)| rule);
        let is_id = table.id_columns.iter().any(|id| same_column(id, lead));
        let merged = if own_rule.is_none() && (is_id || options.keep == Keep::First) {
            let canonical: Vec<u32> = entities.iter().map(|rows| rows[0]).collect();
            members.iter().map(|column| take(column, &canonical)).collect()
        } else {
            merge(&members, own_rule.unwrap_or(&options.default), table, entities)
        };
        Ok(group.iter().copied().zip(merged?).collect::<Vec<_>>())
    };
    let merged: Vec<Vec<(usize, Series)>> =
        groups.par_iter().with_max_len(1).map(merge_group).collect::<Result<_>>()?;
    let mut merged = merged.concat();
    merged.sort_by_key(|(at, _)| *at);
    Ok(merged.into_iter().map(|(_, column)| column.into_column()).collect())
}

/// Merges columns whose values come from one record.
fn merge(columns: &[&Series], rule: &MergeRule, table: &Table, entities: &Lists<u32>) -> Result<Vec<Series>> {
    let texts: Vec<Texts> = columns.iter().map(|column| Texts::of(column)).collect::<Result<_>>()?;
    let chooser = Chooser::new(&texts, rule, table)?;
    let chosen = Lists::build(entities.len(), Vec::new, |scratch, entity, chosen| {
        chooser.prefetch(&entities[(entity + 8).min(entities.len() - 1) as u32]);
        chooser.choose(&entities[entity as u32], scratch, chosen);
    });
    let lengths = || chosen.iter().map(|rows| Some(rows.len())).collect::<Vec<_>>();
    let gather = |column: &&Series| {
        let values = take(column, chosen.items())?;
        match rule {
            MergeRule::Collect => Ok(lists_of(&values, &lengths())?.with_name(column.name().clone())),
            _ => Ok(values),
        }
    };
    columns.iter().map(gather).collect()
}
