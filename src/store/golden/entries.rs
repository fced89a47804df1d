//! Lets a store serve as the register for `match` and `serve`, with its entities as the entries.
//!
//! A query finds an entry by the values of any of its records, and by the values that data stewards
//! have set by hand (overrides). The answer shows the entity's golden record. An entity whose
//! records have all gone missing from their sources is not an entry.

use polars::prelude::*;

use super::members::Members;
use crate::base::ids::{EntityId, RecordId};
use crate::base::naming::first_free;
use crate::config::same_column;
use crate::io::table::{Texts, lists_of, take};
use crate::jobs::lookup::{EntrySource, SourceEntries};
use crate::store::db::Access;
use crate::store::transaction::Transaction;
use crate::{IndexJob, Job, Register, Result, Store};

/// The name that a store has as a register, in results and in decisions.
const REGISTER_NAME: &str = "store";

impl IndexJob {
    /// Takes the register's entries from a store, for a job that has no inputs. The entries are
    /// the store's entities as they are when the job runs. The store is only read.
    pub fn store(self, store: Store) -> Self {
        self.source(store)
    }
}

impl Register {
    /// Indexes a store's entities as they are at this moment. [`Job::index`] takes options.
    pub fn of_store(store: Store) -> Result<Self> {
        Job::dedupe([]).index().store(store).run()
    }
}

impl EntrySource for Store {
    fn edition(&self) -> Result<u64> {
        Store::edition(self)
    }

    fn read_entries(&self) -> Result<SourceEntries> {
        let tx = &mut Transaction::open(self, Access::Read)?;
        let config = tx.trained()?.config().clone();
        let mut members = Members::read_all(tx)?;
        // A golden record takes its id from the entity's canonical record, so the canonical record
        // must be one that has not gone missing.
        members.entities.choose_canonical(|row| members.curation.is_missing[row]);
        let merged = members.merge(&config).columns()?;
        let Members { table, entities, curation, .. } = &members;
        let mut live = Vec::from_iter(EntityId::all(entities.rows.len()));
        live.retain(|&entity| !curation.are_all_missing(&entities.rows[entity]));

        let mut is_overridden = vec![false; entities.rows.len()];
        curation.overrides.iter().for_each(|set| is_overridden[set.entity] = true);
        let mut rows = Vec::new();
        for &entity in &live {
            rows.extend(&entities.rows[entity]);
            rows.extend(is_overridden[entity].then_some(entities.rows[entity][0]));
        }
        rows.sort_unstable();
        // An entity with overrides has its canonical record listed twice. The second copy is the
        // one that is shown, and the overrides are written into it below.
        let shown_row = |entity: EntityId| {
            RecordId::new(rows.partition_point(|&row| row <= entities.rows[entity][0]) - 1)
        };
        let mut records = table.excerpt(&rows)?;
        for column in &merged {
            let overridden = curation.overrides_of(column.name()).map(|set| set.entity);
            let overridden = overridden.filter(|entity| live.binary_search(entity).is_ok());
            let (targets, overridden): (Vec<_>, Vec<_>) =
                overridden.map(|entity| (shown_row(entity), entity)).unzip();
            if !targets.is_empty() {
                let values = take(column.as_materialized_series(), &overridden)?;
                records.set_cells(&targets, &values.with_name(column.name().clone()), &[])?;
            }
        }
        // A match's results hold the store's records. With the store's file listed as an input,
        // the results are readable by no more users than that file is.
        records.files.extend(self.file());

        let entry_of = |&row: &RecordId| {
            EntityId::new(live.partition_point(|&entity| entity < entities.of_row[row]))
        };
        Ok(SourceEntries {
            name: REGISTER_NAME.into(),
            ids: live.iter().map(|&entity| entities.id(entity)).collect(),
            entry_of_row: rows.iter().map(entry_of).collect(),
            shown: live.iter().map(|&entity| shown_row(entity)).collect(),
            golden: with_source_ids(&merged, &members, &live)?,
            records,
            config,
        })
    }
}

/// Returns the rows of the `merged` columns for the `live` entities, with a column added for each
/// source. A column such as `crm_ids` lists the ids of the entity's records in the source `crm`,
/// except those that have gone missing.
fn with_source_ids(merged: &[Column], members: &Members, live: &[EntityId]) -> Result<DataFrame> {
    let Members { table, entities, curation, .. } = members;
    let of_live = |column: &Column| {
        let values = take(column.as_materialized_series(), live)?;
        Ok(values.with_name(column.name().clone()).into_column())
    };
    let mut columns: Vec<Column> = merged.iter().map(of_live).collect::<Result<_>>()?;
    let ids = Texts::of(&table.ids)?.into_series(PlSmallStr::EMPTY);
    for source in &table.sources {
        let is_listed =
            |row: &&RecordId| source.rows.contains(&row.index()) && !curation.is_missing[**row];
        let listed = || live.iter().map(|&entity| entities.rows[entity].iter().filter(is_listed));
        let lengths = Vec::from_iter(listed().map(|rows| Some(rows.count())));
        let lists = lists_of(&take(&ids, &Vec::from_iter(listed().flatten().copied()))?, &lengths)?;
        let name = first_free(&format!("{}_ids", source.name), |name| {
            columns.iter().any(|column| same_column(column.name(), name))
        });
        columns.push(lists.with_name(name.into()).into_column());
    }
    Ok(DataFrame::new(live.len(), columns)?)
}
