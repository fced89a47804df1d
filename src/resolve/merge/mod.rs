//! Merges the records of each entity into one row.
//!
//! For each column, a merge rule such as "most frequent" or "newest" picks the record to take the
//! value from. The value is then copied from the input and not rebuilt from text, so it keeps its
//! type. Only sums, counts and collected lists are made anew.

mod amount;
mod amount_columns;
mod best_name;
mod choice;
mod curation;
mod lineage;
mod quantities;
mod stated_names;
mod totals;
pub(crate) mod weight;

use polars::prelude::*;
use rayon::prelude::*;

use choice::Chooser;
pub(crate) use curation::{Curation, Override};
pub(crate) use quantities::{Notation, is_quantity};
pub(crate) use totals::Totals;

use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::config::{Config, Keep, MergeOptions, MergeRule, same_column};
use crate::io::table::{ITEM_SEPARATOR, Table, Texts, lists_of, take};
use crate::resolve::cluster::Entities;
use crate::{Error, Result};

/// While one entity is merged, the processor is asked to fetch the data of the entity this many
/// places ahead. An entity's rows are scattered through the table, so reading them is slow.
const PREFETCH_DISTANCE: usize = 8;

/// Everything that is needed to merge each entity's records into one row.
#[derive(Clone, Copy)]
pub(crate) struct Merge<'a> {
    pub table: &'a Table,
    pub entities: &'a Entities,
    pub config: &'a Config,
    pub curation: &'a Curation,
}

/// Columns that take their values from the same record, such as a street and its postcode. A column
/// that is merged alone is a group of one.
struct Group<'a> {
    /// The positions of the group's columns in the table.
    members: Vec<usize>,
    /// The position in `members` of the column whose merge rule picks the record for the whole
    /// group, if the group has several columns and such a leader.
    leader: Option<usize>,
    origin: Origin<'a>,
}

/// How the record that supplies a group of columns is chosen.
#[derive(Clone, Copy)]
enum Origin<'a> {
    /// The values come from the record that represents the entity, even if that record has gone
    /// from its source. Id columns are merged this way.
    Canonical,
    /// The values come from the entity's first record that is still in its source, even if that
    /// record's cells are empty.
    FirstRecord,
    Rule(&'a MergeRule),
    /// The values come from a distinct source's record if that has any, and otherwise by the rule.
    EntryOr(&'a MergeRule),
}

impl<'a> Merge<'a> {
    /// Returns the merged columns, with one row for each entity. They are the table's columns, and
    /// a column of sums for each column of amounts.
    pub fn columns(&self) -> Result<Vec<Column>> {
        self.with_totals(self.merged(&self.groups())?)
    }

    /// Returns each entity's golden name, without the cost of merging the other columns.
    pub fn names(&self) -> Result<Texts> {
        let names = self.config.golden_name_columns();
        let is_name =
            |&at: &usize| names.iter().any(|name| same_column(name, self.column(at).name()));
        let mut groups = self.groups();
        groups.retain(|group| group.members.iter().any(is_name));
        self.names_in(&self.merged(&groups)?)
    }

    /// Returns each entity's golden name, given the `merged` columns. A name that is spread over
    /// several columns is joined by spaces.
    pub fn names_in(&self, merged: &[Column]) -> Result<Texts> {
        let part = |name: &String| match merged.iter().find(|it| same_column(it.name(), name)) {
            Some(column) => Texts::of(column.as_materialized_series()),
            // A derived column, or a member of a list of structs, is not merged by itself. So the
            // record that represents the entity gives it.
            None => {
                let canonical = self.entities.rows.iter().map(|rows| rows[0]);
                let names = self.table.texts_at(name, &Vec::from_iter(canonical))?;
                Texts::of(&self.with_stated_names(names.into_series(name.into()))?)
            }
        };
        let parts: Vec<Texts> =
            self.config.golden_name_columns().iter().map(part).collect::<Result<_>>()?;
        let name = |entity: usize| {
            let filled = Vec::from_iter(parts.iter().filter_map(|part| part.get(entity)));
            (!filled.is_empty()).then(|| filled.join(" ").replace(ITEM_SEPARATOR, "; "))
        };
        Ok((0..self.entities.rows.len()).map(name).collect())
    }

    fn merged(&self, groups: &[Group]) -> Result<Vec<Column>> {
        self.each_column(groups, |column, origin, chosen| {
            let values = self.combine(column, origin, chosen)?.with_name(column.name().clone());
            Ok(self.overridden(self.with_stated_names(values)?)?.into_column())
        })
    }

    /// Fails if a `source_priority` rule names a source that the table does not have.
    pub fn check_sources(table: &Table, options: &MergeOptions) -> Result<()> {
        let known = || table.sources.iter().map(|source| source.name.as_str());
        for step in options.rules().flat_map(MergeRule::steps) {
            if let MergeRule::SourcePriority(names) = step
                && let Some(unknown) =
                    names.iter().find(|name| !known().any(|source| source == *name))
            {
                let error = Error::config(format!("no source is called `{unknown}`"));
                return Err(error.at("[merge]").suggest(unknown, known()));
            }
        }
        Ok(())
    }

    /// Calls `make` for each column of the `groups`, in parallel, with the records that each entity
    /// takes that column's value from. Returns the results in the order of the table's columns.
    fn each_column<T: Send>(
        &self,
        groups: &[Group],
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
        // All groups are merged before the first error is picked, so that the error reported does
        // not depend on which thread finishes first.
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

    /// Divides the table's columns into groups that each take their values from one record.
    fn groups(&self) -> Vec<Group<'a>> {
        let Self { table, config, .. } = *self;
        let options = &config.merge;
        let width = table.frame.width();
        let position =
            |name: &String| (0..width).find(|&at| same_column(self.column(at).name(), name));
        let group = |members: Vec<usize>, leader: Option<usize>| {
            let stated_rule = leader.and_then(|at| options.rule_of(self.column(at).name()));
            let first = self.column(*members.first()?).name();
            let origin = match stated_rule {
                Some(rule) => Origin::Rule(rule),
                None if table.id_columns.iter().any(|id| same_column(id, first)) => {
                    Origin::Canonical
                }
                None if options.keep == Keep::First => Origin::FirstRecord,
                None => match config.usual_merge_rule(first) {
                    rule if config.rules.distinct.is_empty() || rule.combines() => {
                        Origin::Rule(rule)
                    }
                    rule => Origin::EntryOr(rule),
                },
            };
            // A name is judged alone, and then takes the rest of its group with it.
            let is_named = matches!(
                origin,
                Origin::Rule(MergeRule::BestName) | Origin::EntryOr(MergeRule::BestName)
            );
            let leader = leader.or(is_named.then_some(members[0]));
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

    /// Returns, for each entity, the record that supplies a group's values, or several records
    /// under a rule such as `sum`. `present` lists the records that each entity may choose from.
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
            Origin::EntryOr(rule) => Chooser::new(self, columns, group.leader, rule)?
                .led_by(&self.config.rules.distinct, self.table),
        };
        Ok(Lists::build(present.len(), Vec::new, |scratch, entity, chosen| {
            let ahead = |by: usize| &present[EntityId::new((entity + by).min(present.len() - 1))];
            chooser.prefetch(ahead(PREFETCH_DISTANCE / 2), ahead(PREFETCH_DISTANCE));
            chooser.choose(&present[EntityId::new(entity)], scratch, chosen);
        }))
    }

    /// Makes one value for each entity from the `chosen` rows of a column.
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
