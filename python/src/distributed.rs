//! The library's side of `onefold.spark`. Spark's driver builds a [`Plan`] and pickles it to the
//! executors, which call its steps on their buckets of records.

use onefold::polars::prelude::DataFrame;
use onefold::{Job, distributed};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::errors::{fault, raise, without_gil};
use crate::frame::Frame;
use crate::model::{JobOptions, Model};

/// Runs work on a single thread, because Spark already runs one task on each core.
fn on_one_thread<T: Send>(
    py: Python,
    work: impl FnOnce() -> onefold::Result<T> + Send,
) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().map_err(fault)?;
    without_gil(py, || pool.install(work))
}

#[pyclass(module = "onefold._native")]
pub struct Plan(distributed::Plan);

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python, options: JobOptions, columns: &Frame, bucket_size: u32) -> PyResult<Self> {
        let job = options.apply(Job::dedupe([]))?;
        on_one_thread(py, || distributed::Plan::new(&job, &columns.frame, bucket_size)).map(Self)
    }

    #[staticmethod]
    fn from_json(json: &str) -> PyResult<Self> {
        serde_json::from_str(json).map(Self).map_err(fault)
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let json = serde_json::to_string(&self.0).map_err(fault)?;
        Ok((py.get_type::<Self>().getattr("from_json")?, PyTuple::new(py, [json])?))
    }

    fn model(&self) -> Option<Model> {
        self.0.model.clone().map(Model)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    fn id_paths(&self, columns: &Frame) -> PyResult<Vec<Vec<String>>> {
        self.0
            .id_columns
            .iter()
            .map(|column| self.0.path_of(column, &columns.frame).map_err(raise))
            .collect()
    }

    fn needs_ids(&self) -> bool {
        self.0.needs_ids()
    }

    fn use_row_numbers(&mut self, why: &str) {
        self.0.id_columns.clear();
        self.0.warnings.push(format!("{why}, so ids are row numbers; `id` names another column"));
    }

    fn subject(&self, py: Python, sample: &Frame) -> PyResult<Option<Vec<String>>> {
        on_one_thread(py, || self.0.subject(&sample.frame))
    }

    fn complete(
        &mut self,
        py: Python,
        sample: &Frame,
        namesakes: &Frame,
        records: usize,
    ) -> PyResult<()> {
        on_one_thread(py, || self.0.complete(&sample.frame, &namesakes.frame, records))
    }

    fn set_profiles(&mut self, profiles: u32) {
        self.0.profiles = profiles;
    }

    fn add_sums(&mut self, sums: &Frame) -> PyResult<()> {
        self.0.add_sums(&sums.frame).map_err(raise)
    }

    fn train(&mut self, py: Python, sums: &Frame) -> PyResult<()> {
        on_one_thread(py, || self.0.train(&sums.frame))
    }

    fn clean(&self, py: Python, rows: &Frame) -> PyResult<Frame> {
        on_one_thread(py, || self.0.clean(&rows.frame)).map(Frame::plain)
    }

    /// Deduplicates all the records in one task. Returns the clusters, the entities, the model, and
    /// the summary as JSON.
    fn dedupe_whole(&self, py: Python, rows: &Frame) -> PyResult<(Frame, Frame, Model, String)> {
        let outcome = on_one_thread(py, || self.0.dedupe_whole(&rows.frame))?;
        let [clusters, entities] =
            [outcome.clusters(), outcome.deduplicated()].map(|table| Frame::plain(table.clone()));
        let summary = serde_json::to_string(outcome.summary()).map_err(fault)?;
        Ok((clusters, entities, Model(outcome.model().clone()), summary))
    }

    fn step(
        &self,
        py: Python,
        name: &str,
        bucket: u32,
        messages: Option<&Frame>,
        rows: Option<&Frame>,
    ) -> PyResult<Frame> {
        let empty = DataFrame::empty();
        let [messages, rows] =
            [messages, rows].map(|given| given.map_or(&empty, |given| &given.frame));
        on_one_thread(py, || self.0.step(name, bucket, messages, rows)).map(Frame::plain)
    }

    #[staticmethod]
    fn open(py: Python, topic: &str, messages: &Frame) -> PyResult<Frame> {
        on_one_thread(py, || distributed::Plan::open(topic, &messages.frame)).map(Frame::plain)
    }

    #[staticmethod]
    fn connect(py: Python, connections: &Frame) -> PyResult<Frame> {
        on_one_thread(py, || distributed::Plan::connect(&connections.frame)).map(Frame::plain)
    }
}
