//! Output files are written aside, in a hidden folder, and moved into place only once all are
//! whole.
//!
//! However a run ends, its folder never shows the files of two runs side by side. What a killed run
//! leaves is finished or removed by the next to write there.

mod lock;
mod moves;

use std::any::Any;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use lock::FolderLock;
use moves::Moves;

use crate::{Error, ErrorKind, Result, bucket};

const PREFIX: &str = ".staging-";
/// A file in a staging folder, which is locked for as long as its run lives.
const OWNER: &str = "onefold-owner";
/// The part of a staging folder that holds the new files.
const NEW: &str = "new";

/// This process's staging folders. The lock is held while one gains a file or is moved from.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Staging {
    folder: PathBuf,
    _owner: File,
    aside: TempDir,
    /// For a folder in a bucket, its address, and the local folder that stands in for it.
    remote: Option<(PathBuf, TempDir)>,
}

impl Staging {
    pub fn new(folder: &Path) -> Result<Self> {
        if bucket::is_address(folder) {
            bucket::check_writable(folder)?;
            let local = TempDir::new().map_err(|error| failure(error, &std::env::temp_dir()))?;
            let mut staging = Self::new(local.path())?;
            staging.remote = Some((folder.to_owned(), local));
            return Ok(staging);
        }
        let start = || -> io::Result<Self> {
            fs::create_dir_all(folder)?;
            let mut lock = FolderLock::take(folder)?;
            Moves::finish_interrupted(folder, &mut lock)?;
            remove_abandoned(folder)?;

            let mut live = live();
            let aside = tempfile::Builder::new().prefix(PREFIX).tempdir_in(folder)?;
            let owner = File::create(aside.path().join(OWNER))?;
            lock::lock_if_possible(&owner);
            fs::create_dir(aside.path().join(NEW))?;
            live.push(aside.path().to_owned());
            Ok(Self { folder: folder.to_owned(), _owner: owner, aside, remote: None })
        };
        start().map_err(|error| failure(error, folder))
    }

    /// Makes a folder whole before it is read, if a run was killed while moving its files there.
    pub fn finish_interrupted(folder: &Path) -> Result<()> {
        if !FolderLock::has_note_in(folder) {
            return Ok(());
        }
        let finish = || Moves::finish_interrupted(folder, &mut FolderLock::take(folder)?);
        finish().map_err(|error| {
            let error = Error::input(format!(
                "a run is replacing the files here, or was killed doing so: {error}"
            ));
            error
                .in_file(folder)
                .mend("run the job again, or repeat this as a user who can write to the folder")
        })
    }

    /// Removes what this process has staged, and calls `exit` before any thread can stage more.
    /// Files that are on their way into place get there first.
    #[cfg(unix)]
    pub fn discard_all_and(exit: impl FnOnce()) {
        let live = live();
        live.iter().for_each(|aside| drop(fs::remove_dir_all(aside)));
        exit();
    }

    fn staged(&self, name: &str) -> PathBuf {
        self.aside.path().join(NEW).join(name)
    }

