//! The list of the files that onefold wrote into a folder. A name alone would not show that a file
//! is still onefold's, because people edit results and save other files over them. So the list
//! holds a fingerprint of each file too.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use flate2::CrcReader;
use serde::{Deserialize, Serialize};

use super::reading::{open, unreadable};
use super::unlisted;
use crate::Result;
use crate::io::bucket;
use crate::io::table::write::Staging;

pub(super) const LIST: &str = ".onefold/files.json";
/// A file in a bucket that has more bytes than this is compared by its size alone, because working
/// out its checksum would mean downloading it.
const LARGEST_DOWNLOAD: u64 = 16 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FileList {
    /// The fingerprint of each file, by name. It is `None` if the file's contents were not known
    /// when it was listed.
    pub files: BTreeMap<String, Option<Fingerprint>>,
}

/// A file's size and checksum, which show whether it has been edited. A modification time would not
/// do, because it changes when a folder is copied.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    bytes: u64,
    crc32: u32,
}

/// How a file in a folder compares with the list of the files that onefold wrote there.
#[derive(PartialEq)]
pub(super) enum Standing {
    Absent,
    Unlisted,
    /// The file is listed without a fingerprint, so edits to it cannot be detected.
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
    /// Reads a folder's list. If that is missing or damaged, the list is worked out from the files
    /// that the folder holds.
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
            // onefold never writes links or folders, so someone else has put this one here.
            Some(_) if path.is_symlink() || path.is_dir() => Standing::Unlisted,
            Some(None) => Standing::Unchecked,
            Some(Some(written)) if written.bytes != bytes => Standing::Changed,
            Some(Some(_)) if is_remote && bytes > LARGEST_DOWNLOAD => Standing::Unchanged,
            Some(Some(written)) if *written == Fingerprint::of(&path)? => Standing::Unchanged,
            Some(Some(_)) => Standing::Changed,
        })
    }

    /// Whether every listed name is a plain file name. A path such as `../data.csv` could make a
    /// run remove a file outside its folder.
    fn stays_in_folder(&self) -> bool {
        self.files.keys().all(|name| Path::new(name).file_name() == Some(name.as_ref()))
    }
}
