//! Takes each entity's records, and gives one row for it. Values are gathered from the input and
//! never rebuilt, so their types survive. Only a total is made anew.

mod amount;
mod amount_columns;
mod choice;
mod curation;
mod lineage;
mod quantities;
mod totals;

use polars::prelude::*;
use rayon::prelude::*;

use choice::Chooser;
pub(crate) use curation::{Curation, Override};
pub(crate) use quantities::{Notation, is_quantity};
pub(crate) use totals::Totals;

use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::config::{Keep, MergeOptions, MergeRule, same_column};
use crate::io::table::{Table, lists_of, take};
use crate::resolve::cluster::Entities;
use crate::{Error, Result};

/// What entities' rows are made from.
#[derive(Clone, Copy)]
pub(crate) struct Merge<'a> {
    pub table: &'a Table,
    pub entities: &'a Entities,
    pub options: &'a MergeOptions,
    pub curation: &'a Curation,
}

/// Columns whose values come from one record, by their positions.
struct Group<'a> {
    members: Vec<usize>,
    /// Among the members, the one whose own rule the others follow.
    leader: Option<usize>,
    origin: Origin<'a>,
}

#[derive(Clone, Copy)]
enum Origin<'a> {
    /// An id names the canonical record, whether or not that is still in its source.
    Canonical,
    /// The first record that may give values, gaps included.
    FirstRecord,
    Rule(&'a MergeRule),
}

impl<'a> Merge<'a> {
    /// The table's columns and the sums of its amounts, with one row per entity.
    pub fn columns(&self) -> Result<Vec<Column>> {
        let columns = self.each_column(|column, origin, chosen| {
            let values = self.combine(column, origin, chosen)?.with_name(column.name().clone());
            Ok(self.overridden(values)?.into_column())
        })?;
        self.with_totals(columns)
    }

    /// Fails at a source that a rule lists and the table lacks.
    pub fn check_sources(table: &Table, options: &MergeOptions) -> Result<()> {
        let known = || table.sources.iter().map(|source| source.name.as_str());
        for step in options.rules().flat_map(MergeRule::steps) {
            if let MergeRule::SourcePriority(names) = step
                && let Some(unknown) = names.iter().find(|name| !known().any(|own| own == *name))
            {
                let error = Error::config(format!("no source is called `{unknown}`"));
                return Err(error.at("[merge]").suggest(unknown, known()));
            }
        }
        Ok(())
    }

    /// What `make` makes of each column, given the records that each entity takes it from.
    fn each_column<T: Send>(
        &self,
        make: impl Fn(&Series, Origin, &Lists<RecordId>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let present = self.curation.present(&self.entities.rows);
        let of_group = |group: &Group| {
            let columns = Vec::from_iter(group.members.iter().map(|&at| self.column(at)));
            let chosen =
                self.choose(group, &columns, present.as_ref().unwrap_or(&self.entities.rows))?;
            let made = columns.iter().map(|column| make(column, group.origin, &chosen));
            group.members.iter().zip(made).map(|(&at, made)| Ok((at, made?))).collect()
        };
        let groups = self.groups();
        // Every group is merged before an error is picked, so that it is always the same one.
        let made: Vec<Result<Vec<(usize, T)>>> =
            groups.par_iter().with_max_len(1).map(of_group).collect();
        let mut made =
            Vec::from_iter(made.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten());
        made.sort_by_key(|(at, _)| *at);
        Ok(made.into_iter().map(|(_, made)| made).collect())
    }

    fn column(&self, at: usize) -> &'a Series {
        self.table.frame.columns()[at].as_materialized_series()
    }

    fn groups(&self) -> Vec<Group<'a>> {
        let Self { table, options, .. } = *self;
        let width = table.frame.width();
        let position =
            |name: &String| (0..width).find(|&at| same_column(self.column(at).name(), name));
        let group = |members: Vec<usize>, leader: Option<usize>| {
            let own_rule = leader.and_then(|at| options.own_rule(self.column(at).name()));
            let first = self.column(*members.first()?).name();
            let origin = match own_rule {
                Some(rule) => Origin::Rule(rule),
                None if table.id_columns.iter().any(|id| same_column(id, first)) => {
                    Origin::Canonical
                }
                None if options.keep == Keep::First => Origin::FirstRecord,
                None => Origin::Rule(&options.default),
            };
            let leader = members.iter().position(|&at| Some(at) == leader && members.len() > 1);
            Some(Group { members, leader, origin })
        };
        let listed = |names: &Vec<String>| {
            group(
                names.iter().filter_map(position).collect(),
                options.leader(names).and_then(position),
            )
        };
        let mut groups = Vec::from_iter(options.together.iter().filter_map(listed));
        let is_alone = |at: &usize| !groups.iter().any(|group| group.members.contains(at));
        let alone = Vec::from_iter((0..width).filter(is_alone));
        groups.extend(alone.into_iter().filter_map(|at| group(vec![at], Some(at))));
        groups
    }

    /// For each entity, those of its `present` records that give the group's values.
    fn choose(
        &self,
        group: &Group,
        columns: &[&Series],
        present: &Lists<RecordId>,
    ) -> Result<Lists<RecordId>> {
        let firsts = |lists: &Lists<RecordId>| lists.iter().map(|rows| [rows[0]]).collect();
        let chooser = match group.origin {
            Origin::Canonical => return Ok(firsts(&self.entities.rows)),
            Origin::FirstRecord => return Ok(firsts(present)),
            Origin::Rule(rule) => Chooser::new(self, columns, group.leader, rule)?,
        };
        Ok(Lists::build(present.len(), Vec::new, |scratch, entity, chosen| {
            chooser.prefetch(&present[EntityId::new((entity + 8).min(present.len() - 1))]);
            chooser.choose(&present[EntityId::new(entity)], scratch, chosen);
        }))
    }

    fn combine(&self, column: &Series, origin: Origin, chosen: &Lists<RecordId>) -> Result<Series> {
        let counts = || chosen.iter().map(<[_]>::len);
        let Origin::Rule(rule) = origin else { return take(column, chosen.items()) };
        match rule.last_step() {
            MergeRule::Sum => self.sums(column, chosen),
            MergeRule::Count => Ok(Series::from_iter(counts().map(|count| count as i64))),
            MergeRule::Collect => {
                lists_of(&take(column, chosen.items())?, &Vec::from_iter(counts().map(Some)))
            }
            _ => take(column, chosen.items()),
        }
    }
}
