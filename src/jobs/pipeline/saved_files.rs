//! Helpers for reading the files in a run's hidden `.onefold` folder, which dedupes and matches
//! share. A file that does not fit the others is refused as damaged.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use polars::prelude::*;
use serde::de::DeserializeOwned;

use crate::base::ids::Id;
use crate::io::bucket;
use crate::io::table::write::Staging;
use crate::io::table::{Plain, read_plain};
use crate::{Error, Result};

pub(super) const SAVED_FOLDER: &str = ".onefold";

/// The kind of job that wrote an output folder.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum RunKind {
    /// A dedupe, a link or a sync.
    Clusters,
    Match,
}

impl RunKind {
    /// Returns the kind of run that a folder holds, or `None` if it holds no run.
    pub fn of(folder: &Path) -> Result<Option<Self>> {
        Staging::finish_interrupted(folder)?;
        Ok([Self::Clusters, Self::Match]
            .into_iter()
            .find(|kind| folder.join(kind.manifest()).exists()))
    }

    pub const fn manifest(self) -> &'static str {
        match self {
            Self::Clusters => ".onefold/run.json",
            Self::Match => ".onefold/matches.json",
        }
    }

    fn commands(self) -> &'static str {
        match self {
            Self::Clusters => "`dedupe`, `link` or `sync`",
            Self::Match => "`match`",
        }
    }

    /// Fails if `folder` holds a run of the other kind. The two kinds cannot share a folder,
    /// because some of their files have the same names and their decisions mean different things.
    pub(super) fn refuse_other_kind(self, folder: &Path) -> Result<()> {
        let other = if self == Self::Match { Self::Clusters } else { Self::Match };
        if !bucket::exists(&folder.join(other.manifest()))? {
            return Ok(());
        }
        let error = Error::call(format!("this folder holds what {} wrote", other.commands()));
        Err(error.in_file(folder).mend("choose another output folder"))
    }
}

/// A run's folder, with the time at which its run had been written when it was opened. A different
/// time later shows that another run has replaced it.
#[derive(Debug)]
pub(crate) struct OpenedFolder {
    pub path: PathBuf,
    kind: RunKind,
    written: Option<SystemTime>,
}

impl OpenedFolder {
    pub fn at(path: &Path, kind: RunKind) -> Self {
        let written = path.join(kind.manifest()).metadata().and_then(|file| file.modified()).ok();
        Self { path: path.to_owned(), kind, written }
    }

    pub fn has_another_run(&self) -> bool {
        Self::at(&self.path, self.kind).written.is_some_and(|now| Some(now) != self.written)
    }
}

pub(crate) fn read_manifest<T: DeserializeOwned>(
    folder: &Path,
    kind: RunKind,
    known_version: u64,
) -> Result<T> {
    if bucket::is_address(folder) {
        let error = Error::call("a run in a bucket cannot be opened there").in_file(folder);
        return Err(error.mend("copy it, with its hidden `.onefold`, into a local folder"));
    }
    Staging::finish_interrupted(folder)?;
    let path = folder.join(kind.manifest());
    let text = std::fs::read(&path).map_err(|error| {
        let error = Error::call(format!("no run is saved here: {error}")).in_file(folder);
        error.mend(format!(
            "give the folder that {} wrote, with its hidden `.onefold`",
            kind.commands()
        ))
    })?;
    let damaged = |error| damaged(Error::input(error), folder, kind.manifest());
    let whole: serde_json::Value = serde_json::from_slice(&text).map_err(damaged)?;
    if let Some(version) =
        whole["format_version"].as_u64().filter(|&version| version != known_version)
    {
        let error = Error::input(format!("format_version {version} is unknown to this release"));
        return Err(error.in_file(&path).mend("upgrade onefold"));
    }
    T::deserialize(whole).map_err(damaged)
}

pub(crate) fn read_file<T>(
    folder: &Path,
    name: &str,
    take: impl FnOnce(&Plain) -> Result<T>,
) -> Result<T> {
    read_plain(&folder.join(name))
        .and_then(|file| take(&file))
        .map_err(|error| damaged(error, folder, name))
}

pub(crate) fn damaged(error: Error, folder: &Path, name: &str) -> Error {
    Error::input(format!("damaged: {}", error.problem()))
        .in_file(&folder.join(name))
        .mend("run the job again")
}

/// Fails unless `holds`, a condition that the files of an undamaged run always meet.
pub(crate) fn require(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input("it does not fit the run's other files")) }
}

pub(crate) fn column_of(name: &str, ids: impl Iterator<Item = impl Id>) -> Column {
    UInt32Chunked::from_vec(name.into(), ids.map(|id| id.into_index() as u32).collect())
        .into_column()
}

/// Reads a column of ids, and fails unless every id is below `bound`.
pub(crate) fn numbers<I: Id>(file: &Plain, column: &str, bound: usize) -> Result<Vec<I>> {
    let stored = file.column(column)?.u32()?.data_views().flatten();
    let numbers: Vec<I> = stored.map(|&number| I::from_index(number as usize)).collect();
    require(numbers.iter().all(|number| number.into_index() < bound)).map(|()| numbers)
}
