//! Takes one of the library's errors, and gives the Python exception of its kind.

use std::any::Any;

use onefold::{Error, ErrorKind};
use pyo3::{PyErr, import_exception};

import_exception!(onefold.errors, BusyError);
import_exception!(onefold.errors, CallError);
import_exception!(onefold.errors, ConfigError);
import_exception!(onefold.errors, DatabaseError);
import_exception!(onefold.errors, InputError);
import_exception!(onefold.errors, InternalError);
import_exception!(onefold.errors, OutputError);
import_exception!(onefold.errors, ServiceError);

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

pub fn fault(cause: impl std::fmt::Display) -> PyErr {
    InternalError::new_err(format!("a fault in onefold: {cause}"))
}

pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no cause is known")
}
