//! Errors for damaged Parquet and Arrow files, worded for the user rather than for the decoder's
//! author.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use polars::prelude::PolarsResult;

use crate::{Error, Result};

pub(super) fn damaged(format: &str, cause: impl Display) -> Error {
    let cause = cause.to_string();
    let cause = cause.lines().next().unwrap_or_default();
    Error::input(format!("not a whole {format} file: {cause}")).mend("copy or export it again")
}

/// Runs a Polars decoder, and reports its error or its panic as a damaged file. Polars panics on
/// some damaged files.
pub(super) fn guarded<T>(format: &str, read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(read) => read.map_err(|error| damaged(format, error)),
        Err(_) => Err(damaged(format, "its contents are damaged, or of an unsupported type")),
    }
}
