//! Lets a person decide the pairs that a run was unsure of, or label a sample of its pairs, either
//! on a web page or through a CSV file. Decisions are saved at once, but the run's results change
//! only at the next run.

mod aliases;
mod calibration;
mod cluster_queue;
mod exchange;
mod history;
mod learner;
mod log;
mod lookup;
mod match_queue;
mod pages;
mod queue;
mod request;
mod sample_queue;
mod server;
mod session;
mod split;

use std::net::TcpListener;
use std::path::{Path, PathBuf};

pub use aliases::ExportedAliases;
use log::{DecisionLog, Storage};
pub(crate) use queue::Reviewed;
use queue::{Draw, Grounds, Question, Queue, Selection};

use crate::assess::audit::AUDIT_FILE;
use crate::resolve::labels::{DecisionStorage, DecisionsFile, Judged};
use crate::{Error, Result, SavedRun};

/// A review of a run or a match. Set its options, and then serve it as a page, export it to a CSV
/// file, or import the labels from such a file.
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
    /// The file to keep the decisions in, if not the place where the run keeps them.
    decisions: Option<PathBuf>,
    reviewer: String,
    selection: Selection,
}

impl SavedRun {
    /// Starts a review of the run's queue. Decisions go to `decisions.csv` in the run's folder, or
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

    /// Keeps the decisions in this file, and not in the run's folder or store.
    pub fn decisions(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.decisions = Some(file.into());
        self.options.selection.has_named_decisions = true;
        self
    }

    /// Asks about roughly 200 pairs from the whole range of weights, in place of the queue.
    pub fn calibrate(self, calibrate: bool) -> Self {
        self.drawing(Draw::Calibration, calibrate)
    }

    /// Asks about a sample of 200 pairs in place of the queue. From the answers,
    /// [`SavedRun::estimate`] can tell how accurate the run is. They go to `audit.csv` in the run's
    /// folder, and no later run obeys them.
    pub fn audit(self, audit: bool) -> Self {
        self.drawing(Draw::Audit, audit)
    }

    /// Sets how many pairs are drawn for a sample, or how many are exported from the front of the
    /// queue.
    pub fn count(mut self, count: usize) -> Self {
        self.options.selection.count = Some(count);
        self
    }

    /// Draws the audit's sample with this seed in place of the config's.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.selection.seed = Some(seed);
        self
    }

    /// Serves the review page on a loopback address, and returns only on failure. `ready` is called
    /// with the page's URL, which contains a token that every request must carry. If a later run is
    /// written to the same folder or store, the page switches to it.
    pub fn serve(&self, listener: TcpListener, ready: impl FnOnce(&str)) -> Result<()> {
        server::serve(self.run, &self.options, listener, ready)
    }

    /// Writes the undecided pairs to a new CSV file with an empty `label` column, and returns how
    /// many pairs were written.
    pub fn export(&self, file: impl AsRef<Path>) -> Result<usize> {
        let Selection { draw, count, .. } = self.options.selection;
        exchange::check_new(file.as_ref())?;
        // An audit is exported whole, including the pairs that have been answered on the page,
        // because its file must be usable alone.
        let decisions = if draw == Draw::Audit { Vec::new() } else { self.log()?.labels() };
        let mut written = 0;
        self.run.with_queue(self.options.selection, &mut |queue| {
            queue.follow(&decisions);
            written = queue.open().len().min(count.unwrap_or(usize::MAX));
            exchange::export(&queue.questions(&queue.open()[..written])?, file.as_ref())
        })?;
        Ok(written)
    }

    /// Writes the decisions so far to a new CSV file of aliases, which holds for other records with
    /// the same names. The aliases that the run obeyed are written too.
    pub fn export_aliases(&self, file: impl AsRef<Path>) -> Result<ExportedAliases> {
        exchange::check_new(file.as_ref())?;
        // An alias is a rule that overrules people, so a judge's answers never become one.
        let decided = log::labels(&self.log()?.decisions);
        let names = self.run.decided_names(self.options.selection, &decided)?;
        aliases::export(names, file.as_ref())
    }

    /// Adds the labels in an exported file to the decisions, and returns how many of them were new.
    pub fn import(&self, file: impl AsRef<Path>) -> Result<usize> {
        exchange::import(&mut self.log()?, file.as_ref())
    }

    /// Returns warnings about the decisions so far, such as that two contradict each other.
    pub fn warnings(&self) -> Result<Vec<String>> {
        match self.options.selection.draw {
            Draw::Audit => Ok(Vec::new()),
            _ => self.log()?.warnings(),
        }
    }

    /// Turns one kind of sample on or off. Turning it off goes back to the queue, unless another
    /// kind has been chosen.
    fn drawing(mut self, draw: Draw, is_wanted: bool) -> Self {
        let current = &mut self.options.selection.draw;
        if is_wanted {
            *current = draw;
        } else if *current == draw {
            *current = Draw::Queue;
        }
        self
    }

    fn log(&self) -> Result<DecisionLog<'_>> {
        self.options.log(self.run)
    }
}

impl Options {
    fn log<'a>(&'a self, run: &'a dyn Reviewed) -> Result<DecisionLog<'a>> {
        let (file, of_run) = match (&self.decisions, self.selection.draw) {
            (Some(file), _) => (Some(file.clone()), None),
            (None, Draw::Audit) => (run.folder().map(|folder| folder.join(AUDIT_FILE)), None),
            (None, _) => (None, run.storage()),
        };
        let named = file.map(|file| Storage::Named(DecisionsFile::named(file)));
        let storage = named.or(of_run.map(Storage::OfRun)).ok_or_else(|| {
            Error::call("these answers have nowhere to go")
                .mend("name a file for them with --decisions")
        })?;
        let judged = match (self.selection.draw, run.folder()) {
            (Draw::Audit | Draw::Calibration, _) => Vec::new(),
            (Draw::Queue, Some(folder)) => Judged::read_all(folder)?,
            (Draw::Queue, None) => run.storage().map_or(Ok(Vec::new()), DecisionStorage::judged)?,
        };
        Ok(DecisionLog::open(storage, &self.reviewer, run.table())?.with_judged(judged))
    }
}
