//! Output files are written aside and moved into place only once all are whole.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::{Error, Result};

pub(crate) struct Staging {
    folder: PathBuf,
    aside: TempDir,
}

impl Staging {
    pub fn new(folder: &Path) -> Result<Self> {
        let aside = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().prefix(".staging-").tempdir_in(folder))
            .map_err(|error| failure(error, folder))?;
        Ok(Self { folder: folder.to_owned(), aside })
    }

    pub fn write<E: Display>(
        &self,
        name: &str,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<(), E>,
    ) -> Result<()> {
        let path = self.folder.join(name);
        let staged = self.aside.path().join(name);
        let file = staged.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(&staged));
        let file = file.map_err(|error| failure(error, &path))?;
        let mut writer = BufWriter::new(file);
        fill(&mut writer).map_err(|error| failure(error, &path))?;
        let file = writer.into_inner().map_err(|error| failure(error, &path))?;
        file.sync_all().map_err(|error| failure(error, &path))
    }

    /// Writes one file whole, or not at all.
    pub fn write_alone<E: Display>(
        path: &Path,
        fill: impl FnOnce(&mut BufWriter<File>) -> Result<(), E>,
    ) -> Result<()> {
        let name = path.file_name().and_then(|name| name.to_str());
        let name = name.ok_or_else(|| failure("this is not the name of a file", path))?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let staging = Self::new(folder.unwrap_or(Path::new(".")))?;
        staging.write(name, fill)?;
        staging.commit(&[name.into()])
    }

    fn targets(&self, names: &[String]) -> impl Iterator<Item = (PathBuf, PathBuf)> {
        names.iter().map(|name| (self.aside.path().join(name), self.folder.join(name)))
    }

    /// Fails if a folder stands where one of these files belongs.
    pub fn check(&self, names: &[String]) -> Result<()> {
        match self.targets(names).find(|(staged, target)| target.is_dir() && !staged.is_dir()) {
            Some((_, folder)) => Err(failure(io::Error::from(io::ErrorKind::IsADirectory), &folder)),
            None => Ok(()),
        }
    }

    /// Moves what was written into place. Of the `owned` names, any not written this time is
    /// removed, so that an earlier run's file cannot pass for this run's.
    pub fn commit(self, owned: &[String]) -> Result<()> {
        self.check(owned)?;
        for (staged, target) in self.targets(owned) {
            let moved = match (staged.exists(), target.exists()) {
                // A folder cannot be moved over another, so the old one goes out with the rest.
                (true, true) if staged.is_dir() => fs::rename(&target, staged.with_extension("old"))
                    .and_then(|()| fs::rename(&staged, &target)),
                (true, _) => fs::rename(&staged, &target),
                (false, true) => fs::remove_file(&target),
                (false, false) => Ok(()),
            };
            moved.map_err(|error| failure(error, &target))?;
        }
        Ok(())
    }
}

fn failure(error: impl Display, path: &Path) -> Error {
    let error = Error::output(format!("cannot write here: {error}")).in_file(path);
    error.mend("free some space, or choose a folder that you can write to")
}
