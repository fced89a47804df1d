//! The renames that put a run's files in place of an earlier run's.
//!
//! All the old files are moved out before any new file is moved in, so a kill between two renames
//! leaves part of one run and never a mixture of two. The plan is written into the lock file first.
//! Another process can then see from the folders which renames remain, and finish them.

use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{FolderLock, NEW, PREFIX};

#[derive(Serialize, Deserialize)]
pub(super) struct Moves {
    /// The name of the staging folder.
    aside: String,
    /// The names of the files and folders that the run has staged, in the order in which they are
    /// moved in.
    written: Vec<String>,
    /// The names that an earlier run may have written but this run did not, such as
    /// `pairs.parquet`. Files of these names are removed.
    outdated: Vec<String>,
}

struct Rename {
    from: PathBuf,
    to: PathBuf,
}

impl Moves {
    pub fn new(aside: &Path, names: &[String]) -> Self {
        let (written, outdated) =
            names.iter().cloned().partition(|name| aside.join(NEW).join(name).exists());
        Self {
            aside: aside.file_name().unwrap_or_default().to_string_lossy().into(),
            written,
            outdated,
        }
    }

    /// Makes the renames. If one fails, the earlier ones are undone.
    pub fn make(&self, folder: &Path, lock: &mut FolderLock) -> io::Result<()> {
        let renames = self.left_to_do(folder);
        let mut done = Vec::new();
        let made = lock.set_note(&serde_json::to_vec(self)?).and_then(|()| {
            renames.iter().try_for_each(|rename| {
                fs::rename(&rename.from, &rename.to).map(|()| done.push(rename))
            })
        });
        if made.is_err() {
            done.iter().rev().try_for_each(|rename| fs::rename(&rename.to, &rename.from))?;
        }
        lock.set_note(&[]).and(made)
    }

    /// Finishes the renames that a killed run noted in the lock file. An incomplete note is
    /// ignored, because a run renames nothing until its note is fully written.
    pub fn finish_interrupted(folder: &Path, lock: &mut FolderLock) -> io::Result<()> {
        let noted = serde_json::from_slice::<Self>(&lock.note()?).ok();
        if let Some(moves) =
            noted.filter(|moves| moves.stay_in_folder() && folder.join(&moves.aside).is_dir())
        {
            moves
                .left_to_do(folder)
                .iter()
                .try_for_each(|rename| fs::rename(&rename.from, &rename.to))?;
            fs::remove_dir_all(folder.join(&moves.aside))?;
        }
        lock.set_note(&[])
    }

    /// Returns whether every noted name is a plain relative path. The note is read from disk, so it
    /// must not be able to move files outside the output folder.
    fn stay_in_folder(&self) -> bool {
        let mut names = self.written.iter().chain(&self.outdated).chain([&self.aside]);
        let is_plain = |part: Component| matches!(part, Component::Normal(_));
        self.aside.starts_with(PREFIX)
            && names.all(|name| !name.is_empty() && Path::new(name).components().all(is_plain))
    }

    /// Lists the renames that remain. A written file that has left the staging folder is already in
    /// place. Any other file in the output folder that has one of the planned names is an earlier
    /// run's, and is moved out.
    fn left_to_do(&self, folder: &Path) -> Vec<Rename> {
        let aside = folder.join(&self.aside);
        let staged = self.written.iter().filter(|name| aside.join(NEW).join(name).exists());
        // The file that is moved in last shows that the folder is complete, so its old version is
        // moved out first.
        let old =
            staged.clone().rev().chain(&self.outdated).filter(|name| folder.join(name).exists());
        let out = old.map(|name| Rename {
            from: folder.join(name),
            to: aside.join(format!("old-{}", name.replace('/', "-"))),
        });
        out.chain(
            staged.map(|name| Rename { from: aside.join(NEW).join(name), to: folder.join(name) }),
        )
        .collect()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use tempfile::TempDir;

    use super::super::Staging;
    use super::*;

    fn staged(folder: &Path, names: &[&str], text: &str) -> Staging {
        let staging = Staging::new(folder).unwrap();
        names
            .iter()
            .for_each(|name| staging.write(name, |file| file.write_all(text.as_bytes())).unwrap());
        staging
    }

    fn shown(folder: &Path) -> Vec<String> {
        ["a", "b/c", "d"]
            .iter()
            .filter_map(|name| fs::read_to_string(folder.join(name)).ok())
            .collect()
    }

    #[test]
    fn a_kill_after_any_rename_mixes_no_runs_and_is_finished_later() {
        let names = ["a", "b", "d"].map(String::from).to_vec();
        for made in 0..=5 {
            let folder = TempDir::new().unwrap();
            let folder = folder.path();
            staged(folder, &["a", "b/c", "d"], "old").commit(|| Ok(names.clone())).unwrap();
            let mut killed = staged(folder, &["a", "b/c"], "new");
            *killed.is_needed_later.get_mut() = true;
            let moves = Moves::new(&killed.aside, &names);
            FolderLock::take(folder)
                .unwrap()
                .set_note(&serde_json::to_vec(&moves).unwrap())
                .unwrap();
            for rename in &moves.left_to_do(folder)[..made] {
                fs::rename(&rename.from, &rename.to).unwrap();
            }
            drop(killed);
            assert!(shown(folder).windows(2).all(|two| two[0] == two[1]), "after {made}");

            Staging::finish_interrupted(folder).unwrap();
            assert_eq!(shown(folder), ["new", "new"], "after {made}");
            assert_eq!(folder.read_dir().unwrap().count(), 2);
        }
    }

    #[test]
    fn a_failed_rename_takes_back_those_before_it() {
        let folder = TempDir::new().unwrap();
        let names = ["a", "d"].map(String::from).to_vec();
        staged(folder.path(), &["a", "d"], "old").commit(|| Ok(names.clone())).unwrap();
        let failing = staged(folder.path(), &["a", "d"], "new");
        fs::create_dir(failing.aside.join("old-a")).unwrap();
        failing.commit(|| Ok(names.clone())).unwrap_err();
        drop(failing);
        assert_eq!(shown(folder.path()), ["old", "old"]);
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
