//! Measures a run against a known truth or an audit, for `onefold.evaluate` and `onefold.estimate`.

use onefold::{Audit, SavedRun, Truth};
use pyo3::prelude::*;

use crate::errors::{fault, raise};
use crate::interrupt::{Interrupt, wait};
use crate::job::Source;
use crate::outcome::Outcome;
use crate::path::UserPath;

#[pyclass(frozen, module = "onefold._native")]
pub struct Evaluation(onefold::Evaluation);

#[pymethods]
impl Evaluation {
    fn json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(fault)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn write(&self, folder: UserPath) -> PyResult<()> {
        self.0.write(folder.0).map_err(raise)
    }
}

/// A run to measure: a result that is still in memory, or the folder that one was written to.
#[derive(FromPyObject)]
pub enum Run {
    Here(Py<Outcome>),
    Saved(UserPath),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TruthOptions {
    known: Source,
    is_pairs: bool,
    entity: Option<String>,
    precision: Option<f64>,
    threshold: Option<f64>,
}

impl From<TruthOptions> for Truth {
    fn from(TruthOptions { known, is_pairs, entity, precision, threshold }: TruthOptions) -> Self {
        let truth =
            if is_pairs { Self::labels_in(known.into()) } else { Self::entities_in(known.into()) };
        let truth = entity.into_iter().fold(truth, Self::column);
        let truth = precision.into_iter().fold(truth, Self::precision);
        threshold.into_iter().fold(truth, Self::threshold)
    }
}

#[pyfunction]
pub fn evaluate(py: Python, run: Run, options: TruthOptions) -> PyResult<Evaluation> {
    let truth = Truth::from(options);
    let evaluation = match run {
        Run::Here(outcome) => {
            let outcome = outcome.get().0.clone();
            wait(py, Interrupt::Leaves, move || outcome.evaluate(&truth))
        }
        Run::Saved(folder) => {
            wait(py, Interrupt::Leaves, move || SavedRun::open(folder.0)?.evaluate(&truth))
        }
    };
    evaluation.map(Evaluation)
}

/// Estimates a run's precision and recall from an audit. Returns the estimate as JSON and as text.
#[pyfunction]
pub fn estimate(py: Python, run: Run, answers: Source) -> PyResult<(String, String)> {
    let audit = Audit::answers_in(answers.into());
    let estimate = match run {
        Run::Here(outcome) => {
            let outcome = outcome.get().0.clone();
            wait(py, Interrupt::Leaves, move || outcome.estimate(&audit))
        }
        Run::Saved(folder) => {
            wait(py, Interrupt::Leaves, move || SavedRun::open(folder.0)?.estimate(&audit))
        }
    }?;
    Ok((serde_json::to_string(&estimate).map_err(fault)?, estimate.to_string()))
}
