//! Takes a run's review queue or a sample of its pairs, and gives a person's decisions on them,
//! from a page or through a CSV file. The run's own files change only at the next run.

mod calibration;
mod cluster_queue;
mod exchange;
mod history;
mod log;
mod pages;
mod queue;
mod request;
mod sample_queue;
mod server;
mod session;

use std::net::TcpListener;
use std::path::{Path, PathBuf};

use log::{DecisionLog, Storage};
pub(crate) use queue::{Draw, Grounds, Question, Queue, Reviewed, Selection};

use crate::assess::audit::AUDIT_FILE;
use crate::resolve::labels::DecisionsFile;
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
/// assert_eq!(questions, outcome.summary().review_queue + outcome.doubtful_merges()?.height());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Review<'a> {
    run: &'a dyn Reviewed,
    options: Options,
}

#[derive(Debug)]
struct Options {
    /// In place of where the run keeps its decisions.
    decisions: Option<PathBuf>,
    reviewer: String,
    selection: Selection,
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
        Self {
            run,
            options: Options { decisions: None, reviewer, selection: Selection::default() },
        }
    }

    /// Keeps the decisions in another file.
    pub fn decisions(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.decisions = Some(file.into());
        self.options.selection.has_named_decisions = true;
        self
    }

    /// In place of the queue, draws about 200 pairs across the whole range of weights.
    pub fn calibrate(self, calibrate: bool) -> Self {
        self.drawing(Draw::Calibration, calibrate)
    }

    /// In place of the queue, draws 200 pairs from which [`SavedRun::estimate`] can tell how
    /// accurate the run is. Answers go to `audit.csv` in its folder, which no run obeys.
    pub fn audit(self, audit: bool) -> Self {
        self.drawing(Draw::Audit, audit)
    }

    /// How many pairs to draw, or how many of the queue's first to export.
    pub fn count(mut self, count: usize) -> Self {
        self.options.selection.count = Some(count);
        self
    }

    /// Draws another audit than the config's seed does.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.selection.seed = Some(seed);
        self
    }

    /// Serves the page on a loopback address, and returns only on failure. `ready` is given its
    /// URL, which holds a token without which nobody is answered. The page follows any later run
    /// in the same folder or store.
    pub fn serve(&self, listener: TcpListener, ready: impl FnOnce(&str)) -> Result<()> {
        server::serve(self.run, &self.options, listener, ready)
    }

    /// Writes the undecided pairs to a new CSV file with an empty `label` column. Gives their
    /// count.
    pub fn export(&self, file: impl AsRef<Path>) -> Result<usize> {
        let Selection { draw, count, .. } = self.options.selection;
        exchange::check_new(file.as_ref())?;
        // An audit's file must stand alone, whatever has been answered on the page.
        let decisions = if draw == Draw::Audit { Vec::new() } else { self.log()?.labels() };
        let mut written = 0;
        self.run.with_queue(self.options.selection, &mut |queue| {
            queue.follow(&decisions);
            written = queue.open().len().min(count.unwrap_or(usize::MAX));
            exchange::export(&queue.questions(&queue.open()[..written])?, file.as_ref())
        })?;
        Ok(written)
    }

    /// Adds the labels in such a file to the decisions. Gives how many were new.
    pub fn import(&self, file: impl AsRef<Path>) -> Result<usize> {
        exchange::import(&mut self.log()?, file.as_ref())
    }

    /// What is amiss in the decisions so far, such as two that contradict each other.
    pub fn warnings(&self) -> Result<Vec<String>> {
        match self.options.selection.draw {
            Draw::Audit => Ok(Vec::new()),
            _ => self.log()?.warnings(),
        }
    }

    fn drawing(mut self, draw: Draw, is_wanted: bool) -> Self {
        let own = &mut self.options.selection.draw;
        if is_wanted {
            *own = draw;
        } else if *own == draw {
            *own = Draw::Queue;
        }
        self
    }

    fn log(&self) -> Result<DecisionLog<'_>> {
        self.options.log(self.run)
    }
}

impl Options {
    fn log<'a>(&'a self, run: &'a dyn Reviewed) -> Result<DecisionLog<'a>> {
        let (file, own) = match (&self.decisions, self.selection.draw) {
            (Some(file), _) => (Some(file.clone()), None),
            (None, Draw::Audit) => (run.folder().map(|folder| folder.join(AUDIT_FILE)), None),
            (None, _) => (None, run.storage()),
        };
        let named = file.map(|file| Storage::Named(DecisionsFile::named(file)));
        let storage = named.or(own.map(Storage::Own)).ok_or_else(|| {
            Error::call("these answers have nowhere to go")
                .mend("name a file for them with --decisions")
        })?;
        DecisionLog::open(storage, &self.reviewer, run.table())
    }
}
