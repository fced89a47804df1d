//! What Python can do with a store besides a sync: undo, override values, and read its changes.

use std::time::Duration;

use pyo3::prelude::*;

use crate::errors::CallError;
use crate::frame::Frame;
use crate::interrupt::{Interrupt, wait};
use crate::path::UserPath;

#[pyclass(frozen, module = "onefold._native")]
pub struct Store(pub onefold::Store);

#[pymethods]
impl Store {
    #[new]
    pub fn new(place: UserPath, wait: f64) -> PyResult<Self> {
        let wait = Duration::try_from_secs_f64(wait).map_err(|_| {
            CallError::new_err(format!("cannot wait {wait} seconds\n  help: give 0 or more"))
        })?;
        Ok(Self(onefold::Store::at(place.0).wait(wait)))
    }

    /// Takes back the last sync. Returns that sync's run number, and any warnings.
    fn undo(&self, py: Python) -> PyResult<(u64, Vec<String>)> {
        let store = self.0.clone();
        wait(py, Interrupt::Waits, move || store.undo()).map(|undone| (undone.run, undone.warnings))
    }

    fn override_value(
        &self,
        py: Python,
        cluster_id: i64,
        column: String,
        value: Option<String>,
        steward: String,
    ) -> PyResult<()> {
        let store = self.0.clone();
        wait(py, Interrupt::Waits, move || {
            store.override_value(cluster_id, &column, value.as_deref(), &steward)
        })
    }

    fn clear_override(&self, py: Python, cluster_id: i64, column: String) -> PyResult<()> {
        let store = self.0.clone();
        wait(py, Interrupt::Waits, move || store.clear_override(cluster_id, &column))
    }

    fn feed(&self, py: Python, since: u64) -> PyResult<Frame> {
        let store = self.0.clone();
        wait(py, Interrupt::Leaves, move || store.feed(since)).map(Frame::from)
    }

    #[pyo3(signature = (run))]
    fn changes(&self, py: Python, run: Option<u64>) -> PyResult<Frame> {
        let store = self.0.clone();
        wait(py, Interrupt::Leaves, move || store.changes(run)).map(Frame::from)
    }
}
