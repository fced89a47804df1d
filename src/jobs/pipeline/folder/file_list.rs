//! The list of the files that onefold wrote into a folder. A name alone would not show that a file
//! is still onefold's, since people edit results and save files over them. So each has a
//! fingerprint too.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::Path;

use flate2::CrcReader;
use serde::{Deserialize, Serialize};

use super::unlisted;
use crate::io::bucket;
use crate::io::table::write::Staging;
use crate::{Error, Result};

pub(super) const LIST: &str = ".onefold/files.json";
/// A larger object is judged by its size alone, as its checksum would cost a download.
const LARGEST_DOWNLOAD: u64 = 16 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FileList {
    /// A file has no fingerprint if its contents were not known when it was listed.
    pub files: BTreeMap<String, Option<Fingerprint>>,
}

/// It shows an edit, and outlasts copying, which the time of a file does not.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    bytes: u64,
    crc32: u32,
}

/// How what a folder has under a name compares with its list.
#[derive(PartialEq)]
pub(super) enum Standing {
    Absent,
    Unlisted,
    /// It is listed without a fingerprint.
    Unchecked,
    Unchanged,
    Changed,
}

impl Fingerprint {
    pub fn of(path: &Path) -> Result<Self> {
        let mut reader = CrcReader::new(open(path)?);
        let bytes =
            io::copy(&mut reader, &mut io::sink()).map_err(|error| unreadable(error, path))?;
        Ok(Self { bytes, crc32: reader.crc().sum() })
    }
}

impl FileList {
    /// If the list is missing or damaged, the folder's other files stand in for it.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(LIST);
        let text = bucket::exists(&path)?.then(|| open(&path)).transpose()?;
        let list = text.and_then(|text| serde_json::from_reader(io::BufReader::new(text)).ok());
        match list.filter(Self::stays_in_folder) {
            Some(list) => Ok(list),
            None => {
                let files = unlisted::results_in(folder)?.into_iter().map(|name| (name, None));
                Ok(Self { files: files.collect() })
            }
        }
    }

    pub fn write(&self, staging: &Staging) -> Result<()> {
        staging.write(LIST, |file| serde_json::to_writer_pretty(file, self))
    }

    pub fn has(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn standing(&self, folder: &Path, name: &str) -> Result<Standing> {
        let path = folder.join(name);
        let is_remote = bucket::is_address(folder);
        let bytes = match is_remote {
            true => bucket::size(&path)?,
            false => path.symlink_metadata().map(|file| file.len()).ok(),
        };
        let Some(bytes) = bytes else { return Ok(Standing::Absent) };
        Ok(match self.files.get(name) {
            None => Standing::Unlisted,
            // onefold makes neither links nor folders.
            Some(_) if path.is_symlink() || path.is_dir() => Standing::Unlisted,
            Some(None) => Standing::Unchecked,
            Some(Some(written)) if written.bytes != bytes => Standing::Changed,
            Some(Some(_)) if is_remote && bytes > LARGEST_DOWNLOAD => Standing::Unchanged,
            Some(Some(written)) if *written == Fingerprint::of(&path)? => Standing::Unchanged,
            Some(Some(_)) => Standing::Changed,
        })
    }

    fn stays_in_folder(&self) -> bool {
        self.files.keys().all(|name| Path::new(name).file_name() == Some(name.as_ref()))
    }
}

/// Opens a local file, or a copy of an object.
pub(super) fn open(path: &Path) -> Result<File> {
    match bucket::is_address(path) {
        true => bucket::download(path).map_err(|error| error.in_file(path)),
        false => File::open(path).map_err(|error| unreadable(error, path)),
    }
}

fn unreadable(error: io::Error, path: &Path) -> Error {
    Error::output(format!("cannot see whether this file may be replaced: {error}"))
        .in_file(path)
        .mend("run the job as a user who can read it, or choose another output folder")
}
