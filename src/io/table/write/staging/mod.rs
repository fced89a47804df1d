//! Writes output files into a hidden staging folder, and moves them into place only once all are
//! complete.
//!
//! However a run ends, its output folder never shows the files of two runs side by side. If a run
//! is killed, the next run that writes to the folder finishes or removes what was left.

mod lock;
mod moves;

use std::any::Any;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use lock::FolderLock;
use moves::Moves;

use super::audience::{Audience, copy_rights};
use crate::io::bucket;
use crate::{Error, ErrorKind, Result};

/// The start of the name of every staging folder.
const PREFIX: &str = ".staging-";
/// The name of a file in each staging folder that stays locked while its run is alive. If the file
/// can be locked, the folder has been abandoned.
const OWNER: &str = "onefold-owner";
/// The name of the subfolder of a staging folder that holds the new files.
const NEW: &str = "new";

/// The staging folders of this process, which are removed if a signal stops it. The mutex is also
/// held while a file is created in one of them or moved out, so that the removal cannot race with
/// either.
static LIVE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn live() -> MutexGuard<'static, Vec<PathBuf>> {
    LIVE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct Staging {
    folder: PathBuf,
    _owner: File,
    /// The staging folder. It is removed on drop, unless the next run needs its files to finish the
    /// renames.
    aside: PathBuf,
    is_needed_later: AtomicBool,
    /// If the output goes to a bucket: the bucket address, and the local folder in which the files
    /// are prepared.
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
            // Only the owner may enter the folder, because the files get their final permissions
            // only once they are complete.
            Audience::Owner.close_to_others(&aside.path().join(NEW))?;
            live.push(aside.path().to_owned());
            Ok(Self {
                folder: folder.to_owned(),
                _owner: owner,
                aside: aside.keep(),
                is_needed_later: AtomicBool::new(false),
                remote: None,
            })
        };
        start().map_err(|error| failure(error, folder))
    }

    /// Finishes the renames of a run that was killed while it was moving files into a folder. Call
    /// this before reading the folder.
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

    /// Calls `look` while no run is moving files in a folder. If the folder cannot be locked,
    /// `look` is called anyway: the folder is then missing or read-only, which is reported when
    /// something is written there.
    pub fn look_at(folder: &Path, look: impl FnOnce() -> Result<()>) -> Result<()> {
        Self::finish_interrupted(folder)?;
        let _lock = (!bucket::is_address(folder)).then(|| FolderLock::take(folder));
        look()
    }

    /// Removes this process's staging folders, and calls `exit` before any thread can stage more
    /// files. Renames that are under way are finished first.
    #[cfg(unix)]
    pub fn discard_all_and(exit: impl FnOnce()) {
        let live = live();
        live.iter().for_each(|aside| drop(fs::remove_dir_all(aside)));
        exit();
    }

    /// Returns the path that a file has in the staging folder.
    pub fn staged(&self, name: &str) -> PathBuf {
        self.aside.join(NEW).join(name)
    }

    /// Lists the names of the files and folders that have been staged.
    pub fn names(&self) -> Result<Vec<String>> {
        let list = || -> io::Result<Vec<String>> {
            let entries = self.aside.join(NEW).read_dir()?;
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        };
        list().map_err(|error| failure(error, &self.folder))
    }

    /// Gives a staged file the permissions, owner and group of the file that it will replace, if
    /// there is one.
    pub fn keep_rights(&self, name: &str) -> Result<()> {
        self.for_each_under(name, |staged, target| match target.metadata() {
            Ok(replaced) if replaced.is_dir() == staged.is_dir() => copy_rights(&replaced, staged),
            _ => Ok(()),
        })
    }

    /// Closes a staged file or folder to users outside `audience`.
    pub fn limit_readers(&self, name: &str, audience: Audience) -> Result<()> {
        self.for_each_under(name, |staged, _| audience.close_to_others(staged))
    }

    /// Calls `visit` for a staged file, or for a staged folder and each file in it. The arguments
    /// are the staged path and the final path.
    fn for_each_under(
        &self,
        name: &str,
        visit: impl Fn(&Path, &Path) -> io::Result<()>,
    ) -> Result<()> {
        let staged = self.staged(name);
        let target = self.folder.join(name);
        let visit_all = || {
            for entry in staged.read_dir().into_iter().flatten() {
                let entry = entry?;
                visit(&entry.path(), &target.join(entry.file_name()))?;
            }
            visit(&staged, &target)
        };
        visit_all().map_err(|error| failure(error, &target))
    }

    /// Creates a staged file, lets `fill` write its contents, and flushes it to disk.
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
            // An input error, such as too many rows for a sheet, is passed on unchanged. Other
            // errors get the advice to free some space, which would not help with an input error.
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
            None => staging.move_alone(name),
        }
    }

    fn move_alone(&self, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        self.keep_rights(name)?;
        fs::rename(self.staged(name), &path).map_err(|error| failure(error, &path))
    }

    /// Replaces a file that other processes may rewrite too. The folder stays locked while
    /// `contents` reads the file and returns the new bytes, or `None` to leave the file unchanged.
    /// The new bytes are on disk when this returns.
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
        staging.write(name, |file| io::Write::write_all(file, &contents))?;
        staging.move_alone(name)
    }

    /// Makes an empty file that only `audience` can read, unless the file exists. Later rewrites keep
    /// those rights.
    pub fn reserve(path: &Path, audience: Audience) -> Result<()> {
        let (staging, name) = Self::beside(path)?;
        let _lock = FolderLock::take(&staging.folder).map_err(|error| failure(error, path))?;
        if path.exists() {
            return Ok(());
        }
        staging.write(name, io::Write::flush)?;
        staging.limit_readers(name, audience)?;
        staging.move_alone(name)
    }

    /// Starts staging in the folder that holds `path`, and also returns the file's name.
    fn beside(path: &Path) -> Result<(Self, &str)> {
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| failure("this is not the name of a file", path))?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        Ok((Self::new(folder.unwrap_or(Path::new(".")))?, name))
    }

    /// Moves staged files into place, in the order of the names that `choose` returns. If nothing
    /// was staged under one of those names, any earlier file of that name is removed. A local
    /// folder is locked while `choose` runs, so `choose` can safely inspect it.
    pub fn commit(&self, choose: impl FnOnce() -> Result<Vec<String>>) -> Result<()> {
        let staged = self.aside.join(NEW);
        if let Some((address, _)) = &self.remote {
            return bucket::replace(&staged, address, &choose()?);
        }
        let folder = &self.folder;
        let failure = |error| failure(error, folder);
        let mut lock = FolderLock::take(folder).map_err(failure)?;
        Moves::finish_interrupted(folder, &mut lock).map_err(failure)?;
        let names = choose()?;
        // The folder of new files is opened up, because another user's run may have to finish the
        // renames. Each file has its final permissions by this point.
        self.aside.metadata().and_then(|aside| copy_rights(&aside, &staged)).map_err(failure)?;
        let _live = live();
        let moved = Moves::new(&self.aside, &names).make(folder, &mut lock);
        // If the renames could be neither finished nor undone, the next run needs the staged files.
        self.is_needed_later.store(lock.has_note(), Ordering::Relaxed);
        moved.map_err(failure)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if !*self.is_needed_later.get_mut() {
            let _ = fs::remove_dir_all(&self.aside);
        }
        live().retain(|aside| *aside != self.aside);
    }
}

/// Removes the staging folders whose runs have died. The folder's lock must be held.
fn remove_abandoned(folder: &Path) -> io::Result<()> {
    let is_staging = |entry: &fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
    };
    for aside in folder.read_dir()?.flatten().filter(is_staging).map(|entry| entry.path()) {
        let is_abandoned = match File::options().write(true).open(aside.join(OWNER)) {
            Ok(owner) => owner.try_lock().is_ok(),
            // A folder without an owner file may be one that the user made, so it is removed only
            // if it is empty. A run that is killed just after creating its folder leaves an empty
            // one.
            Err(_) => aside.read_dir().is_ok_and(|mut entries| entries.next().is_none()),
        };
        if is_abandoned {
            // Another user's staging folder may not be removable, which is no reason to fail this
            // run.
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
        living.commit(|| Ok(vec!["a".into()])).unwrap();
        drop(living);
        assert_eq!(fs::read(folder.path().join("a")).unwrap(), b"kept");
        assert!(users.exists());
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
