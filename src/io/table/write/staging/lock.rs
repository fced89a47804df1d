//! The lock that lets only one run at a time change an output folder.
//!
//! The lock is a file that exists only while it is held, or after its holder was killed. The holder
//! writes a note into the file that lists the renames it is about to make, so that the next run can
//! finish them.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

const NAME: &str = ".staging.lock";

pub(super) struct FolderLock {
    path: PathBuf,
    file: File,
}

impl FolderLock {
    /// Returns whether a run is renaming files in a folder, or was killed while doing so.
    pub fn has_note_in(folder: &Path) -> bool {
        folder.join(NAME).metadata().is_ok_and(|lock| lock.len() > 0)
    }

    /// Locks a folder, and waits if another run holds the lock.
    pub fn take(folder: &Path) -> io::Result<Self> {
        let path = folder.join(NAME);
        loop {
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(&path);
            let file = file.map_err(|error| match path.exists() {
                true => io::Error::other(format!(
                    "another user's run holds {NAME}; if it has died, delete that file"
                )),
                false => error,
            })?;
            // A holder deletes the lock file when it is done, so the file that this run waited on
            // may be gone. In that case the loop opens a new one.
            if !lock_if_possible(&file)
                || Handle::from_path(&path).ok() == Some(Handle::from_file(file.try_clone()?)?)
            {
                return Ok(Self { path, file });
            }
        }
    }

    pub fn has_note(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.len() > 0)
    }

    pub fn note(&mut self) -> io::Result<Vec<u8>> {
        let mut note = Vec::new();
        self.file.rewind()?;
        self.file.read_to_end(&mut note).map(|_| note)
    }

    pub fn set_note(&mut self, note: &[u8]) -> io::Result<()> {
        self.file.set_len(0)?;
        self.file.rewind()?;
        self.file.write_all(note)
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        if !self.has_note() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Locks a file, and returns whether that worked. Failure is not an error, because some network
/// file systems have no locks and output must still be written there.
pub(super) fn lock_if_possible(file: &File) -> bool {
    file.lock().is_ok()
}
