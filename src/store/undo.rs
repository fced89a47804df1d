//! Takes a store back to how it was before its last sync.
//!
//! The journal restores the records, cluster ids, config and model. The index is then made again
//! from those, as in a migration, so an undo works whichever release wrote the journal.

use serde::Serialize;

use super::db::{Access, views};
use super::given::departed::Roster;
use super::given::overrides;
use super::given::state::State;
use super::given::waiting::NamedDecisions;
use super::golden::{Touched, feed};
use super::index::vectors;
use super::runs::{self, Command, Run};
use super::transaction::{Transaction, journal};
use super::{Store, erase, migrate};
use crate::base::numbers::counted;
use crate::jobs::pipeline::{Listener, Stages};
use crate::{Error, Result};

/// What [`Store::undo`] did.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Undone {
    /// The number of the sync that was taken back.
    pub run: u64,
    /// How many records the store has now.
    pub records: usize,
    /// How many entities the store has now.
    pub clusters: usize,
    /// How many more syncs can be undone.
    pub remaining: usize,
    /// The ways in which the store differs from how it was before that sync.
    pub warnings: Vec<String>,
}

pub(super) fn undo(store: &Store, listener: &Listener) -> Result<Undone> {
    let mut tx = Transaction::open(store, Access::Write)?;
    tx.listener = Some(listener);
    let mut stages = Stages::new(listener);
    let mut run = Run::begin(&mut tx, Command::Undo)?;
    let target = undoable(&mut tx)?.first().copied().ok_or_else(|| refusal(&mut tx))?;

    tx.journal.is_kept = false;
    let decisions = NamedDecisions::read(&mut tx)?;
    let later = tx.state.clone();
    let roster = stages.run("undo", || Roster::read(&mut tx))?;
    stages.run("undo", || journal::rewind(&mut tx, target))?;
    tx.read_state_again()?;
    tx.state.last_cluster_id = later.last_cluster_id;
    stages.run("undo", || roster.note_departures(&mut tx))?;
    vectors::go_back_from(&mut tx, &later)?;
    run.warnings.extend(drop_later_columns(&mut tx, &later)?);
    let waiting = [
        (decisions.set_aside(&mut tx)?, "decision", "their records come again"),
        (overrides::detach(&mut tx)? as usize, "override", "their entities are made again"),
    ];
    run.warnings.extend(
        waiting.into_iter().filter(|&(count, ..)| count > 0).map(|(count, what, until)| {
            format!("kept aside until {until}: {}", counted(count, what))
        }),
    );
    migrate::rebuild_index(&mut tx, &mut stages)?;
    tx.write_state()?;

    // The erasures below are journalled again, because the next undo has to rewind through them
    // too.
    tx.journal.is_kept = true;
    let mut touched = Touched { are_all: true, ..Touched::default() };
    feed::withdraw_runs(&mut tx, target, &mut touched)?;
    let blanks = erase::blanks(&mut tx)?;
    if !blanks.is_empty() {
        erase::remove(&mut tx, &blanks, &mut touched, &mut stages)?;
        overrides::forget(&mut tx, |_, _| false)?;
        run.warnings.push(format!(
            "erased since that sync, and still erased: {}",
            counted(blanks.len(), "record")
        ));
    }
    let this_run = tx.journal.run;
    tx.database.execute(&format!(
        "UPDATE onefold_runs SET undone_by = {this_run}, changes = NULL WHERE run = {target}"
    ))?;
    run.finish(&mut tx, touched, &mut stages)?;
    let remaining = undoable(&mut tx)?.len();
    stages.run("store", || tx.commit())?;
    let State { records, clusters, .. } = tx.state;
    Ok(Undone { run: target as u64, records, clusters, remaining, warnings: run.warnings })
}

/// Returns the syncs that can still be undone, the last first.
fn undoable(tx: &mut Transaction) -> Result<Vec<i64>> {
    let kept =
        tx.database.collect("SELECT DISTINCT run FROM onefold_journal", |row| row[0].integer())?;
    Ok(runs::standing_syncs(tx)?.into_iter().take_while(|run| kept.contains(run)).collect())
}

fn refusal(tx: &mut Transaction) -> Error {
    let error = match runs::standing_syncs(tx).as_deref() {
        Ok([]) => {
            Error::call("an earlier release made the last sync, and kept nothing to undo it by")
                .mend("restore a backup, or sync the right export again")
        }
        Ok([1]) => Error::call("the last sync made this store, so there is no earlier state")
            .mend("to start again, delete the store"),
        _ => Error::call("the last sync lies further back than `undo_depth` reached")
            .mend("restore a backup; a greater `undo_depth` in [sync] keeps more from now on"),
    };
    error.at(&tx.store.address)
}

/// Drops the views that have columns which the undone sync brought, so that they are made again
/// without them. If users rely on those views, the columns stay and a warning is returned.
fn drop_later_columns(tx: &mut Transaction, later: &State) -> Result<Option<String>> {
    let earlier = tx.state.golden_columns();
    let mut added = later.golden_columns();
    added.retain(|column| !earlier.contains(column));
    if added.is_empty() || views::drop_wide(&mut *tx.database)? {
        return Ok(None);
    }
    tx.state.schema.keep_columns_of(&later.schema);
    tx.state.totals = later.totals.clone();
    Ok(Some(format!(
        "`{}` stayed, since other views or grants rest on the views that have it",
        added.join("`, `")
    )))
}
