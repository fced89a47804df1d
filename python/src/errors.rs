//! Turns the library's errors and panics into the exceptions of `onefold.errors`, so that Python
//! code can catch them by kind.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use onefold::{Error, ErrorKind};
use pyo3::{PyErr, PyResult, Python, import_exception};

import_exception!(onefold.errors, BusyError);
import_exception!(onefold.errors, CallError);
import_exception!(onefold.errors, ConfigError);
import_exception!(onefold.errors, DatabaseError);
import_exception!(onefold.errors, InputError);
import_exception!(onefold.errors, InternalError);
import_exception!(onefold.errors, OutputError);
import_exception!(onefold.errors, ServiceError);

/// Returns the exception for an error's kind, with the message that the command would print.
pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Call => CallError::new_err(message),
        ErrorKind::Config => ConfigError::new_err(message),
        ErrorKind::Input => InputError::new_err(message),
        ErrorKind::Output => OutputError::new_err(message),
        ErrorKind::Database => DatabaseError::new_err(message),
        ErrorKind::Busy => BusyError::new_err(message),
        ErrorKind::Service => ServiceError::new_err(message),
        _ => InternalError::new_err(message),
    }
}

/// Returns an `InternalError`, for a failure that is onefold's fault and not the user's.
pub fn fault(cause: impl std::fmt::Display) -> PyErr {
    InternalError::new_err(format!("a fault in onefold: {cause}"))
}

/// Runs short work on this thread without the GIL, and raises its error or panic as an exception.
/// Ctrl-C is not noticed meanwhile, so long work goes through [`crate::interrupt`] instead.
pub fn without_gil<T: Send>(
    py: Python,
    work: impl FnOnce() -> onefold::Result<T> + Send,
) -> PyResult<T> {
    let ended = py.detach(|| catch_unwind(AssertUnwindSafe(work)));
    ended.map_err(|panic| fault(panic_message(&*panic)))?.map_err(raise)
}

pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no cause is known")
}
