//! The options of a sync. [`sync`](super::sync) carries it out.

use std::fmt;
use std::path::PathBuf;

use super::Store;
use crate::Job;

impl Job {
    /// Brings the inputs into a store, where only new and changed records are matched. Inputs
    /// without a name are one source, `default`. A job without inputs only applies decisions and
    /// settings.
    pub fn sync(self, store: Store) -> SyncJob {
        SyncJob {
            job: self,
            store,
            snapshot: false,
            as_of: None,
            retrain: false,
            rematch: false,
            force: false,
            is_dry_run: false,
            keep_outcome: false,
            folder: None,
            warehouse: None,
        }
    }
}

/// A run against a [`Store`], described and then started with [`SyncJob::run`].
#[must_use]
pub struct SyncJob {
    pub(super) job: Job,
    pub(super) store: Store,
    pub(super) snapshot: bool,
    pub(super) as_of: Option<String>,
    pub(super) retrain: bool,
    pub(super) rematch: bool,
    pub(super) force: bool,
    pub(super) is_dry_run: bool,
    pub(super) keep_outcome: bool,
    pub(super) folder: Option<PathBuf>,
    pub(super) warehouse: Option<String>,
}

impl SyncJob {
    /// Whether the run has to gather result tables for the whole store.
    pub(super) fn gives_tables(&self) -> bool {
        self.keep_outcome || self.folder.is_some() || self.warehouse.is_some()
    }

    /// Treats each input as the whole of its source, so that the records it lacks are marked
    /// missing.
    pub fn snapshot(self, snapshot: bool) -> Self {
        Self { snapshot, ..self }
    }

    /// Dates the run, as `2026-01-31` or `2026-01-31T02:00:00Z`.
    pub fn as_of(self, time: impl Into<String>) -> Self {
        Self { as_of: Some(time.into()), ..self }
    }

    /// Trains a new model on all the records, or changes to the job's model, and matches them all
    /// again.
    pub fn retrain(self, retrain: bool) -> Self {
        Self { retrain, ..self }
    }

    /// Matches all the records again with the store's model and frequencies.
    pub fn rematch(self, rematch: bool) -> Self {
        Self { rematch, ..self }
    }

    /// Skips the gates, and accepts an earlier date or another id column.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Does everything but commit, and writes no tables to PostgreSQL. A gate that would stop the
    /// sync gives a warning.
    pub fn dry_run(self, is_dry_run: bool) -> Self {
        Self { is_dry_run, ..self }
    }

    /// Gathers the results for the whole store, for [`Synced::outcome`](crate::Synced::outcome).
    pub fn keep_outcome(self, keep_outcome: bool) -> Self {
        Self { keep_outcome, ..self }
    }

    /// Writes the whole store's results and this sync's changes into a folder. If they cannot be
    /// written, the store is left as it was.
    pub fn write(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Writes the whole store's results and this sync's changes to PostgreSQL, as
    /// [`Outcome::write_tables`](crate::Outcome::write_tables) does.
    pub fn write_tables(self, url: impl Into<String>) -> Self {
        Self { warehouse: Some(url.into()), ..self }
    }
}

impl fmt::Debug for SyncJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SyncJob")
            .field("job", &self.job)
            .field("store", &self.store)
            .finish_non_exhaustive()
    }
}
