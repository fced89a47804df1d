//! `onefold._native`, the compiled half of the Python package. It wraps the library thinly, and
//! `python/onefold` builds the typed, documented API on top of it.

mod distributed;
mod errors;
mod explanation;
mod frame;
mod interrupt;
mod job;
mod judge;
mod model;
mod outcome;
mod path;
mod register;
mod store;
mod study;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        distributed::Plan,
        explanation::Explanation,
        frame::Frame,
        job::{run, sync},
        model::Model,
        outcome::Outcome,
        register::{MatchModel, Matches, Register},
        store::Store,
        study::{Evaluation, estimate, evaluate},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_: &Bound<PyModule>) -> PyResult<()> {
        // Panics are not printed, because each is caught and raised as an exception. Some are no
        // fault at all, but only a file reader's way to refuse a damaged file.
        std::panic::set_hook(Box::new(|_| {}));
        Ok(())
    }

    #[pyfunction]
    fn command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| onefold::cli::main(arguments))
    }
}
