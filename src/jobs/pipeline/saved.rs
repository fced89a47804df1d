//! Opens a run again from its folder, to answer questions about it. The records are cleaned again,
//! but the scores and clusters are read as they were saved.

use std::fmt;
use std::mem::take;
use std::path::Path;
use std::sync::Arc;

use polars::prelude::DataFrame;

use super::matching::{Matched, describe};
use super::results::Results;
use super::run_data::RunData;
use super::{Job, OpenedFolder, Outcome, RunKind, Stages, Summary};
use crate::Result;
use crate::assess::findings::Findings;
use crate::io::table::Table;
use crate::prepare::field::Profiles;
use crate::prepare::semantic;
use crate::present::report::Blocking;
use crate::resolve::cluster::Parents;
use crate::resolve::labels::{DecisionStorage, DecisionsFile};
use crate::resolve::merge::Curation;

/// A run that [`Outcome::write`](crate::Outcome::write) saved, to explain, evaluate or review.
/// It needs none of the run's inputs.
///
/// ```
/// # use onefold::{Input, Job, SavedRun};
/// # let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path();
/// Job::dedupe([Input::path(firms)]).run()?.write(folder)?;
///
/// let run = SavedRun::open(folder)?;
/// assert!(!run.explain("1", "2")?.same_cluster);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SavedRun {
    /// Where the decisions that reviewers make about this run are kept.
    pub(crate) storage: Box<dyn DecisionStorage>,
    pub(crate) origin: Box<dyn Origin>,
    pub(crate) table: Table,
    pub(crate) profiles: Profiles,
    pub(crate) data: RunData,
    pub(crate) curation: Curation,
}

/// The folder or store that a saved run was read from.
pub(crate) trait Origin: Send + Sync {
    fn folder(&self) -> Option<&Path>;

    /// Opens the run that has since replaced this one in its folder or store, if there is one.
    fn newer(&self) -> Result<Option<SavedRun>>;
}

impl Origin for OpenedFolder {
    fn folder(&self) -> Option<&Path> {
        Some(&self.path)
    }

    fn newer(&self) -> Result<Option<SavedRun>> {
        self.has_another_run().then(|| SavedRun::open(&self.path)).transpose()
    }
}

impl SavedRun {
    /// Opens the folder that a run was written into.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let origin = OpenedFolder::at(folder.as_ref(), RunKind::Clusters);
        let (table, data) = RunData::read(folder.as_ref())?;
        Self::restore(origin, table, data)
    }

    pub(super) fn restore(folder: OpenedFolder, table: Table, mut data: RunData) -> Result<Self> {
        let vectors = take(&mut data.vectors);
        let profiles = data.profiles(&table, data.frequencies.as_ref(), vectors)?;
        data.entities.name_by_aliases(&data.manifest.config, &profiles);
        let decisions =
            DecisionsFile::in_folder(&folder.path).for_store(data.manifest.is_from_store);
        Ok(Self {
            storage: Box::new(decisions),
            origin: Box::new(folder),
            table,
            profiles,
            data,
            curation: Curation::default(),
        })
    }

    /// Returns the probability below which the run did not keep scored pairs.
    pub(crate) fn floor(&self) -> f64 {
        self.data.manifest.scores.floor
    }

    /// Turns a store's run into the [`Outcome`] of a sync, with a summary, a report and merged
    /// tables. The entities must already have each record's strongest link filled in. `amend` may
    /// add to the summary before the report is rendered.
    pub(crate) fn into_outcome(
        mut self,
        job: &Job,
        changes: DataFrame,
        pool: Arc<rayon::ThreadPool>,
        stages: &mut Stages,
        amend: impl FnOnce(&mut Summary),
    ) -> Result<Outcome> {
        let scores = &self.data.manifest.scores;
        let (pairs, (summary, report)) = stages.run("report", || {
            self.study(|findings| {
                let candidates = findings.candidates()?;
                let pairs = job.keep_pairs.then(|| scores.list_pairs(findings, &candidates));
                let scores = &scores.recounted(findings, &candidates);
                let blocking = Blocking::measure(candidates, findings.edges, findings.rules);
                let mut summary =
                    Summary::new(findings, scores, blocking.reports(), Vec::new(), false)?;
                amend(&mut summary);
                let described =
                    describe(job, findings, scores, &blocking, &self.curation, summary)?;
                Ok((pairs.transpose()?, described))
            })
        })?;
        self.data.entities.find_groups(Parents::of(&self.data.manifest.config, &self.profiles));
        self.data.vectors = semantic::take_vectors(self.profiles, &self.data.manifest.config);
        let matched = Matched { data: self.data, pairs, summary, report, judged: Vec::new() };
        let results = Results::of(self.table, matched, &self.curation, stages)?;
        Ok(Outcome::new(job, Results { changes: Some(changes), ..results }, pool))
    }

    /// Calls `look` with the run's findings, and returns its result.
    pub(crate) fn study<T>(&self, look: impl FnOnce(&Findings) -> Result<T>) -> Result<T> {
        self.data.study(&self.table, &self.profiles, look)
    }
}

impl fmt::Debug for SavedRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SavedRun").field("decisions", &self.storage).finish_non_exhaustive()
    }
}
