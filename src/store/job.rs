//! Takes a job and a store, and gives a run against it: what it is to do, and what it did.

use std::fmt;
use std::path::PathBuf;

use polars::prelude::DataFrame;

use super::golden::Touched;
use super::{Store, sync};
use crate::assess::verdict::Checks;
use crate::base::ids::{ClusterId, RecordId};
use crate::config::Understood;
use crate::{Check, Job, Outcome, Result, Verdict};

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
    /// Whether the whole store's results are wanted.
    pub(super) fn gives_tables(&self) -> bool {
        self.keep_outcome || self.folder.is_some() || self.warehouse.is_some()
    }

    /// Takes each input for the whole of its source, so that the records it lacks are missing.
    pub fn snapshot(self, snapshot: bool) -> Self {
        Self { snapshot, ..self }
    }

    /// Dates the run, as `2026-01-31` or `2026-01-31T02:00:00Z`.
    pub fn as_of(self, time: impl Into<String>) -> Self {
        Self { as_of: Some(time.into()), ..self }
    }

    /// Trains anew on all the records, or takes the job's model, and matches them all again.
    pub fn retrain(self, retrain: bool) -> Self {
        Self { retrain, ..self }
    }

    /// Matches all the records again with the store's model and frequencies.
    pub fn rematch(self, rematch: bool) -> Self {
        Self { rematch, ..self }
    }

    /// Passes the gates, and goes ahead with an earlier date or another id column.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Does all but commit, and writes no tables to PostgreSQL. A gate that would stop the sync
    /// gives a warning.
    pub fn dry_run(self, is_dry_run: bool) -> Self {
        Self { is_dry_run, ..self }
    }

    /// Gathers the results for the whole store, for [`Synced::outcome`].
    pub fn keep_outcome(self, keep_outcome: bool) -> Self {
        Self { keep_outcome, ..self }
    }

    /// Writes those results, and the changes, into a folder. If they cannot be, the store is left
    /// as it was.
    pub fn write(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// The same, to PostgreSQL, as [`Outcome::write_tables`] does.
    pub fn write_tables(self, url: impl Into<String>) -> Self {
        Self { warehouse: Some(url.into()), ..self }
    }

    /// Runs as one transaction.
    pub fn run(&self) -> Result<Synced> {
        let pool = self.job.pool()?;
        pool.install(|| sync::run(self, &pool))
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

/// What a [`SyncJob`] did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Synced {
    /// Its number among the store's [runs](Store::runs). None for a dry run, or if it had no input
    /// and changed nothing.
    pub run: Option<u64>,
    /// How many of the inputs' records the store did not have.
    pub new: usize,
    /// How many it had with other values.
    pub changed: usize,
    /// How many it had as they are.
    pub unchanged: usize,
    /// How many records of their sources a snapshot lacks.
    pub missing: usize,
    /// How many records the store has now.
    pub records: usize,
    /// How many entities they make.
    pub clusters: usize,
    /// How many pairs were scored for the first time, or all of them if everything was matched
    /// again.
    pub pairs_compared: u64,
    /// How many entities were merged into others.
    pub merges: usize,
    /// How many were split off others.
    pub splits: usize,
    /// How many pairs of entities wait for review.
    pub review_queue: usize,
    /// How many texts had to be embedded.
    pub embedded: usize,
    /// Whether a model was trained.
    pub trained: bool,
    /// How far the store's clusters can be trusted. A sync that matches only its batch and gathers
    /// no results repeats the verdict of the last that matched everything, if that gave one.
    pub verdict: Option<Verdict>,
    pub(crate) checks: Checks,
    pub(crate) is_verdict_earlier: bool,
    /// What a person should know before trusting the result.
    pub warnings: Vec<String>,
    /// `source`, `id`, `change`, `previous_cluster_id` and `cluster_id` for each record of the
    /// inputs, and each missing one.
    pub changes: DataFrame,
    /// The results for the whole store, if they were to be kept or written.
    pub outcome: Option<Outcome>,
    pub(crate) understood: Understood,
    pub(crate) moved: Vec<(RecordId, ClusterId)>,
    pub(super) touched: Touched,
}

impl Synced {
    /// The checks behind the verdict, the worst first.
    pub fn checks(&self) -> &[Check] {
        &self.checks.0
    }

    pub(super) fn judge(&mut self, checks: Checks) {
        self.verdict = Some(checks.verdict());
        self.checks = checks;
    }
}