    pub fn write<E: Display + 'static>(
        &self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<(), E>,
    ) -> Result<()> {
        let path = self.folder.join(name);
        let staged = self.staged(name);
        let file = {
            let _live = live();
            staged.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(&staged))
        };
        let mut writer = BufWriter::new(file.map_err(|error| failure(error, &path))?);
        fill(&mut writer).map_err(|error| {
            // More space would not mend what the format cannot hold.
            let text = error.to_string();
            match (Box::new(error) as Box<dyn Any>).downcast::<Error>() {
                Ok(error) if error.kind() == ErrorKind::Input => *error,
                _ => failure(text, &path),
            }
        })?;
        let file = writer.into_inner().map_err(|error| failure(error, &path))?;
        file.sync_all().map_err(|error| failure(error, &path))
    }

    /// Writes one file whole, or not at all.
    pub fn write_alone<E: Display + 'static>(
        path: &Path,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<(), E>,
    ) -> Result<()> {
        let (staging, name) = Self::beside(path)?;
        staging.write(name, fill)?;
        match staging.remote {
            Some(_) => bucket::upload(&staging.staged(name), path),
            None => fs::rename(staging.staged(name), path).map_err(|error| failure(error, path)),
        }
    }

    /// The same for a file that others rewrite too. None does while `contents` reads it and gives
    /// what it is to hold, or nothing to leave it be. It is on the disk when this returns.
    pub fn rewrite_alone(
        path: &Path,
        contents: impl FnOnce() -> Result<Option<Vec<u8>>>,
    ) -> Result<()> {
        if bucket::is_address(path) {
            return Err(Error::call("a bucket has no locks to share a file by")
                .in_file(path)
                .mend("name a local file"));
        }
        let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (staging, name) = Self::beside(path)?;
        let _lock = FolderLock::take(&staging.folder).map_err(|error| failure(error, path))?;
        let Some(contents) = contents()? else { return Ok(()) };
        let replace = || {
            let mut file = File::create(staging.staged(name))?;
            io::Write::write_all(&mut file, &contents)?;
            if let Ok(old) = path.metadata() {
                file.set_permissions(old.permissions())?;
            }
            file.sync_all()?;
            fs::rename(staging.staged(name), path)
        };
        replace().map_err(|error| failure(error, path))
    }

    /// With the file's name.
    fn beside(path: &Path) -> Result<(Self, &str)> {
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| failure("this is not the name of a file", path))?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        Ok((Self::new(folder.unwrap_or(Path::new(".")))?, name))
    }

    /// Fails if a folder stands where one of these files belongs.
    pub fn check(&self, names: &[String]) -> Result<()> {
        match names
            .iter()
            .find(|name| self.folder.join(name).is_dir() && !self.staged(name).is_dir())
        {
            Some(name) => {
                Err(failure(io::Error::from(io::ErrorKind::IsADirectory), &self.folder.join(name)))
            }
            None => Ok(()),
        }
    }

    /// Moves what was written into place, in the order of the `owned` names. Any of them that was
    /// not written this time is removed, so that an earlier run's file cannot pass for this run's.
    pub fn commit(mut self, owned: &[String]) -> Result<()> {
        self.check(owned)?;
        if let Some((address, _)) = &self.remote {
            return bucket::replace(&self.aside.path().join(NEW), address, owned);
        }
        let folder = self.folder.clone();
        let mut commit = || {
            let mut lock = FolderLock::take(&folder)?;
            Moves::finish_interrupted(&folder, &mut lock)?;
            let _live = live();
            let moved = Moves::new(self.aside.path(), owned).make(&folder, &mut lock);
            // If the moves could be neither made nor taken back, the next run needs these files.
            self.aside.disable_cleanup(lock.has_note());
            moved
        };
        commit().map_err(|error| failure(error, &folder))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        live().retain(|aside| aside != self.aside.path());
    }
}

/// Removes the staging folders whose runs have died. The folder's lock must be held.
fn remove_abandoned(folder: &Path) -> io::Result<()> {
    let is_staging = |entry: &fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|own| own.is_dir())
    };
    for aside in folder.read_dir()?.flatten().filter(is_staging).map(|entry| entry.path()) {
        let is_abandoned = match File::options().write(true).open(aside.join(OWNER)) {
            Ok(owner) => owner.try_lock().is_ok(),
            // Without an owner, it is a user's own unless it holds what only a run writes, or
            // nothing.
            Err(_) => {
                [".onefold", "deduplicated.parquet"].iter().any(|name| aside.join(name).exists())
                    || aside.read_dir().is_ok_and(|mut entries| entries.next().is_none())
            }
        };
        if is_abandoned {
            // Another user's is no reason to fail this run.
            let _ = fs::remove_dir_all(aside);
        }
    }
    Ok(())
}

fn failure(error: impl Display, path: &Path) -> Error {
    let error = Error::output(format!("cannot write here: {error}")).in_file(path);
    error.mend("free some space, or choose a folder that you can write to")
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn only_a_dead_runs_files_are_removed() {
        let folder = TempDir::new().unwrap();
        let living = Staging::new(folder.path()).unwrap();
        living.write("a", |file| file.write_all(b"kept")).unwrap();
        let dead = folder.path().join(".staging-dead");
        fs::create_dir(&dead).and_then(|()| fs::write(dead.join(OWNER), "")).unwrap();
        let users = folder.path().join(".staging-backup");
        fs::create_dir(&users).and_then(|()| fs::write(users.join("notes"), "")).unwrap();

        drop(Staging::new(folder.path()).unwrap());
        living.commit(&["a".into()]).unwrap();
        assert_eq!(fs::read(folder.path().join("a")).unwrap(), b"kept");
        assert!(users.exists());
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
