//! Overrides are values that a data steward has set on a golden record, in place of the merged
//! ones.
//!
//! An override is on a cluster id, and goes wherever that id goes: into the entity that it is
//! merged into, and with the largest part of a split.

use foldhash::HashSet;

use crate::base::ids::{ClusterId, RecordId};
use crate::config::same_column;
use crate::io::table::RecordName;
use crate::store::db::tables::{ENTITIES, OVERRIDES, RECORDS};
use crate::store::db::{Action, row, views};
use crate::store::transaction::Transaction;
use crate::store::transaction::format::Format;
use crate::{Error, Result};

pub(crate) struct StoredOverride {
    number: i64,
    /// The cluster id that the steward named.
    made_on: Option<ClusterId>,
    /// The id of the override's entity after any merges, or `None` if an undo has taken the entity
    /// away.
    pub cluster_id: Option<ClusterId>,
    pub column: String,
    pub value: Option<String>,
}

/// Reads all the overrides, in the order in which they were made.
pub(crate) fn read(tx: &mut Transaction) -> Result<Vec<StoredOverride>> {
    if tx.format == Format::First {
        return Ok(Vec::new());
    }
    let sql = format!(
        "SELECT number, cluster_id, current_cluster_id, column_name, value FROM {} ORDER BY number",
        views::OVERRIDES
    );
    tx.database.collect(&sql, |row| StoredOverride {
        number: row[0].integer(),
        made_on: row[1].optional_id(),
        cluster_id: row[2].optional_id(),
        column: row[3].text().into(),
        value: row[4].optional_text().map(String::from),
    })
}

pub(crate) fn set(
    tx: &mut Transaction,
    id: ClusterId,
    column: &str,
    value: Option<&str>,
    steward: &str,
) -> Result<()> {
    let canonical = canonical_of(tx, id)?;
    let RecordName { source, id: record_id, .. } = tx.names(&[canonical])?.remove(0);
    let names = || tx.state.schema.names();
    let Some(column) = names().find(|name| same_column(name, column)).map(String::from) else {
        return Err(
            Error::call(format!("the store has no column `{column}`")).suggest(column, names())
        );
    };
    if tx.state.id_columns.values().flatten().any(|id_column| same_column(id_column, &column)) {
        let error =
            Error::call(format!("`{column}` holds the records' ids, so it has no override"));
        return Err(error.mend("name another column"));
    }
    // Only an override that was made on this very id is replaced. One that came with a merged
    // entity is kept, so that it holds again if the merge is undone.
    remove(tx, |earlier| earlier.made_on == Some(id) && earlier.column == column)?;
    let number = tx.database.next_key(&OVERRIDES)?;
    let stored = row![number, id, &*column, value, steward, tx.now, &*source, &*record_id];
    tx.database.write(&OVERRIDES, Action::Insert, [stored])
}

pub(crate) fn clear(tx: &mut Transaction, id: ClusterId, column: &str) -> Result<()> {
    canonical_of(tx, id)?;
    match remove(tx, |stored| stored.cluster_id == Some(id) && same_column(&stored.column, column))?
    {
        0 => Err(Error::call(format!("entity {id} has no override of `{column}`"))
            .mend("the view `overrides` lists them")),
        _ => Ok(()),
    }
}

/// Deletes the overrides that a test picks, and returns how many there were.
fn remove(tx: &mut Transaction, is_meant: impl Fn(&StoredOverride) -> bool) -> Result<usize> {
    let meant =
        Vec::from_iter(read(tx)?.into_iter().filter(is_meant).map(|stored| row![stored.number]));
    let count = meant.len();
    tx.database.write(&OVERRIDES, Action::Delete("number"), meant).map(|()| count)
}

/// Returns an entity's canonical record. It fails if the id is unknown or was merged away.
fn canonical_of(tx: &mut Transaction, id: ClusterId) -> Result<RecordId> {
    let mut found = (None, None::<ClusterId>);
    tx.database.find(
        &ENTITIES,
        &["cluster_id"],
        [row![id]],
        &["canonical", "successor"],
        |row| {
            found = (row[0].optional_id(), row[1].optional_id());
        },
    )?;
    match found {
        (Some(canonical), _) => Ok(canonical),
        (None, Some(successor)) => {
            Err(Error::call(format!("entity {id} was merged into {successor}"))
                .mend(format!("name {successor}, if that is the one")))
        }
        (None, None) => Err(no_entity(id)),
    }
}

pub(crate) fn no_entity(id: impl std::fmt::Display) -> Error {
    Error::call(format!("the store has no entity {id}"))
        .mend("give a cluster_id from the view `golden`")
}

/// Detaches the overrides whose entities an undo has taken away, and returns how many there were.
pub(crate) fn detach(tx: &mut Transaction) -> Result<i64> {
    let freed = "WHERE cluster_id IS NOT NULL AND NOT EXISTS
        (SELECT 1 FROM onefold_entities e WHERE e.cluster_id = onefold_overrides.cluster_id)";
    let count = tx.database.integer(&format!("SELECT count(*) FROM onefold_overrides {freed}"))?;
    tx.database
        .execute(&format!("UPDATE onefold_overrides SET cluster_id = NULL {freed}"))
        .map(|()| count)
}

/// Attaches each detached override to the newly `created` entity that has its record, if there is
/// one.
pub(crate) fn attach(tx: &mut Transaction, created: &HashSet<ClusterId>) -> Result<()> {
    let sql = "SELECT number, id, source FROM onefold_overrides WHERE cluster_id IS NULL";
    let waiting = tx
        .database
        .collect(sql, |row| (row[0].integer(), [1, 2].map(|at| row[at].text().to_owned())))?;
    for (number, [id, source]) in waiting {
        let mut found = ClusterId::UNASSIGNED;
        let key = [row![&*id, &*source]];
        tx.database
            .find(&RECORDS, &["id", "source"], key, &["cluster_id"], |row| found = row[0].id())?;
        let attached = created.contains(&found).then(|| row![number, found]);
        tx.database.write(&OVERRIDES, Action::Update(&["cluster_id"]), attached)?;
    }
    Ok(())
}

/// Blanks the ids of erased records in the overrides, and deletes the overrides whose entities have
/// ended. Returns how many overrides named an erased record.
pub(crate) fn forget(
    tx: &mut Transaction,
    is_erased: impl Fn(&str, &str) -> bool,
) -> Result<usize> {
    let sql = "SELECT number, source, id FROM onefold_overrides";
    let named = tx
        .database
        .collect(sql, |row| is_erased(row[1].text(), row[2].text()).then(|| row[0].integer()))?;
    let blanked = Vec::from_iter(named.into_iter().flatten().map(|number| row![number, ""]));
    let count = blanked.len();
    tx.database.write(&OVERRIDES, Action::Update(&["id"]), blanked)?;
    tx.database.execute(
        "DELETE FROM onefold_overrides WHERE cluster_id IS NULL AND id = '' OR cluster_id IN
        (SELECT cluster_id FROM onefold_entities WHERE canonical IS NULL AND successor IS NULL)",
    )?;
    Ok(count)
}
