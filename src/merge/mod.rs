//! Takes each entity's records, and gives one row for it. Values are gathered from the input and
//! never rebuilt, so their types survive.

mod choice;

use polars::prelude::*;
use rayon::prelude::*;

use choice::Chooser;

use crate::Result;
use crate::config::{Keep, MergeOptions, MergeRule, same_column};
use crate::ids::{EntityId, RecordId};
use crate::packed::Lists;
use crate::table::{Table, Texts, lists_of, take};

/// Columns whose values come from one record, by their positions.
struct Group {
    members: Vec<usize>,
    /// The one whose own rule they follow.
    leader: Option<usize>,
}

/// The table's columns with one row per entity. Each entity's rows start with its canonical one.
pub(crate) fn golden_columns(
    table: &Table,
    entities: &Lists<RecordId>,
    options: &MergeOptions,
) -> Result<Vec<Column>> {
    let columns: Vec<&Series> =
        table.frame.columns().iter().map(Column::as_materialized_series).collect();
    let position =
        |name: &String| columns.iter().position(|column| same_column(column.name(), name));
    let group = |names: &Vec<String>| Group {
        members: names.iter().filter_map(position).collect(),
        leader: options.leader(names).and_then(position),
    };
    let mut groups: Vec<Group> = options.together.iter().map(group).collect();
    let is_alone = |at: &usize| !groups.iter().any(|group| group.members.contains(at));
    let alone: Vec<usize> = (0..columns.len()).filter(is_alone).collect();
    groups.extend(alone.into_iter().map(|at| Group { members: vec![at], leader: Some(at) }));
    groups.retain(|group| !group.members.is_empty());

    let merge_group = |group: &Group| {
        let members: Vec<&Series> = group.members.iter().map(|&at| columns[at]).collect();
        let own_rule = group.leader.and_then(|at| options.own_rule(columns[at].name()));
        let is_id = table.id_columns.iter().any(|id| same_column(id, members[0].name()));
        let merged = if own_rule.is_none() && (is_id || options.keep == Keep::First) {
            let canonical: Vec<RecordId> = entities.iter().map(|rows| rows[0]).collect();
            members.iter().map(|column| take(column, &canonical)).collect()
        } else {
            let leader =
                group.members.iter().position(|&at| Some(at) == group.leader && members.len() > 1);
            merge(&members, leader, own_rule.unwrap_or(&options.default), table, entities)
        };
        Ok(group.members.iter().copied().zip(merged?).collect::<Vec<_>>())
    };
    let merged: Vec<Vec<(usize, Series)>> =
        groups.par_iter().with_max_len(1).map(merge_group).collect::<Result<_>>()?;
    let mut merged = merged.concat();
    merged.sort_by_key(|(at, _)| *at);
    Ok(merged.into_iter().map(|(_, column)| column.into_column()).collect())
}

/// Merges columns whose values come from one record.
fn merge(
    columns: &[&Series],
    leader: Option<usize>,
    rule: &MergeRule,
    table: &Table,
    entities: &Lists<RecordId>,
) -> Result<Vec<Series>> {
    let texts: Vec<Texts> =
        columns.iter().map(|column| Texts::of(column)).collect::<Result<_>>()?;
    let chooser = Chooser::new(&texts, leader.map(|at| &texts[at]), rule, table)?;
    let chosen = Lists::build(entities.len(), Vec::new, |scratch, entity, chosen| {
        chooser.prefetch(&entities[EntityId::new((entity + 8).min(entities.len() - 1))]);
        chooser.choose(&entities[EntityId::new(entity)], scratch, chosen);
    });
    let lengths = || chosen.iter().map(|rows| Some(rows.len())).collect::<Vec<_>>();
    let gather = |column: &&Series| {
        let values = take(column, chosen.items())?;
        match rule {
            MergeRule::Collect => {
                Ok(lists_of(&values, &lengths())?.with_name(column.name().clone()))
            }
            _ => Ok(values),
        }
    };
    columns.iter().map(gather).collect()
}
