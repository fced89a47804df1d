//! Reads the records of some or all of a store's entities, ready to be merged.
//!
//! An entity's records are in the same order whichever other entities are read. So a tie between
//! two values is always broken the same way.

use foldhash::HashMap;

use crate::Result;
use crate::base::ids::{ClusterId, EntityId, RecordId};
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::marks_of_rows;
use crate::resolve::cluster::Entities;
use crate::resolve::merge::{Curation, Merge, Override};
use crate::store::db::tables::ENTITIES;
use crate::store::db::{Value, row};
use crate::store::given::overrides;
use crate::store::given::records::RecordList;
use crate::store::transaction::Transaction;

pub(crate) struct Members {
    /// The record in each row of the table.
    pub records: Vec<RecordId>,
    pub table: Table,
    /// The entities in the order of their ids. Their records' strongest pairs are not filled in.
    pub entities: Entities,
    pub curation: Curation,
}

impl Members {
    pub fn read_all(tx: &mut Transaction) -> Result<Self> {
        let list = RecordList::read(tx, None)?;
        Self::of(tx, list, None)
    }

    /// Reads the entities that have these `ids`. Their records are looked up unless they are
    /// `known`. An id that is no longer in use is skipped.
    pub fn read_some(
        tx: &mut Transaction,
        ids: &[ClusterId],
        known: &HashMap<ClusterId, Vec<RecordId>>,
    ) -> Result<Self> {
        let list = RecordList::of_clusters(tx, ids, known)?;
        Self::of(tx, list, Some(ids))
    }

    fn of(tx: &mut Transaction, list: RecordList, ids: Option<&[ClusterId]>) -> Result<Self> {
        let table = list.table(tx)?;
        let records = list.records();
        let (ids, canonical): (Vec<ClusterId>, Vec<RecordId>) =
            in_use(tx, ids)?.into_iter().unzip();
        let positions: HashMap<ClusterId, EntityId> =
            ids.iter().copied().zip(EntityId::all(ids.len())).collect();

        let of_row = list.cluster_ids().map(|id| positions.get(&id).copied());
        let of_row: Vec<EntityId> = of_row.collect::<Option<_>>().ok_or_else(|| tx.damaged())?;
        let mut entities =
            Entities { ids: Some(ids), ..Entities::restore(of_row.clone(), &table.order) };
        entities.choose_canonical(|row| records[row] != canonical[of_row[row]]);
        if entities.rows.len() != canonical.len() || entities.rows.iter().any(<[_]>::is_empty) {
            return Err(tx.damaged());
        }

        let plan = tx.plan()?;
        if plan.config().rules.aliases.is_some() {
            entities.name_by_aliases(
                plan.config(),
                &marks_of_rows(&table, plan.config(), plan.vocabulary())?,
            );
        }

        let overrides = overrides::read(tx)?.into_iter().filter_map(|stored| {
            Some(Override {
                entity: *positions.get(&stored.cluster_id?)?,
                column: stored.column,
                value: stored.value,
            })
        });
        let curation = Curation {
            is_missing: list.are_missing(),
            overrides: overrides.collect(),
            notation: tx.state.notation.clone(),
            totals: tx.state.totals.clone(),
        };
        Ok(Self { records, table, entities, curation })
    }

    pub fn merge<'a>(&'a self, config: &'a Config) -> Merge<'a> {
        Merge { table: &self.table, entities: &self.entities, config, curation: &self.curation }
    }
}

/// Returns those of the ids that are in use, in order, each with its entity's canonical record.
fn in_use(tx: &mut Transaction, ids: Option<&[ClusterId]>) -> Result<Vec<(ClusterId, RecordId)>> {
    let mut found = Vec::new();
    let note = |row: &[Value]| {
        found.extend(row[1].optional_id().map(|canonical| (row[0].id(), canonical)))
    };
    let keys = ids.map(|ids| ids.iter().map(|&id| row![id]));
    tx.database.find_or_scan(&ENTITIES, "cluster_id", keys, &["cluster_id", "canonical"], note)?;
    found.sort_unstable();
    Ok(found)
}
