//! Takes a run's review queue, and gives a person's decisions on it, from a page or through a CSV
//! file. The clusters change only at the next run.

mod calibration;
mod clusters;
mod exchange;
mod log;
mod page;
mod progress;
mod server;

use std::fmt;
use std::net::TcpListener;
use std::path::{Path, PathBuf};

use polars::prelude::DataFrame;

use log::DecisionLog;
pub(crate) use page::Question;
use progress::ReviewProgress;

use crate::ids::RecordPair;
use crate::labels::{DecisionStorage, DecisionsFile, Label};
use crate::table::Table;
use crate::{Error, Result, SavedRun};

/// A review of a run, described and then served, exported or imported.
///
/// ```
/// # use onefold::{Input, Job, SavedRun};
/// # let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path();
/// let outcome = Job::dedupe([Input::path(firms)]).run()?;
/// outcome.write(folder)?;
///
/// let run = SavedRun::open(folder)?;
/// let questions = run.review("me").export(folder.join("queue.csv"))?;
/// assert_eq!(questions, outcome.summary().review_queue);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Review<'a> {
    run: &'a dyn Reviewed,
    /// In place of where the run keeps its decisions.
    decisions: Option<DecisionsFile>,
    reviewer: String,
    calibrate: bool,
}

impl SavedRun {
    /// Starts a review of the run's queue, whose decisions go to `decisions.csv` in its folder, or
    /// to its store.
    pub fn review(&self, reviewer: impl Into<String>) -> Review<'_> {
        Review::of(self, reviewer.into())
    }
}

impl<'a> Review<'a> {
    pub(crate) fn of(run: &'a dyn Reviewed, reviewer: String) -> Self {
        Self { run, decisions: None, reviewer, calibrate: false }
    }

    /// Keeps the decisions in another file.
    pub fn decisions(self, file: impl Into<PathBuf>) -> Self {
        Self { decisions: Some(DecisionsFile(file.into())), ..self }
    }

    /// In place of the queue, draws about 200 pairs across the whole range of weights.
    pub fn calibrate(self, calibrate: bool) -> Self {
        Self { calibrate, ..self }
    }

    /// Serves the page on a loopback address, and returns only on failure. `ready` is given its
    /// URL.
    pub fn serve(&self, listener: TcpListener, ready: impl FnOnce(&str)) -> Result<()> {
        self.with_progress(|progress| server::serve(progress, listener, ready))
    }

    /// Writes the undecided pairs to a new CSV file with an empty `label` column. Gives their
    /// count.
    pub fn export(&self, file: impl AsRef<Path>) -> Result<usize> {
        self.with_progress(|progress| exchange::export(&progress, file.as_ref()))
    }

    /// Adds the labels in such a file to the decisions. Gives how many were new.
    pub fn import(&self, file: impl AsRef<Path>) -> Result<usize> {
        exchange::import(&mut self.log()?, file.as_ref())
    }

    /// What is amiss in the decisions so far, such as two that contradict each other.
    pub fn warnings(&self) -> Result<Vec<String>> {
        self.log()?.warnings()
    }

    fn log(&self) -> Result<DecisionLog<'_>> {
        let named = self.decisions.as_ref().map(|file| file as &dyn DecisionStorage);
        let storage = named.or(self.run.storage()).ok_or_else(|| {
            Error::call("these decisions have nowhere to go")
                .mend("name a file for them, or open a saved folder")
        })?;
        DecisionLog::open(storage, &self.reviewer, self.run.table())
    }

    fn with_progress<T>(&self, work: impl FnOnce(ReviewProgress) -> Result<T>) -> Result<T> {
        let (mut work, mut result) = (Some(work), None);
        self.run.with_queue(self.calibrate, &mut |queue| {
            let progress = ReviewProgress::new(queue, self.log()?, self.calibrate);
            result = work.take().map(|work| work(progress)).transpose()?;
            Ok(())
        })?;
        result.ok_or_else(|| Error::internal("the run gave no queue"))
    }
}

/// Results that a person can review.
pub(crate) trait Reviewed: fmt::Debug + Sync {
    /// Where its decisions are kept.
    fn storage(&self) -> Option<&dyn DecisionStorage>;

    /// The records that those name.
    fn table(&self) -> &Table;

    /// Calls `work` once.
    fn with_queue(
        &self,
        calibrate: bool,
        work: &mut dyn FnMut(&dyn Queue) -> Result<()>,
    ) -> Result<()>;
}

/// The pairs that a person is asked about.
pub(crate) trait Queue {
    /// The most useful first.
    fn pairs(&self) -> &[RecordPair];

    /// A test of whether some decisions leave nothing to ask of a pair.
    fn settled_by<'s>(&'s self, decisions: &[Label]) -> Box<dyn Fn(RecordPair) -> bool + 's>;

    /// One pair, for the page.
    fn question(&self, rows: RecordPair) -> Result<Question>;

    /// Many, as a table with an empty `label`.
    fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame>;
}
