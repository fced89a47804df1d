//! Detects whether an input file has changed since it was opened.
//!
//! A reader uses this to refuse a file that was being written meanwhile. A snapshot uses it to copy
//! an unchanged Parquet input, which is far quicker than encoding the records again.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The path, length and times that a file had when it was opened.
#[derive(Clone, PartialEq)]
pub(crate) struct Original {
    pub(crate) path: PathBuf,
    length: u64,
    created: Option<SystemTime>,
    modified: SystemTime,
}

impl Original {
    /// Notes the state of an open file. Returns `None` for a pipe or a device.
    pub(crate) fn of(path: &Path, file: &File) -> Option<Self> {
        let metadata = file.metadata().ok().filter(Metadata::is_file)?;
        let modified = metadata.modified().ok()?;
        Some(Self {
            path: path.to_owned(),
            length: metadata.len(),
            created: metadata.created().ok(),
            modified,
        })
    }

    /// Copies the file into `copy`, and returns whether that was done. If the file has changed,
    /// whether before or during the copying, `copy` is left empty.
    pub(super) fn copy_into(&self, copy: &mut BufWriter<File>) -> io::Result<bool> {
        let is_unchanged = |file: &File| Self::of(&self.path, file).as_ref() == Some(self);
        let Some(mut file) = File::open(&self.path).ok().filter(is_unchanged) else {
            return Ok(false);
        };
        io::copy(&mut file, copy)?;
        if is_unchanged(&file) {
            return Ok(true);
        }
        copy.rewind()?;
        copy.get_ref().set_len(0).map(|()| false)
    }
}
