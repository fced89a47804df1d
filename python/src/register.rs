//! Matching against a register, for `onefold.Register` and `onefold.Matches`. A register is indexed
//! once, and then answers single queries or whole tables of them.

use std::sync::Arc;

use onefold::polars::prelude::DataFrame;
use onefold::{IndexJob, Input, Judge, MatchJob, Store};
use pyo3::prelude::*;

use crate::errors::{fault, raise, without_gil};
use crate::explanation::Explanation;
use crate::frame::Frame;
use crate::interrupt::{Interrupt, Watch, wait};
use crate::job::{Request, Source};
use crate::judge::JudgeOptions;
use crate::path::UserPath;
use crate::study::TruthOptions;

/// A register's config, with what was learned from the queries that were matched against it.
#[pyclass(frozen, eq, from_py_object, module = "onefold")]
#[derive(Clone, PartialEq)]
pub struct MatchModel(onefold::MatchModel);

#[pymethods]
impl MatchModel {
    /// Reads the `model.json` of a match.
    #[staticmethod]
    fn read(path: UserPath) -> PyResult<Self> {
        onefold::MatchModel::read(path.0).map(Self).map_err(raise)
    }

    /// Parses the text of a match's `model.json`.
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        onefold::MatchModel::from_json(text).map(Self).map_err(raise)
    }

    /// Returns the text of a `model.json`.
    fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// Writes a `model.json`, whole or not at all.
    fn write(&self, path: UserPath) -> PyResult<()> {
        self.0.write(path.0).map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(),)))
    }

    fn __repr__(&self) -> &str {
        "<onefold.MatchModel>"
    }
}

#[pyclass(frozen, module = "onefold._native")]
pub struct Register(onefold::Register);

#[pymethods]
impl Register {
    #[new]
    fn new(
        py: Python,
        request: Request,
        store: Option<UserPath>,
        model: Option<MatchModel>,
        show: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let watch = Arc::new(Watch::default());
        let job = request.into_job(&watch)?.index();
        let job = store.into_iter().map(|store| Store::at(store.0)).fold(job, IndexJob::store);
        let job = model.into_iter().map(|model| model.0).fold(job, IndexJob::model);
        watch.wait(py, Interrupt::Leaves, show, move || job.run()).map(Self)
    }

    fn entries(&self) -> usize {
        self.0.entries()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    fn model(&self) -> MatchModel {
        MatchModel(self.0.model().clone())
    }

    /// Matches one query. The query and its answer are both JSON.
    fn match_one(&self, py: Python, record: &str, top: usize) -> PyResult<String> {
        let record: serde_json::Value = serde_json::from_str(record).map_err(fault)?;
        let answers = without_gil(py, || self.0.match_each(&[record], top))?;
        serde_json::to_string(&answers[0]).map_err(fault)
    }

    fn match_all(
        &self,
        py: Python,
        queries: Source,
        top: usize,
        decisions: Option<Source>,
        judge: Option<JudgeOptions>,
        show: Option<&Bound<PyAny>>,
    ) -> PyResult<Matches> {
        let watch = Arc::new(Watch::default());
        let (register, listener) = (self.0.clone(), watch.listener());
        let (queries, decisions) = (Input::from(queries), decisions.map(Input::from));
        let judge = judge.map(Judge::from);
        let run = move || {
            let job = register.match_all(queries).top(top).on_progress(listener);
            let job = judge.into_iter().fold(job, MatchJob::judge);
            decisions.into_iter().fold(job, MatchJob::decisions).run()
        };
        watch.wait(py, Interrupt::Leaves, show, run).map(|matches| Matches(Arc::new(matches)))
    }

    /// Returns an entry's columns as JSON, or `null` if no entry has that id.
    fn entry(&self, py: Python, id: &str) -> PyResult<String> {
        serde_json::to_string(&py.detach(|| self.0.entry(id)).map_err(raise)?).map_err(fault)
    }
}

#[pyclass(frozen, module = "onefold._native")]
pub struct Matches(Arc<onefold::Matches>);

impl Matches {
    fn ask<T: Send + 'static>(
        &self,
        py: Python,
        question: impl FnOnce(&onefold::Matches) -> onefold::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let matches = self.0.clone();
        wait(py, Interrupt::Leaves, move || question(&matches))
    }

    fn table(
        &self,
        py: Python,
        table: fn(&onefold::Matches) -> onefold::Result<DataFrame>,
    ) -> PyResult<Frame> {
        self.ask(py, table).map(Frame::from)
    }
}

#[pymethods]
impl Matches {
    fn matches(&self, py: Python) -> PyResult<Frame> {
        self.table(py, onefold::Matches::matches)
    }

    fn candidates(&self, py: Python) -> PyResult<Frame> {
        self.table(py, onefold::Matches::candidates)
    }

    fn matched(&self, py: Python) -> PyResult<Frame> {
        self.table(py, onefold::Matches::matched)
    }

    fn review_queue(&self, py: Python) -> PyResult<Frame> {
        self.table(py, onefold::Matches::review_queue)
    }

    fn register(&self) -> Register {
        Register(self.0.register().clone())
    }

    fn summary(&self) -> PyResult<String> {
        serde_json::to_string(self.0.summary()).map_err(fault)
    }

    fn report(&self, py: Python) -> PyResult<String> {
        self.ask(py, onefold::Matches::report)
    }

    fn explain(&self, py: Python, query: String, entry: String) -> PyResult<Explanation> {
        self.ask(py, move |matches| matches.explain(&query, &entry)).map(Explanation)
    }

    /// Measures the matches against a truth, and returns the figures as JSON.
    fn evaluate(&self, py: Python, options: TruthOptions) -> PyResult<String> {
        let truth = options.into();
        serde_json::to_string(&self.ask(py, move |matches| matches.evaluate(&truth))?)
            .map_err(fault)
    }

    fn write(&self, py: Python, folder: UserPath) -> PyResult<()> {
        let matches = self.0.clone();
        wait(py, Interrupt::Waits, move || matches.write(folder.0))
    }
}
