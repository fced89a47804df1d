//! `onefold.Model`, and the options by which Python gives a job its config and model.

use onefold::Config;
use pyo3::prelude::*;

use crate::errors::{fault, raise};
use crate::path::UserPath;

/// A config with its trained prior, m and u. It holds no record's values.
#[pyclass(frozen, eq, from_py_object, module = "onefold")]
#[derive(Clone, PartialEq)]
pub struct Model(pub onefold::Model);

#[pymethods]
impl Model {
    /// Reads a `model.json`.
    #[staticmethod]
    fn read(path: UserPath) -> PyResult<Self> {
        onefold::Model::read(path.0).map(Self).map_err(raise)
    }

    /// Parses the text of a `model.json`.
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        onefold::Model::from_json(text).map(Self).map_err(raise)
    }

    /// Returns the text of a `model.json`.
    fn to_json(&self) -> String {
        self.0.to_json()
    }

    /// Returns the contents of a `model.json` as a dict.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.to_json(),))
    }

    /// Writes a `model.json`, whole or not at all.
    fn write(&self, path: UserPath) -> PyResult<()> {
        self.0.write(path.0).map_err(raise)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(),)))
    }

    fn __repr__(&self) -> &str {
        "<onefold.Model>"
    }
}

/// A job's config, model and single settings. `config` and `settings` are dicts written as JSON.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct JobOptions {
    config: Option<String>,
    config_file: Option<UserPath>,
    model: Option<Model>,
    settings: String,
}

impl JobOptions {
    pub fn apply(self, mut job: onefold::Job) -> PyResult<onefold::Job> {
        let parse = |json: &str| serde_json::from_str::<serde_json::Map<_, _>>(json).map_err(fault);
        let stated = self.config.as_deref().map(parse).transpose()?.map(Config::from_value);
        if let Some(config) = stated.or(self.config_file.map(|file| Config::read(file.0))) {
            job = job.config(config.map_err(raise)?);
        }
        job = self.model.into_iter().fold(job, |job, model| job.model(model.0));
        Ok(parse(&self.settings)?.iter().fold(job, |job, (key, value)| job.set(key, value)))
    }
}
