//! Writes results into a folder that may hold a user's own files too.
//!
//! A folder keeps a [list](file_list) of what onefold wrote there. Only a file that is on the list,
//! and still as it was written, is ever replaced or removed. Any other file is left alone, and if
//! it stands where a result belongs, nothing is written.

mod file_list;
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
/// It goes into place last, so that a folder which has it is whole.
pub(crate) const SUMMARY: &str = "summary.json";
pub(crate) const REPORT: &str = "report.html";

/// New files for a folder. They wait in `staging` until they are committed, all or none.
pub(crate) struct FolderUpdate {
    pub staging: Staging,
    folder: PathBuf,
    outdates: Outdates,
    inputs: Vec<PathBuf>,
    /// The folder's files that hold the config or the model which the run was given.
    given: Vec<&'static str>,
}

/// Which of the folder's earlier results must go, even if nothing takes their place.
enum Outdates {
    /// Otherwise they would pass for those of the new run.
    All,
    Only(&'static [&'static str]),
}

/// What a commit will do.
struct Plan {
    /// The files to move into place or to remove.
    names: Vec<String>,
    /// Those of them that are written.
    written: Vec<String>,
    /// The entries of the list that stay as they are.
    kept: FileList,
}

/// The config and the model that a job was given, if any.
pub(crate) struct Given<M> {
    pub config: Option<Config>,
    pub model: Option<M>,
}

impl<M: PartialEq> Given<M> {
    /// The files of a folder that hold them.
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
    /// Finds most reasons to refuse a folder, and needs no results for that. So a command can ask
    /// before it does any work.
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
    /// For a run, which takes the place of all earlier results.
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

    /// For files that are added beside a run's, such as its evaluation. The results that are
    /// named as `outdated` are removed.
    pub fn adding(folder: &Path, outdated: &'static [&'static str]) -> Result<Self> {
        Ok(Self {
            staging: Staging::new(folder)?,
            folder: folder.to_owned(),
            outdates: Outdates::Only(outdated),
            inputs: Vec::new(),
            given: Vec::new(),
        })
    }

    /// Fails if a commit would be refused. A sync asks before it changes its store.
    pub fn check(&self) -> Result<()> {
        Staging::look_at(&self.folder, || self.plan().map(drop))
    }

    pub fn commit(self) -> Result<()> {
        if bucket::is_address(&self.folder) {
            return self.commit_to_bucket();
        }
        // Planning happens under the folder's lock, as another command may be about to change it.
        self.staging.commit(|| {
            let plan = self.plan()?;
            self.list_after(&plan)?.write(&self.staging)?;
            self.limit_readers(&plan)?;
            Ok(plan.names)
        })
    }

    /// Objects are replaced one by one. Until all are, the list names the old and the new without
    /// their fingerprints, so that a run which is cut short does not bar the next.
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

    fn plan(&self) -> Result<Plan> {
        let earlier = FileList::read(&self.folder)?;
        let staged =
            BTreeSet::from_iter(self.staging.names()?.into_iter().filter(|name| is_result(name)));
        let outdated = earlier.files.keys().filter(|name| match self.outdates {
            Outdates::All => true,
            Outdates::Only(names) => names.contains(&name.as_str()),
        });
        // A run brings a whole `.onefold`. Anything else replaces only the list in one that exists.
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
                // To edit a run's config and run it again is the usual way to tune it.
                Standing::Changed | Standing::Unchecked if is_given => continue,
                Standing::Unlisted if is_staged => return Err(not_ours(&path)),
                Standing::Changed if is_staged => return Err(changed(&path)),
                // Someone has worked on it, so it is theirs now.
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

    /// A file that replaces another has that one's mode. A new one is no more open than the inputs
    /// or the results that are there, and neither is `.onefold`, which copies every record.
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

/// Whether it is one of the files that users see, rather than of onefold's hidden folder.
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
