//! An audit measures a run for which nobody has the true answers. A random sample of pairs of
//! records is drawn, a person says which are the same, and the answers give precision and recall
//! with confidence intervals.
//!
//! The sample depends only on the run and a seed, so it need not be saved: it is drawn again to
//! weight the answers, and answers on any other pairs are refused. The person may stop at any
//! point, because the first pairs, however many, are a valid sample too.

mod estimate;
mod intervals;
mod sample;
mod strata;
mod worth;

use std::path::PathBuf;

pub use estimate::{Accuracy, Estimate};
pub(crate) use sample::AuditSample;

use crate::Input;

/// The file in a run's folder where the review page saves the answers to an audit.
pub(crate) const AUDIT_FILE: &str = "audit.csv";

/// How many pairs an audit draws, unless the user asks for another number.
pub(crate) const USUAL_COUNT: usize = 200;

/// The answers to an audit, from which [`Outcome::estimate`](crate::Outcome::estimate) works out a
/// run's accuracy.
#[derive(Debug, Clone)]
#[must_use]
pub struct Audit {
    input: Input,
    seed: Option<u64>,
}

impl Audit {
    /// Takes the answers from a file: either an exported audit with its labels filled in, or the
    /// `audit.csv` that the review page wrote.
    pub fn answers(file: impl Into<PathBuf>) -> Self {
        Self::answers_in(Input::path(file))
    }

    /// Takes the answers from any input, such as a data frame.
    pub fn answers_in(input: Input) -> Self {
        Self { input, seed: None }
    }

    /// Sets the seed that the audit was drawn with. This is needed only if the seed was not the
    /// config's and the answers have no `seed` column.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }
}
