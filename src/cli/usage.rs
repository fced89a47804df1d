//! Checks on arguments that clap cannot make alone, and the way to refuse a wrong call.

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::error::ErrorKind;

use crate::io::bucket;

/// Parses the path of something to write. It refuses `-`, because a user who types that means
/// standard output.
pub(super) fn written_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path.as_os_str() == "-" {
        true => {
            Err("this is not written to standard output; give a path, or ./- for one of that name. --stdout prints one table of a run")
        }
        false => Ok(path),
    })
}

pub(super) fn folder(path: PathBuf) -> Result<PathBuf, &'static str> {
    if is_url(&path) && !bucket::is_address(&path) {
        Err("this is no folder; write tables to a URL with --to")
    } else {
        Ok(path)
    }
}

pub(super) fn is_url(text: impl AsRef<OsStr>) -> bool {
    text.as_ref().to_string_lossy().contains("://")
}

/// Reports a wrong call as clap does, and exits with status 2.
pub(super) fn refuse(message: impl Display) -> ! {
    let mut command = clap::Command::new("onefold").override_usage("onefold [OPTIONS] <COMMAND>");
    command.error(ErrorKind::ValueValidation, message).exit()
}
