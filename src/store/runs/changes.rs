//! What a sync did with each record, as the table `changes` and in the packed form that the store
//! keeps.
//!
//! The packed form names records by number, so it tells nothing of one that has been erased since.

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::ids::{ClusterId, RecordId};
use crate::io::table::{Schema, Texts};
use crate::store::transaction::Transaction;
use crate::store::transaction::format::Format;
use crate::{Error, Result};

/// What became of a record in a sync. The store keeps these, so the order of the variants is part
/// of the format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Change {
    New,
    Changed,
    Unchanged,
    Missing,
}

impl Change {
    pub const ALL: [Self; 4] = [Self::New, Self::Changed, Self::Unchanged, Self::Missing];

    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Changed => "changed",
            Self::Unchanged => "unchanged",
            Self::Missing => "missing",
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct RecordChange {
    pub record: RecordId,
    pub change: Change,
    /// The record's cluster before the sync, which is unassigned for a new record.
    pub previous: ClusterId,
    /// The record's new cluster, or `None` if it stayed where it was.
    pub moved_to: Option<ClusterId>,
}

/// Makes the table `changes`. `names` has a source and an id for each change.
pub(crate) fn frame<'a>(
    schema: &Schema,
    changes: &[RecordChange],
    names: impl Iterator<Item = (&'a str, &'a str)> + Clone,
) -> Result<DataFrame> {
    let ids = |name: &str, of: fn(&RecordChange) -> ClusterId| {
        let ids = changes.iter().map(of).map(|id| id.is_assigned().then_some(i64::from(id.0)));
        Series::new(name.into(), Vec::from_iter(ids))
    };
    let columns = [
        Texts::from_iter(names.clone().map(|(source, _)| Some(source)))
            .into_series("source".into()),
        schema.typed_ids(names.map(|(_, id)| Some(id)).collect()).with_name("id".into()),
        Texts::from_iter(changes.iter().map(|record| Some(record.change.name())))
            .into_series("change".into()),
        ids("previous_cluster_id", |record| record.previous),
        ids("cluster_id", |record| record.moved_to.unwrap_or(record.previous)),
    ];
    Ok(DataFrame::new(changes.len(), columns.map(Column::from).into())?)
}

pub(crate) fn pack(changes: &[RecordChange]) -> Result<Vec<u8>> {
    postcard::to_stdvec(changes).map_err(Error::internal)
}

/// Reads the changes of a run, or else of the last sync that had an input.
pub(crate) fn read(tx: &mut Transaction, run: Option<u64>) -> Result<DataFrame> {
    let only = run.map_or(String::new(), |run| format!("AND run = {run}"));
    let sql = format!(
        "SELECT changes FROM onefold_runs WHERE changes IS NOT NULL {only} ORDER BY run DESC LIMIT 1"
    );
    let found = match tx.format == Format::First {
        true => None,
        false => tx
            .database
            .collect(&sql, |row| postcard::from_bytes(row[0].bytes()))
            .map(|mut all| all.pop())?,
    };
    let Some(found) = found else {
        let which = run.map_or("any run".into(), |run| format!("run {run}"));
        return Err(Error::call(format!("the store has no changes of {which}")).at(&tx.store.address).mend(
            "`onefold runs` lists the runs; changes are kept for the syncs that had an input, as far back as `undo_depth`",
        ));
    };
    let mut changes: Vec<RecordChange> = found.map_err(Error::database)?;
    let names = tx.known_names(changes.iter().map(|record| record.record))?;
    changes.retain(|record| names.contains_key(&record.record));
    let names =
        changes.iter().map(|record| &names[&record.record]).map(|name| (&*name.source, &*name.id));
    frame(&tx.state.schema, &changes, names)
}
