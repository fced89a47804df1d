//! Takes the entities that a run has touched, and brings their golden records up to date.
//!
//! A golden record is an entity's last row in the [`feed`], so replaying that cannot give anything
//! else. It is merged by the code that makes `deduplicated`, from the same [`members`].

pub(super) mod feed;
pub(super) mod members;

use std::collections::BTreeSet;

use foldhash::HashMap;
use polars::prelude::DataFrame;

use super::db::tables::FEED;
use super::given::state::State;
use super::transaction::Transaction;
use crate::config::MergeOptions;
use crate::ids::{ClusterId, EntityId};
use crate::merge::{Merge, Notation};
use crate::pipeline::frames;
use crate::table::JsonRows;
use crate::{ErrorKind, Result};
use feed::GoldenRecord;
use members::Members;

/// The entities whose golden records may have changed.
#[derive(Debug, Default)]
pub(super) struct Touched {
    pub ids: Vec<ClusterId>,
    pub are_all: bool,
    /// Whether the user has yet to hear what the merge rules do with these columns.
    pub are_rules_new: bool,
    /// By new entity, the one that most of its records left.
    pub split_from: HashMap<ClusterId, ClusterId>,
    /// Those whose rows were taken out of the feed, and whether they had a golden record then.
    pub withdrawn: HashMap<ClusterId, bool>,
}

/// All that every golden record depends on, beside its own records.
#[derive(PartialEq)]
pub(super) struct Basis {
    pub rules: serde_json::Value,
    settings: serde_json::Value,
    types: Vec<u8>,
}

impl Basis {
    pub fn of(state: &State) -> Result<Self> {
        let rules = state.trained.as_ref().map(|trained| &trained.config().merge);
        let ids = BTreeSet::from_iter(state.id_columns.values().flatten());
        let dates = state.asked.input.date_order.or(state.date_order);
        let settings = serde_json::json!([ids, dates, state.derived_by]);
        Ok(Self {
            rules: serde_json::json!(rules),
            settings,
            types: state.schema.types_as_bytes()?,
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
    // Past a third of them, one scan is quicker than looking each up.
    touched.are_all |= touched.are_rules_new || 3 * touched.ids.len() > tx.state.clusters;
    if touched.ids.is_empty() && !touched.are_all {
        return Ok(Refreshed::default());
    }
    let options = tx.trained()?.config().merge.clone();
    let (members, merged) = match merge(tx, &touched, &options) {
        // The other records may show how a date or an amount of these is to be read.
        Err(error) if error.kind() == ErrorKind::Input && !touched.are_all => {
            touched.are_all = true;
            merge(tx, &touched, &options)
        }
        merged => merged,
    }?;

    let mut warnings = Vec::new();
    if touched.are_all {
        let unknown = Merge::check_sources(&members.table, &options).err();
        warnings.extend(unknown.map(|error| format!("[merge]: so far, {}", error.problem())));
    }
    if touched.are_rules_new {
        warnings.extend(members.merge(&options).lost_totals(&merged)?);
    }
    let Members { entities, curation, .. } = members;
    let columns = merged.columns()[frames::ENTITY_COLUMNS..].iter();
    let columns = Vec::from_iter(columns.map(|own| Some(own.as_materialized_series())));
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

fn merge(
    tx: &mut Transaction,
    touched: &Touched,
    options: &MergeOptions,
) -> Result<(Members, DataFrame)> {
    let mut members = Members::read(tx, (!touched.are_all).then_some(&touched.ids))?;
    if touched.are_all {
        tx.state.notation = Notation::of(&members.table, options)?;
        members.curation.notation = tx.state.notation.clone();
    }
    let merged = frames::deduplicated(members.merge(options))?;
    Ok((members, merged))
}
