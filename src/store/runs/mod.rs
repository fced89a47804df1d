//! Every command that writes to a store is a numbered run.
//!
//! A run begins by upgrading the store to this release's format, and ends by updating the golden
//! records. One that changed nothing leaves no trace. No number is used twice, not even that of an
//! undone run, so a reader of the feed can always go on from the last run that it saw.

pub(super) mod changes;
pub(super) mod log;

use indexmap::IndexMap;

use super::db::tables::RUNS;
use super::db::{Action, row, views};
use super::golden::{self, Basis, Touched};
use super::migrate::migrate;
use super::transaction::Transaction;
use super::transaction::format::Format;
use super::transaction::journal::{self, Journal};
use crate::jobs::pipeline::Stages;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Command {
    Sync,
    Undo,
    Erase,
    Override,
}

pub(super) struct Run {
    command: Command,
    /// What the golden records depended on when the run began, or `None` if all must be made anew.
    basis: Option<Basis>,
    /// How many of the journal's steps only migrated the store. They do not count as a sync's
    /// changes.
    migration_steps: usize,
    pub warnings: Vec<String>,
    /// The counts that `onefold runs` shows for this run.
    pub figures: IndexMap<&'static str, usize>,
    /// What a sync did with each record, packed.
    pub changes: Option<Vec<u8>>,
}

impl Run {
    pub fn begin(tx: &mut Transaction, command: Command) -> Result<Self> {
        let is_golden_current = tx.state.trained.is_some() && tx.format == Format::LATEST;
        let basis = is_golden_current.then(|| Basis::of(&tx.state)).transpose()?;
        tx.upgrade_format()?;
        // A first sync keeps no journal, because there is no earlier store to go back to.
        let is_kept = tx.state.trained.is_some();
        tx.journal = Journal { run: tx.database.next_key(&RUNS)?, is_kept, steps: 0 };
        let warn = |name| {
            format!("`{name}` is not onefold's own view; rename it, and the next sync makes that")
        };
        let warnings = views::taken(&mut *tx.database)?.into_iter().map(warn).collect();
        Ok(Self {
            command,
            basis,
            migration_steps: 0,
            warnings,
            figures: IndexMap::new(),
            changes: None,
        })
    }

    /// Makes the index again if another release made it.
    pub fn migrate(&mut self, tx: &mut Transaction, stages: &mut Stages) -> Result<()> {
        if let Some(warning) = migrate(tx, stages)? {
            tx.write_state()?;
            self.migration_steps = tx.journal.steps;
            self.warnings.push(warning);
        }
        Ok(())
    }

    /// Updates the golden records and logs the run, leaving only the commit. Returns the run's
    /// number, or `None` if it changed nothing.
    pub fn finish(
        &mut self,
        tx: &mut Transaction,
        mut touched: Touched,
        stages: &mut Stages,
    ) -> Result<Option<i64>> {
        touched.are_all |= self.basis != Some(Basis::of(&tx.state)?);
        let refreshed = stages.run("merge", || golden::refresh(tx, touched))?;
        self.warnings.extend(refreshed.warnings);
        tx.write_state()?;

        let Journal { run, is_kept, steps } = tx.journal;
        let command = match self.command {
            Command::Undo => "undo",
            Command::Erase => "erase",
            Command::Override => "override",
            Command::Sync if !is_kept || steps > self.migration_steps || self.changes.is_some() => {
                "sync"
            }
            Command::Sync if steps + refreshed.events > 0 => "upgrade",
            Command::Sync => return Ok(None),
        };
        if is_kept && steps == 0 && command == "sync" {
            journal::mark(tx)?;
        }
        self.figures.extend([("records", tx.state.records), ("clusters", tx.state.clusters)]);
        let figures = serde_json::to_string(&self.figures).map_err(Error::internal)?;
        let logged = row![run, tx.now, command, &*figures, None::<i64>, self.changes.as_deref()];
        tx.database.write(&RUNS, Action::Insert, [logged])?;
        expire(tx).map(|()| Some(run))
    }
}

/// Returns the numbers of the syncs that have not been undone, the last first.
pub(super) fn standing_syncs(tx: &mut Transaction) -> Result<Vec<i64>> {
    let sql = "SELECT run FROM onefold_runs WHERE command = 'sync' AND undone_by IS NULL ORDER BY run DESC";
    tx.database.collect(sql, |row| row[0].integer())
}

/// Drops what is kept for undoing the syncs that lie further back than `undo_depth`.
fn expire(tx: &mut Transaction) -> Result<()> {
    let syncs = standing_syncs(tx)?;
    let depth = tx.state.asked.sync.undo_depth;
    let Some(&last_expired) = syncs.get(depth) else { return Ok(()) };
    let first_kept = syncs[..depth].last().map_or(tx.journal.run + 1, |&run| run);
    tx.database.execute(&format!(
        "DELETE FROM onefold_journal WHERE run < {first_kept};
        DELETE FROM onefold_undone_ids WHERE run < {first_kept};
        UPDATE onefold_runs SET changes = NULL WHERE run <= {last_expired} AND run < {} AND changes IS NOT NULL",
        syncs[0]
    ))
}
