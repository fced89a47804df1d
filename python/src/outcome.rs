//! The results of a dedupe or link, which `onefold.Result` wraps. Tables that take long to compute
//! are made only when Python asks for them.

use std::sync::Arc;

use pyo3::prelude::*;
use serde_json::value::RawValue;

use crate::errors::{fault, without_gil};
use crate::explanation::Explanation;
use crate::frame::Frame;
use crate::interrupt::{Interrupt, wait};
use crate::model::Model;
use crate::path::UserPath;

#[pyclass(frozen, module = "onefold._native")]
pub struct Outcome(pub Arc<onefold::Outcome>);

impl From<onefold::Outcome> for Outcome {
    fn from(outcome: onefold::Outcome) -> Self {
        Self(Arc::new(outcome))
    }
}

/// A pair's match weight, its match probability, and its level in each comparison.
type Score = (f64, f64, Vec<(String, Option<String>)>);

#[pymethods]
impl Outcome {
    fn clusters(&self) -> Frame {
        self.0.clusters().clone().into()
    }

    fn deduplicated(&self) -> Frame {
        self.0.deduplicated().clone().into()
    }

    fn lineage(&self) -> Option<Frame> {
        self.0.lineage().cloned().map(Frame::from)
    }

    fn members(&self) -> Option<Frame> {
        self.0.members().cloned().map(Frame::from)
    }

    fn ranking(&self) -> Option<Frame> {
        self.0.ranking().cloned().map(Frame::from)
    }

    fn pairs(&self, py: Python) -> PyResult<Frame> {
        let outcome = self.0.clone();
        wait(py, Interrupt::Leaves, move || outcome.list_pairs()).map(Frame::from)
    }

    fn review_queue(&self, py: Python) -> PyResult<Frame> {
        let outcome = self.0.clone();
        wait(py, Interrupt::Leaves, move || outcome.review_queue()).map(Frame::from)
    }

    fn doubtful_merges(&self, py: Python) -> PyResult<Frame> {
        let outcome = self.0.clone();
        wait(py, Interrupt::Leaves, move || outcome.doubtful_merges()).map(Frame::from)
    }

    fn audit_sample(&self, py: Python, count: usize) -> PyResult<Frame> {
        let outcome = self.0.clone();
        wait(py, Interrupt::Leaves, move || outcome.audit_sample(count)).map(Frame::from)
    }

    fn model(&self) -> Model {
        Model(self.0.model().clone())
    }

    fn config(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.config().as_written()).map_err(fault)
    }

    fn summary(&self) -> PyResult<String> {
        serde_json::to_string(self.0.summary()).map_err(fault)
    }

    fn report(&self) -> &str {
        self.0.report()
    }

    fn explain(&self, py: Python, a: String, b: String) -> PyResult<Explanation> {
        let outcome = self.0.clone();
        wait(py, Interrupt::Leaves, move || outcome.explain(&a, &b)).map(Explanation)
    }

    /// Scores two new records, each given as a JSON object.
    fn score(&self, py: Python, a: &str, b: &str) -> PyResult<Score> {
        let parse = |json| serde_json::from_str::<&RawValue>(json).map_err(fault);
        let a = parse(a)?;
        let b = parse(b)?;
        let score = without_gil(py, || self.0.score(&a, &b))?;
        Ok((score.match_weight, score.match_probability, score.levels))
    }

    fn write(&self, py: Python, folder: UserPath) -> PyResult<()> {
        let outcome = self.0.clone();
        wait(py, Interrupt::Waits, move || outcome.write(folder.0))
    }
}
