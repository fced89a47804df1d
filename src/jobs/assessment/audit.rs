//! Draws the audit of a run, and estimates the run's accuracy from a person's answers.

use std::path::Path;

use polars::prelude::DataFrame;

use crate::Result;
use crate::assess::audit::{Audit, AuditSample, Estimate};
use crate::jobs::pipeline::folder::FolderUpdate;
use crate::jobs::pipeline::{Outcome, SavedRun};

impl SavedRun {
    /// Estimates the run's accuracy from the answers to its audit.
    pub fn estimate(&self, audit: &Audit) -> Result<Estimate> {
        self.study(|findings| Estimate::of(findings, audit))
    }
}

impl Outcome {
    /// Draws `count` pairs for an audit, as a table with an empty `label` column to fill in.
    pub fn audit_sample(&self, count: usize) -> Result<DataFrame> {
        self.study(|findings| {
            let sample = AuditSample::draw(findings, None, count)?;
            sample.questions(findings, &sample.pairs())
        })
    }

    /// Estimates the run's accuracy from the answers to its audit.
    ///
    /// ```
    /// use onefold::polars::prelude::Column;
    /// use onefold::{Audit, Input, Job};
    ///
    /// # let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
    /// let outcome = Job::dedupe([Input::path(firms)]).run()?;
    /// let mut pairs = outcome.audit_sample(50)?;
    /// pairs.with_column(Column::new("label".into(), ["same"; 50]))?;
    ///
    /// let estimate = outcome.estimate(&Audit::answers_in(Input::frame(pairs)))?;
    /// assert!(estimate.precision == 1.0 && estimate.precision_interval[0] < 0.95);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn estimate(&self, audit: &Audit) -> Result<Estimate> {
        self.study(|findings| Estimate::of(findings, audit))
    }
}

impl Estimate {
    /// Writes `evaluation.json` into a folder, and removes the `evaluation.svg` of any earlier
    /// evaluation there.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let update = FolderUpdate::adding(folder.as_ref(), &["evaluation.svg"])?;
        update.staging.write("evaluation.json", |file| serde_json::to_writer_pretty(file, self))?;
        update.commit()
    }
}
