//! The steps that see whole records: cleaning them, merging them into entities, and running a whole
//! dedupe in one task when the input is small.
//!
//! Each record arrives as a row with two columns. `number` is its position in the input, counted
//! from 1, and `record` is a struct of its values.

use polars::prelude::*;

use super::{Plan, Task, integers};
use crate::base::ids::ProfileId;
use crate::base::packed::Lists;
use crate::io::table::{Table, Texts, lists_of, nest, take};
use crate::jobs::pipeline::frames;
use crate::prepare::field::{Profiles, portable};
use crate::resolve::cluster::{self, Entities, Rules};
use crate::resolve::merge::Merge;
use crate::score::block::Population;
use crate::score::matcher::{Grouping, MatchPlan};
use crate::score::model::Edge;
use crate::{Job, Outcome, Result};

fn wrapped(name: &str, frame: DataFrame) -> Series {
    frame.into_struct(name.into()).into_series()
}

impl Plan {
    /// Cleans records, and returns each record's `number` with its cleaned `values` as bytes.
    /// Records whose bytes are equal make one profile.
    pub fn clean(&self, rows: &DataFrame) -> Result<DataFrame> {
        let table = self.table_of(rows)?;
        let numbers = integers(rows, "number")?;
        let each_alone = table.rows().map(|row| [row]).collect();
        let profiles =
            MatchPlan::new(self.config.clone()).prepare(&table, Grouping::Known(each_alone))?;
        // A model that was imported from Splink compares every record separately. So each record's
        // bytes get a key, which sorts them as `Profiles::as_they_are` does.
        let keys = match self.config.is_imported() {
            true if table.ids.dtype().is_string() => {
                Texts::of(&table.ids)?.filled().map(Vec::from).collect()
            }
            true => table.order_keys()?,
            false => Vec::new(),
        };
        let write = |(row, &number)| {
            portable::write(
                &profiles,
                ProfileId::new(row),
                keys.get::<usize>(row).map(Vec::as_slice),
                number,
            )
        };
        let values = Vec::from_iter(numbers.iter().enumerate().map(write));
        Ok(df!("number" => numbers, "values" => values)?)
    }

    /// Runs the whole dedupe in this task, on one thread. It serves inputs that fit on one worker.
    pub fn dedupe_whole(&self, rows: &DataFrame) -> Result<Outcome> {
        let table = self.table_of(&in_input_order(rows)?)?;
        let job = self.model.clone().into_iter().fold(Job::dedupe([]).threads(1), Job::model);
        job.run_on(table, self.config.clone(), self.curation())
    }
}

impl Task<'_> {
    /// Clusters the bucket's connected components, and merges each cluster's records.
    ///
    /// The task's rows are the records, each with its `profile`. The result has a row for each
    /// cluster: the merged `entity`, its `members`, its `group_keys`, and `earliest`, which is a
    /// key that sorts clusters by their first record. The first row's `conflicts` has a line for
    /// each of the bucket's conflicts with rules.
    pub(super) fn merge(&self) -> Result<DataFrame> {
        let rows = in_input_order(self.rows)?;
        let table = self.plan.table_of(&rows)?;
        let config = &self.plan.config;
        let mut conflicts = Vec::new();
        let (entities, profiles) =
            self.entities(&table, &integers(&rows, "profile")?, &mut conflicts)?;

        Merge::check_sources(&table, &config.merge)?;
        let curation = &self.plan.curation();
        let merge = Merge { table: &table, entities: &entities, config, curation };
        let mut merged = frames::deduplicated(merge)?;
        if config.output.nested {
            merged = nest(&merged, &table)?;
        }
        let members =
            wrapped("", frames::clusters(&table, &entities)?.drop("cluster_id")?.drop("group_id")?);
        let sizes = Vec::from_iter(entities.rows.iter().map(|rows| Some(rows.len())));
        let members = lists_of(&take(&members, entities.rows.items())?, &sizes)?;
        let keys = table.order_keys()?;
        let earliest =
            entities.rows.iter().filter_map(|rows| rows.iter().map(|&row| &keys[row][..]).min());
        let group_keys = entities.group_keys(config, &profiles).into_iter();
        let group_keys =
            Lists::grouped(sizes.len(), group_keys.map(|(key, entity)| (entity, key as i64)));
        let lengths = Vec::from_iter(group_keys.iter().map(|keys| Some(keys.len())));
        let conflicts = (!conflicts.is_empty()).then(|| conflicts.join("\n"));
        let conflicts = (0..sizes.len()).map(|entity| conflicts.as_deref().filter(|_| entity == 0));
        let columns = [
            Series::new("conflicts".into(), Vec::from_iter(conflicts)),
            lists_of(&Series::new("key".into(), group_keys.items()), &lengths)?
                .with_name("group_keys".into()),
            Series::new("earliest".into(), Vec::from_iter(earliest)),
            members.with_name("members".into()),
            wrapped("entity", merged.drop("cluster_id")?),
        ];
        Ok(DataFrame::new(sizes.len(), columns.map(Column::from).into())?)
    }

    fn entities(
        &self,
        table: &Table,
        profile_of: &[i64],
        conflicts: &mut Vec<String>,
    ) -> Result<(Entities, Profiles)> {
        let local = self.profiles_in_inbox()?;
        let config = &self.plan.config;
        let positions = Vec::from_iter(
            table.order.iter().map(|&row| (local.local_id(ProfileId(profile_of[row] as u32)), row)),
        );
        let profiles = self.unpack(
            &local,
            Some(Lists::grouped(local.packed_profiles.len(), positions.into_iter())),
        );
        // The driver merges an empty table to learn the result's columns, and there may be no model
        // yet when it does.
        if table.len() == 0 {
            return Ok((Entities::restore(Vec::new(), &[]), profiles));
        }
        let scorer = self.plan.matcher()?.scorer(&profiles)?;
        let population = Population::Within(profiles.len());
        let rules = Rules::new(config, &profiles, Default::default(), false);

        let localise = |edge: Edge| edge.renumbered(|profile| Some(local.local_id(profile)));
        let mut edges = Vec::from_iter(self.inbox.read()?.into_iter().filter_map(localise));
        edges.sort_unstable_by_key(Edge::ends);
        cluster::add_keyed(&mut edges, config, &profiles, &population);
        let joins = cluster::joins(&edges, &scorer, &population, &rules);
        let name = |profile| Ok(table.record_names(&profiles.records[profile][..1])?.remove(0));
        *conflicts = rules.conflicts(&edges, &joins, profiles.len(), name)?;
        let mut entities = Entities::new(&joins, &edges, &profiles, &scorer, &rules, &table.order);
        entities.name_by_aliases(config, &profiles);
        drop(scorer);
        Ok((entities, profiles))
    }
}

fn in_input_order(rows: &DataFrame) -> Result<DataFrame> {
    let numbers = integers(rows, "number")?;
    let mut order = Vec::from_iter(0..numbers.len() as u32);
    order.sort_unstable_by_key(|&row| numbers[row as usize]);
    let columns = rows
        .columns()
        .iter()
        .map(|column| Ok(take(column.as_materialized_series(), &order)?.into()));
    Ok(DataFrame::new(order.len(), columns.collect::<Result<_>>()?)?)
}
