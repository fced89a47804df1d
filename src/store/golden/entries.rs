//! A store's entities as the entries of a register, for `match` and `serve`.
//!
//! An entry is answered with its golden record. It is found by the values of any of its records,
//! and by those that stewards have set. An entity whose records have all gone missing is no entry.

use polars::prelude::*;

use super::members::Members;
use crate::Result;
use crate::base::ids::{ClusterId, EntityId, RecordId};
use crate::base::naming::first_free;
use crate::config::{Config, same_column};
use crate::io::table::{Table, Texts, lists_of, take};
use crate::store::transaction::Transaction;

pub(crate) struct StoreEntries {
    /// The store's config.
    pub config: Config,
    /// By entry.
    pub ids: Vec<ClusterId>,
    /// What entries are found by: their records, and one more row for each that has an override.
    pub records: Table,
    /// For each of those rows.
    pub entry_of_row: Vec<EntityId>,
    /// By entry, the row that is most like its golden record.
    pub shown: Vec<RecordId>,
    /// A row for each entry: its golden record, and then its ids in each source.
    pub golden: DataFrame,
}

impl StoreEntries {
    pub(in crate::store) fn read(tx: &mut Transaction) -> Result<Self> {
        let config = tx.trained()?.config().clone();
        let mut members = Members::read(tx, None)?;
        // A golden record's id is its canonical record's, which must be one that still exists.
        members.entities.choose_canonical(|row| members.curation.is_missing[row]);
        let merged = members.merge(&config.merge).columns()?;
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
        // Where a canonical record stands twice, its second row takes the overrides.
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

        let entry_of = |&row: &RecordId| {
            EntityId::new(live.partition_point(|&entity| entity < entities.of_row[row]))
        };
        Ok(Self {
            ids: live.iter().map(|&entity| entities.id(entity)).collect(),
            entry_of_row: rows.iter().map(entry_of).collect(),
            shown: live.iter().map(|&entity| shown_row(entity)).collect(),
            golden: with_source_ids(&merged, &members, &live)?,
            records,
            config,
        })
    }
}

/// The `live` entities' rows of the `merged` columns, and for each source a column such as
/// `crm_ids`. That lists the ids of their records there, without the missing ones.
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
