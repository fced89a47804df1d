//! Keeps each entity's golden record up to date: the one row that is merged from its records.
//!
//! A golden record is its entity's last row in the [`feed`], so replaying the feed cannot give
//! anything else. It is merged by the code that makes `deduplicated`, from the same [`members`].

pub(super) mod entries;
pub(super) mod feed;
pub(super) mod members;

use std::collections::BTreeSet;

use foldhash::HashMap;
use polars::prelude::DataFrame;

use super::db::tables::FEED;
use super::given::state::State;
use super::transaction::Transaction;
use crate::base::ids::{ClusterId, EntityId, RecordId};
use crate::config::{Config, RuleOptions};
use crate::io::table::JsonRows;
use crate::jobs::pipeline::frames;
use crate::resolve::merge::{Merge, Notation};
use crate::{ErrorKind, Result};
use feed::GoldenRecord;
use members::Members;

/// The entities whose golden records may have changed.
#[derive(Debug, Default)]
pub(super) struct Touched {
    pub ids: Vec<ClusterId>,
    pub are_all: bool,
    /// The records of those entities that the run has clustered, which need not be looked up.
    pub members: HashMap<ClusterId, Vec<RecordId>>,
    /// For each entity that was split off, the entity that most of its records came from.
    pub split_from: HashMap<ClusterId, ClusterId>,
    /// The entities whose rows were taken out of the feed, and whether each had a golden record
    /// then.
    pub withdrawn: HashMap<ClusterId, bool>,
}

/// The rules, settings and column types that all golden records depend on. If a run changes any of
/// them, every entity is merged again.
#[derive(PartialEq)]
pub(super) struct Basis {
    settings: serde_json::Value,
    types: Vec<u8>,
    rules: RuleOptions,
}

impl Basis {
    pub fn of(state: &State) -> Result<Self> {
        let rules = state.trained.as_ref().map(|trained| &trained.config().merge);
        let ids = BTreeSet::from_iter(state.id_columns.values().flatten());
        let dates = state.asked.input.date_order.or(state.date_order);
        let settings = serde_json::json!([rules, ids, dates, state.derived_by]);
        Ok(Self {
            settings,
            types: state.schema.types_as_bytes()?,
            rules: RuleOptions { aliases: None, ..state.asked.rules.clone() },
        })
    }
}

#[derive(Default)]
pub(super) struct Refreshed {
    /// How many rows the feed has gained.
    pub events: usize,
    pub warnings: Vec<String>,
}

pub(super) fn refresh(tx: &mut Transaction, mut touched: Touched) -> Result<Refreshed> {
    touched.ids.extend(touched.withdrawn.keys());
    touched.ids.sort_unstable();
    touched.ids.dedup();
    // If over a third of the entities were touched, reading them all is quicker than looking each
    // up.
    touched.are_all |= 3 * touched.ids.len() > tx.state.clusters;
    if touched.ids.is_empty() && !touched.are_all {
        return Ok(Refreshed::default());
    }
    let config = tx.trained()?.config().clone();
    let merged = if touched.are_all { None } else { merge_some(tx, &touched, &config)? };
    touched.are_all |= merged.is_none();
    let (members, merged) = merged.map_or_else(|| merge_all(tx, &config), Ok)?;

    let mut warnings = Vec::new();
    if touched.are_all {
        let unknown = Merge::check_sources(&members.table, &config.merge).err();
        warnings.extend(unknown.map(|error| format!("[merge]: so far, {}", error.problem())));
    }
    warnings.extend(members.merge(&config).gaps_in_totals(&merged)?);
    let Members { entities, curation, .. } = members;
    let columns = merged.columns()[frames::ENTITY_COLUMNS..].iter();
    let columns = Vec::from_iter(columns.map(|column| Some(column.as_materialized_series())));
    let data = JsonRows::of(&columns, merged.height())?;
    drop(merged);
    let records =
        EntityId::each(entities.rows.iter()).zip(data.iter()).map(|((entity, rows), data)| {
            GoldenRecord {
                id: entities.id(entity),
                records: rows.len(),
                is_missing: curation.are_all_missing(rows),
                data,
            }
        });
    let events = feed::append(tx, &touched, records)?;
    if touched.are_all {
        tx.database.analyse(&[&FEED])?;
    }
    Ok(Refreshed { events, warnings })
}

/// Merges the touched entities. Returns `None` if their records raise a question that
/// only all the records can answer: how a date or an amount is to be read, or whether a column
/// holds amounts.
fn merge_some(
    tx: &mut Transaction,
    touched: &Touched,
    config: &Config,
) -> Result<Option<(Members, DataFrame)>> {
    let members = Members::read_some(tx, &touched.ids, &touched.members)?;
    if tx.state.totals.is_outdated_by(&members.table, config)? {
        return Ok(None);
    }
    match frames::deduplicated(members.merge(config)) {
        Err(error) if error.kind() == ErrorKind::Input => Ok(None),
        merged => Ok(Some((members, merged?))),
    }
}

fn merge_all(tx: &mut Transaction, config: &Config) -> Result<(Members, DataFrame)> {
    let mut members = Members::read_all(tx)?;
    tx.state.notation = Notation::of(&members.table, &config.merge)?;
    tx.state.totals.extend_from(&members.table, config)?;
    members.curation.notation = tx.state.notation.clone();
    members.curation.totals = tx.state.totals.clone();
    let merged = frames::deduplicated(members.merge(config))?;
    Ok((members, merged))
}
