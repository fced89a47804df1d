//! Limits on input, far above real data, past which a file is refused rather than crawled through.

use crate::{Error, Result};

const MOST_BYTES: usize = 16 << 20;
const MOST_DEPTH: usize = 64;
const MOST_COLUMNS: usize = 5000;

pub(super) fn check_length(bytes: usize) -> Result<()> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    let error = Error::input(format!("a value is longer than {} MiB", MOST_BYTES >> 20));
    Err(error.mend("shorten it, or leave its column out"))
}

pub(super) fn check_depth(depth: usize) -> Result<()> {
    if depth <= MOST_DEPTH {
        return Ok(());
    }
    let error = Error::input(format!("values are nested more than {MOST_DEPTH} deep"));
    Err(error.mend("flatten or drop the deepest part"))
}

pub(super) fn check_columns(columns: usize) -> Result<()> {
    if columns <= MOST_COLUMNS {
        return Ok(());
    }
    let error = Error::input(format!("there are more than {MOST_COLUMNS} columns"));
    Err(error.mend("leave some out; if keys hold data, such as ids, move that into values"))
}
