//! Takes a job, and gives its tables: it reads, matches and merges.

use std::path::PathBuf;

use polars::prelude::DataFrame;

use super::matching::{Matched, Matching};
use super::progress::Stages;
use super::run_data::RunData;
use super::{Job, frames};
use crate::labels::{self, Label};
use crate::table::{Directory, Input, Table, nest};
use crate::{Result, semantic};

pub(super) struct Results {
    pub table: Table,
    pub deduplicated: DataFrame,
    pub clusters: DataFrame,
    pub nested: Option<DataFrame>,
    /// What a sync did with each record.
    pub changes: Option<DataFrame>,
    pub matched: Matched,
}

pub(super) fn run(job: &Job) -> Result<Results> {
    semantic::check(&job.config_or(Default::default())?)?;
    let mut stages = Stages::new(&job.listener);
    let (mut table, config) = stages.run("read", || job.load())?;
    let config = if job.model.is_none() { semantic::pinned(config)? } else { config };
    let decisions = read_decisions(job, &mut table)?;
    let matching = Matching {
        job,
        table: &table,
        config,
        decisions: &decisions,
        frequencies: None,
        vectors: Default::default(),
    };
    let (matched, ()) = matching.run(&mut stages, |_| ())?;
    if job.is_strict {
        matched.summary.checks.refuse_if_poor()?;
    }
    Results::of(table, matched, &mut stages)
}

impl Results {
    pub fn of(table: Table, mut matched: Matched, stages: &mut Stages) -> Result<Self> {
        let RunData { entities, manifest, .. } = &matched.data;
        let config = &manifest.config;
        let (deduplicated, clusters) = stages.run("merge", || {
            rayon::join(
                || frames::deduplicated(&table, entities, &config.merge),
                || frames::clusters(&table, entities),
            )
        });
        let deduplicated = deduplicated?;
        let clusters = clusters?;
        let nested = config.output.nested.then(|| nest(&deduplicated, &table.paths)).transpose()?;
        matched.summary.seconds = stages.seconds.clone();
        Ok(Self { table, deduplicated, clusters, nested, changes: None, matched })
    }
}

/// The file becomes one of the table's, so that no output replaces it.
fn read_decisions(job: &Job, table: &mut Table) -> Result<Vec<Label>> {
    let usual = job
        .earlier
        .as_ref()
        .map(|folder| folder.join(labels::DECISIONS_FILE))
        .filter(|file| file.exists());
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
    let unsure = labels::unanchored(&input, table);
    table.notes.warnings.extend([warning, passed_over, unsure].into_iter().flatten());
    table.files.extend(input.file().map(Into::into));
    Ok(decisions.into_iter().map(|decision| decision.label).collect())
}
