//! What a sync reports back: its counts, its verdict and the change to each record.

use polars::prelude::DataFrame;

use super::golden::Touched;
use crate::assess::verdict::Checks;
use crate::base::ids::{ClusterId, RecordId};
use crate::config::Understood;
use crate::{Check, JudgeSummary, Outcome, Verdict};

/// What a [`SyncJob`](crate::SyncJob) did.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Synced {
    /// The sync's number among the store's [runs](crate::Store::runs). It is `None` for a dry run,
    /// and for a sync that had no input and changed nothing.
    pub run: Option<u64>,
    /// How many of the inputs' records the store did not have.
    pub new: usize,
    /// How many of the inputs' records the store had with other values.
    pub changed: usize,
    /// How many of the inputs' records the store had with the same values.
    pub unchanged: usize,
    /// How many stored records a snapshot lacks, among the sources that it covers.
    pub missing: usize,
    /// How many records the store has now.
    pub records: usize,
    /// How many entities the store has now.
    pub clusters: usize,
    /// How many pairs were scored for the first time, or all of them if everything was matched
    /// again.
    pub pairs_compared: u64,
    /// How many entities were merged into others.
    pub merges: usize,
    /// How many entities were split off others.
    pub splits: usize,
    /// How many pairs of entities wait for review.
    pub review_queue: usize,
    /// How many texts had to be embedded.
    pub embedded: usize,
    /// Whether a model was trained.
    pub trained: bool,
    /// How far the store's clusters can be trusted. A sync that matches only its batch and gathers
    /// no results repeats the verdict from the last time that all records were matched.
    pub verdict: Option<Verdict>,
    pub(crate) checks: Checks,
    pub(crate) is_verdict_earlier: bool,
    /// What a person should know before trusting the result.
    pub warnings: Vec<String>,
    /// What the judge contributed, if the sync had one.
    pub judge: Option<JudgeSummary>,
    /// A table of `source`, `id`, `change`, `previous_cluster_id` and `cluster_id`, with a row for
    /// each record of the inputs and each missing one.
    pub changes: DataFrame,
    /// The results for the whole store, if they were to be kept or written.
    pub outcome: Option<Outcome>,
    pub(crate) understood: Understood,
    pub(crate) moved: Vec<(RecordId, ClusterId)>,
    pub(super) touched: Touched,
}

impl Synced {
    /// Returns the checks behind the verdict, the worst first.
    pub fn checks(&self) -> &[Check] {
        &self.checks.0
    }

    pub(super) fn give_verdict(&mut self, checks: Checks) {
        self.verdict = Some(checks.verdict());
        self.checks = checks;
    }
}
