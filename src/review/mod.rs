//! Takes a run's review queue, and gives a person's decisions on it, from a page or through a CSV
//! file. The clusters change only at the next run.

mod calibration;
mod exchange;
mod log;
mod page;
mod progress;
mod server;

use std::net::TcpListener;
use std::path::{Path, PathBuf};

use log::DecisionLog;
use progress::ReviewProgress;

use crate::findings::Findings;
use crate::ids::Pair;
use crate::labels::{DecisionStorage, DecisionsFile};
use crate::{Result, SavedRun};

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
    run: &'a SavedRun,
    /// In place of where the run keeps its decisions.
    decisions: Option<DecisionsFile>,
    reviewer: String,
    calibrate: bool,
}

impl SavedRun {
    /// Starts a review of the run's queue, whose decisions go to `decisions.csv` in its folder, or
    /// to its store.
    pub fn review(&self, reviewer: impl Into<String>) -> Review<'_> {
        Review { run: self, decisions: None, reviewer: reviewer.into(), calibrate: false }
    }
}

impl Review<'_> {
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
        self.run.study(|findings| server::serve(self.progress(findings)?, listener, ready))
    }

    /// Writes the undecided pairs to a new CSV file with an empty `label` column. Gives their
    /// count.
    pub fn export(&self, file: impl AsRef<Path>) -> Result<usize> {
        self.run.study(|findings| exchange::export(&self.progress(findings)?, file.as_ref()))
    }

    /// Adds the labels in such a file to the decisions. Gives how many were new.
    pub fn import(&self, file: impl AsRef<Path>) -> Result<usize> {
        self.run.study(|findings| {
            exchange::import(&mut self.log(findings)?, findings.table, file.as_ref())
        })
    }

    /// What is amiss in the decisions so far, such as two that contradict each other.
    pub fn warnings(&self) -> Result<Vec<String>> {
        self.run.study(|findings| self.log(findings)?.warnings(findings.table))
    }

    fn log(&self, findings: &Findings) -> Result<DecisionLog<'_>> {
        let storage =
            self.decisions.as_ref().map_or(&*self.run.storage, |file| file as &dyn DecisionStorage);
        DecisionLog::open(storage, &self.reviewer, findings.table)
    }

    fn progress<'a>(&'a self, findings: &Findings<'a>) -> Result<ReviewProgress<'a>> {
        let log = self.log(findings)?;
        let profiles: Vec<Pair> = match self.calibrate {
            true => calibration::draw_pairs(findings)?,
            false => findings.queue().iter().map(|entry| entry.strongest.ends()).collect(),
        };
        let rows = profiles.into_iter().map(|(a, b)| (findings.row_of(a), findings.row_of(b)));
        Ok(ReviewProgress::new(*findings, rows.collect(), log, self.calibrate))
    }
}
