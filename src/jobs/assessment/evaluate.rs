//! Measures a run against a truth or against an earlier run, and writes the measurements to files.

use std::io::Write;
use std::path::Path;

use crate::assess::evaluate::{Changes, Evaluation, MatchEvaluation, Truth};
use crate::jobs::pipeline::folder::FolderUpdate;
use crate::jobs::pipeline::{Outcome, SavedRun};
use crate::present::curve;
use crate::{Error, Result};

impl SavedRun {
    /// Measures the run against a truth. Other thresholds are tried by clustering the saved scores
    /// again.
    pub fn evaluate(&self, truth: &Truth) -> Result<Evaluation> {
        truth.check(self.floor())?;
        self.study(|findings| Evaluation::of(findings, truth))
    }

    /// Compares this run with an earlier one. Records are paired between the runs by source and id,
    /// or by id alone where each run has one source.
    pub fn changes_since(&self, earlier: &SavedRun) -> Result<Changes> {
        earlier.study(|before| self.study(|after| Changes::between(before, after)))
    }
}

impl Outcome {
    /// Measures the run, as [`SavedRun::evaluate`] does.
    ///
    /// ```
    /// # use onefold::{Input, Job, Truth};
    /// # let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
    /// # let truth = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/truth.csv");
    /// let outcome = Job::dedupe([Input::path(firms)]).run()?;
    /// let evaluation = outcome.evaluate(&Truth::entities(truth))?;
    /// assert!(evaluation.f1 > 0.9);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn evaluate(&self, truth: &Truth) -> Result<Evaluation> {
        truth.check(self.scores().floor)?;
        self.study(|findings| Evaluation::of(findings, truth))
    }
}

impl Evaluation {
    /// Writes `evaluation.json`, and the precision-recall curve as `evaluation.svg`.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let update = FolderUpdate::adding(folder.as_ref(), &[])?;
        let picture = curve::render(self)?;
        update.staging.write("evaluation.svg", |file| file.write_all(picture.as_bytes()))?;
        update.staging.write("evaluation.json", |file| serde_json::to_writer_pretty(file, self))?;
        update.commit()
    }
}

impl Changes {
    /// Writes `changes.json` into a folder.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let update = FolderUpdate::adding(folder.as_ref(), &[])?;
        update.staging.write("changes.json", |file| serde_json::to_writer_pretty(file, self))?;
        update.commit()
    }
}

impl MatchEvaluation {
    /// Writes `evaluation.json` into a folder.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let text = serde_json::to_string_pretty(self).map_err(Error::internal)?;
        let update = FolderUpdate::adding(folder.as_ref(), &[])?;
        update.staging.write("evaluation.json", |file| writeln!(file, "{text}"))?;
        update.commit()
    }
}
