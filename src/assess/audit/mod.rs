//! Takes a run, and gives a probability sample of its pairs of records. Takes a person's answers on
//! those, and gives precision and recall with their intervals.
//!
//! The sample depends only on the run and a seed, so it is drawn again to weigh the answers, and
//! answers on any other pairs are refused. Its first pairs, however many, are a sample too.

mod estimate;
mod intervals;
mod sample;
mod strata;

use std::path::PathBuf;

use polars::prelude::DataFrame;

pub use estimate::Estimate;
pub(crate) use sample::AuditSample;

use crate::{Input, Outcome, Result, SavedRun};

/// Where a run's folder keeps the answers that are given on the page.
pub(crate) const AUDIT_FILE: &str = "audit.csv";

/// How many pairs are drawn, unless the user says.
pub(crate) const USUAL_COUNT: usize = 200;

/// The answers to an audit.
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
#[derive(Debug, Clone)]
#[must_use]
pub struct Audit {
    input: Input,
    seed: Option<u64>,
}

impl Audit {
    /// The file that an audit exported, with its labels filled in, or the one that its page wrote.
    pub fn answers(file: impl Into<PathBuf>) -> Self {
        Self::answers_in(Input::path(file))
    }

    /// The same, from any input.
    pub fn answers_in(input: Input) -> Self {
        Self { input, seed: None }
    }

    /// The seed that it was drawn with, if that was not the config's and the answers do not say.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }
}

impl SavedRun {
    /// Estimates the run's accuracy from the answers to its audit.
    pub fn estimate(&self, audit: &Audit) -> Result<Estimate> {
        self.study(|findings| Estimate::of(findings, audit))
    }
}

impl Outcome {
    /// Draws an audit of so many pairs, each with an empty `label`.
    pub fn audit_sample(&self, count: usize) -> Result<DataFrame> {
        self.study(|findings| {
            let sample = AuditSample::draw(findings, None, count)?;
            sample.questions(findings, &sample.pairs())
        })
    }

    /// As [`SavedRun::estimate`].
    pub fn estimate(&self, audit: &Audit) -> Result<Estimate> {
        self.study(|findings| Estimate::of(findings, audit))
    }
}
