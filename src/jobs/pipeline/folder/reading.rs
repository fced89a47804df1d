//! Opens the files that an output folder already holds, to find out whether they may be replaced.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::io::bucket;
use crate::{Error, Result};

/// Opens a local file or, for an `s3://` address, a downloaded copy.
pub(super) fn open(path: &Path) -> Result<File> {
    match bucket::is_address(path) {
        true => bucket::download(path).map_err(|error| error.in_file(path)),
        false => File::open(path).map_err(|error| unreadable(error, path)),
    }
}

pub(super) fn unreadable(error: io::Error, path: &Path) -> Error {
    Error::output(format!("cannot see whether this file may be replaced: {error}"))
        .in_file(path)
        .mend("run the job as a user who can read it, or choose another output folder")
}
