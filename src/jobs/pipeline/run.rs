//! Carries out a job from start to end: reads the inputs, matches the records, and merges each
//! entity's records into a row.

use std::path::PathBuf;

use super::matching::Matching;
use super::progress::Stages;
use super::results::Results;
use super::{Job, Outcome};
use crate::config::Config;
use crate::io::table::{Directory, Input, Table};
use crate::prepare::semantic;
use crate::resolve::labels::{self, Label};
use crate::resolve::merge::{Curation, Merge, weight};
use crate::{Error, Judge, Result};

impl Job {
    /// Runs every stage. Nothing is written until [`Outcome::write`].
    pub fn run(&self) -> Result<Outcome> {
        if self.one_to_one && !self.is_link {
            return Err(Error::call("one-to-one matching needs two sources").mend("use a link"));
        }
        self.judge.iter().try_for_each(Judge::check)?;
        let pool = self.pool()?;
        let results = pool.install(|| run(self))?;
        Ok(Outcome::new(self, results, pool))
    }

    /// Runs the job on a table that is already loaded, with a complete config, in place of the
    /// job's inputs and config.
    pub(crate) fn run_on(
        &self,
        table: Table,
        config: Config,
        curation: Curation,
    ) -> Result<Outcome> {
        let pool = self.pool()?;
        let stages = Stages::new(&self.listener);
        let results = pool.install(|| run_loaded(self, table, config, curation, stages))?;
        Ok(Outcome::new(self, results, pool))
    }
}

fn run(job: &Job) -> Result<Results> {
    semantic::check(&job.config_or(Default::default())?)?;
    let mut stages = Stages::new(&job.listener);
    let (table, config) = stages.run("read", || job.load())?;
    let curation = stages.run("read", || Curation::found_in(&table, &config))?;
    run_loaded(job, table, config, curation, stages)
}

/// Runs the stages that follow reading, on a loaded table with its complete config.
fn run_loaded(
    job: &Job,
    mut table: Table,
    config: Config,
    curation: Curation,
    mut stages: Stages,
) -> Result<Results> {
    let config = if job.model.is_none() { semantic::pinned(config)? } else { config };
    Merge::check_sources(&table, &config.merge)?;
    let warnings = stages.run("read", || weight::check_coverage(&table, &config, &curation))?;
    table.notes.warnings.extend(warnings);
    table.worth = stages.run("read", || weight::worth(&table, &config, &curation))?;
    let decisions = read_decisions(job, &mut table)?;
    let matching = Matching {
        job,
        table: &table,
        config,
        curation: &curation,
        decisions: &decisions,
        judged: Vec::new(),
        hearing: None,
        frequencies: None,
        vectors: Default::default(),
    };
    let (matched, ()) = matching.with_judge(&mut stages)?.run(&mut stages, |_| ())?;
    if job.is_strict {
        matched.summary.checks.refuse_if_poor()?;
    }
    Results::of(table, matched, &curation, &mut stages)
}

/// Reads the decisions that the job must obey. Their file is added to the table's input files, so
/// that no output can replace it.
fn read_decisions(job: &Job, table: &mut Table) -> Result<Vec<Label>> {
    let usual = labels::decisions_in(job.earlier.as_ref())?;
    let Some(input) = job.decisions.clone().or(usual.as_ref().map(Input::path)) else {
        return Ok(Vec::new());
    };
    let (decisions, warning) = labels::read_decisions(&input, &Directory::of(table)?)?;
    let is_another = |usual: &&PathBuf| {
        usual.canonicalize().ok() != input.file().and_then(|file| file.canonicalize().ok())
    };
    let passed_over = usual.as_ref().filter(is_another);
    let passed_over = passed_over
        .map(|usual| format!("{} is not obeyed, as other decisions were named", usual.display()));
    let unsure = labels::row_number_warning(&input, table);
    table.notes.warnings.extend([warning, passed_over, unsure].into_iter().flatten());
    table.files.extend(input.file().map(Into::into));
    Ok(decisions.into_iter().map(|decision| decision.label).collect())
}
