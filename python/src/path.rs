//! Paths as Python's users write them, such as `~/data/firms.csv`.

use std::path::PathBuf;

use pyo3::prelude::*;

/// A path with any leading `~` expanded, as Polars and pandas do, since no shell has done so.
#[derive(FromPyObject)]
#[pyo3(transparent)]
pub struct UserPath(#[pyo3(from_py_with = expanded)] pub PathBuf);

fn expanded(path: &Bound<PyAny>) -> PyResult<PathBuf> {
    path.py().import("os.path")?.call_method1("expanduser", (path,))?.extract()
}
