//! Writes results into a folder that may hold a user's own files too.
//!
//! A folder keeps a [list](file_list) of what onefold wrote there. Only a file that is on the list,
//! and still as it was written, is ever replaced or removed. Any other file is left alone, and if
//! it stands where a result belongs, nothing is written.

mod file_list;
mod reading;
mod unlisted;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use file_list::{FileList, Fingerprint, LIST, Standing};

use super::RunKind;
use super::saved_files::SAVED_FOLDER;
use crate::io::bucket;
use crate::io::table::write::{Audience, Staging};
use crate::{Config, Error, Result};

pub(crate) const CONFIG: &str = "config.toml";
pub(crate) const MODEL: &str = "model.json";
/// The summary is moved into place after every other file, so a folder that has it is complete.
pub(crate) const SUMMARY: &str = "summary.json";
pub(crate) const REPORT: &str = "report.html";

/// A set of new files for a folder. They wait in `staging` until [`FolderUpdate::commit`] moves
/// either all of them into place or none.
pub(crate) struct FolderUpdate {
    pub staging: Staging,
    folder: PathBuf,
    outdates: Outdates,
    inputs: Vec<PathBuf>,
    /// The names of the folder's files that hold the config or the model which the run was given.
    given: Vec<&'static str>,
}

/// Which of the folder's earlier results an update removes, even if no new file replaces them.
enum Outdates {
    /// Every earlier result is removed, so that none can be mistaken for the new run's.
    All,
    Only(&'static [&'static str]),
}

/// The changes that committing an update will make to the folder.
struct Plan {
    /// The files to move into place or to remove.
    names: Vec<String>,
    /// The files among `names` that have new contents, as opposed to being removed.
    written: Vec<String>,
    /// The entries of the folder's file list that the update leaves as they are.
    kept: FileList,
}

/// The config and the model that a job was given, if any.
pub(crate) struct Given<M> {
    pub config: Option<Config>,
    pub model: Option<M>,
}

impl<M: PartialEq> Given<M> {
    /// Returns which of `config.toml` and `model.json` in `folder` hold the very config or model
    /// that the job was given.
    pub fn files_in(
        &self,
        folder: &Path,
        read_model: fn(PathBuf) -> Result<M>,
    ) -> Vec<&'static str> {
        let has_config =
            self.config.is_some() && self.config == Config::read(folder.join(CONFIG)).ok();
        let has_model = self.model.is_some() && self.model == read_model(folder.join(MODEL)).ok();
        [has_config.then_some(CONFIG), has_model.then_some(MODEL)].into_iter().flatten().collect()
    }
}

impl RunKind {
    /// Fails if a run of this kind plainly could not be written into `folder`. The check needs no
    /// results, so a command can make it before doing any work. Committing checks more.
    pub fn check_folder(self, folder: &Path) -> Result<()> {
        Staging::look_at(folder, || {
            self.refuse_other_kind(folder)?;
            let list = FileList::read(folder)?;
            for name in [CONFIG, MODEL, REPORT, SUMMARY].into_iter().filter(|name| !list.has(name))
            {
                if list.standing(folder, name)? == Standing::Unlisted {
                    return Err(not_ours(&folder.join(name)));
                }
            }
            Ok(())
        })
    }
}

impl FolderUpdate {
    /// Starts an update for a whole run, which replaces all the earlier results in the folder. The
    /// run's `inputs` are never replaced.
    pub fn for_run(
        kind: RunKind,
        folder: &Path,
        inputs: Vec<PathBuf>,
        given: Vec<&'static str>,
    ) -> Result<Self> {
        kind.refuse_other_kind(folder)?;
        let staging = Staging::new(folder)?;
        Ok(Self { staging, folder: folder.to_owned(), outdates: Outdates::All, inputs, given })
    }

