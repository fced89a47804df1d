//! Takes a path as Python's users write it, and gives the library one.

use std::path::PathBuf;

use pyo3::prelude::*;

/// No shell has seen it, so a leading `~` is expanded here, as Polars and pandas do.
#[derive(FromPyObject)]
#[pyo3(transparent)]
pub struct UserPath(#[pyo3(from_py_with = expanded)] pub PathBuf);

fn expanded(path: &Bound<PyAny>) -> PyResult<PathBuf> {
    path.py().import("os.path")?.call_method1("expanduser", (path,))?.extract()
}