    /// Starts an update that adds files beside a run's, such as its evaluation. The earlier results
    /// that are named in `outdated` are removed.
    pub fn adding(folder: &Path, outdated: &'static [&'static str]) -> Result<Self> {
        Ok(Self {
            staging: Staging::new(folder)?,
            folder: folder.to_owned(),
            outdates: Outdates::Only(outdated),
            inputs: Vec::new(),
            given: Vec::new(),
        })
    }

    /// Fails if committing would be refused. A sync calls this before it changes its store.
    pub fn check(&self) -> Result<()> {
        Staging::look_at(&self.folder, || self.plan().map(drop))
    }

    pub fn commit(self) -> Result<()> {
        if bucket::is_address(&self.folder) {
            return self.commit_to_bucket();
        }
        // The plan is made while the folder is locked, because another command may be about to
        // change the folder.
        self.staging.commit(|| {
            let plan = self.plan()?;
            self.list_after(&plan)?.write(&self.staging)?;
            self.limit_readers(&plan)?;
            Ok(plan.names)
        })
    }

    /// Commits to a bucket, where files can only be replaced one by one. Until all are in place,
    /// the file list names both the old and the new files without fingerprints. So if the run is
    /// cut short, the next run does not mistake them for a user's files and refuse the folder.
    fn commit_to_bucket(&self) -> Result<()> {
        let plan = self.plan()?;
        let send = |list: &FileList| {
            list.write(&self.staging)?;
            bucket::upload(&self.staging.staged(LIST), &self.folder.join(LIST))
        };
        let mut meanwhile = plan.kept.clone();
        meanwhile.files.extend(
            plan.names.iter().filter(|name| is_result(name)).map(|name| (name.clone(), None)),
        );
        send(&meanwhile)?;
        self.staging.commit(|| Ok(plan.names.clone()))?;
        send(&self.list_after(&plan)?)
    }

    /// Decides which files to write and remove. Fails if that would replace an input, a user's file
    /// or a result that someone has edited.
    fn plan(&self) -> Result<Plan> {
        let earlier = FileList::read(&self.folder)?;
        let staged =
            BTreeSet::from_iter(self.staging.names()?.into_iter().filter(|name| is_result(name)));
        let outdated = earlier.files.keys().filter(|name| match self.outdates {
            Outdates::All => true,
            Outdates::Only(names) => names.contains(&name.as_str()),
        });
        // A run replaces the whole `.onefold` folder. An update that only adds files replaces just
        // the file list in it, unless there is no such folder yet.
        let saved = match self.outdates {
            Outdates::Only(_) if bucket::is_address(&self.folder) => LIST,
            Outdates::Only(_) if self.folder.join(SAVED_FOLDER).exists() => LIST,
            _ => SAVED_FOLDER,
        };
        self.refuse_to_replace_inputs(staged.iter().map(String::as_str).chain([saved]))?;

        let mut plan =
            Plan { names: vec![saved.into()], written: Vec::new(), kept: earlier.clone() };
        for name in BTreeSet::from_iter(staged.iter().chain(outdated)) {
            let is_given = self.given.contains(&name.as_str());
            let is_staged = staged.contains(name);
            let path = self.folder.join(name);
            match earlier.standing(&self.folder, name)? {
                // The user edited this config or model and gave it to this run, which is the usual
                // way to tune a run. So the file is left as it is.
                Standing::Changed | Standing::Unchecked if is_given => continue,
                Standing::Unlisted if is_staged => return Err(not_ours(&path)),
                Standing::Changed if is_staged => return Err(changed(&path)),
                // Someone has edited or replaced this outdated result, so it is theirs and is not
                // removed.
                Standing::Unlisted | Standing::Changed => {}
                Standing::Absent | Standing::Unchanged | Standing::Unchecked => {
                    plan.names.push(name.clone());
                    plan.written.extend(is_staged.then(|| name.clone()));
                }
            }
            plan.kept.files.remove(name);
        }
        self.refuse_to_replace_inputs(plan.names.iter().map(String::as_str))?;
        plan.names.sort_by_key(|name| name == SUMMARY);
        Ok(plan)
    }

    fn list_after(&self, plan: &Plan) -> Result<FileList> {
        let mut list = plan.kept.clone();
        for name in &plan.written {
            list.files.insert(name.clone(), Some(Fingerprint::of(&self.staging.staged(name))?));
        }
        Ok(list)
    }

    /// Sets who may read the new files. A file that replaces another keeps that file's permissions.
    /// Any other file is readable by no more people than the inputs and the existing results are.
    /// The same limit applies to `.onefold`, which holds a copy of every record.
    fn limit_readers(&self, plan: &Plan) -> Result<()> {
        let results =
            plan.names.iter().chain(plan.kept.files.keys()).filter(|name| is_result(name));
        let audience = Audience::of(&self.inputs)
            .and(Audience::of(results.map(|name| self.folder.join(name))));
        for name in &plan.written {
            self.staging.keep_rights(name)?;
            if !self.folder.join(name).exists() {
                self.staging.limit_readers(name, audience)?;
            }
        }
        self.staging.keep_rights(SAVED_FOLDER)?;
        self.staging.limit_readers(SAVED_FOLDER, audience)
    }

    fn refuse_to_replace_inputs<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let resolved = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let outputs = Vec::from_iter(names.map(|name| resolved(&self.folder.join(name))));
        let is_output = |input: &&PathBuf| {
            let input = resolved(input);
            outputs.iter().any(|output| input.starts_with(output))
        };
        match self.inputs.iter().find(is_output) {
            Some(input) => Err(Error::call("the output would replace this input")
                .in_file(input)
                .mend("choose another output folder")),
            None => Ok(()),
        }
    }
}

/// Whether a name is that of a file which users see, and not one in the hidden `.onefold` folder.
fn is_result(name: &str) -> bool {
    !name.starts_with(SAVED_FOLDER)
}

fn not_ours(path: &Path) -> Error {
    if path.is_dir() {
        let error = Error::output("cannot write here: this is a directory").in_file(path);
        return error.mend("choose another output folder, or move the directory away");
    }
    Error::call("the output would replace this file, which no run has recorded as its own")
        .in_file(path)
        .mend("choose another output folder, or move the file away")
}

fn changed(path: &Path) -> Error {
    Error::call("the output would replace this file, which has changed since onefold wrote it")
        .in_file(path)
        .mend("move the file away to keep the changes, delete it, or choose another output folder")
}
