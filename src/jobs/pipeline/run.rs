//! Takes a job, and gives its tables: it reads, matches and merges.

use std::path::PathBuf;

use polars::prelude::DataFrame;

use super::matching::{Matched, Matching};
use super::progress::Stages;
use super::run_data::RunData;
use super::{Job, frames};
use crate::Result;
use crate::config::Config;
use crate::io::table::{Directory, Input, Table, nest};
use crate::prepare::semantic;
use crate::resolve::labels::{self, Label};
use crate::resolve::merge::{Curation, Merge, Totals};

pub(super) struct Results {
    pub table: Table,
    pub deduplicated: DataFrame,
    pub clusters: DataFrame,
    pub nested: Option<DataFrame>,
    /// What a sync did with each record.
    pub changes: Option<DataFrame>,
    pub lineage: Option<DataFrame>,
    pub matched: Matched,
}

pub(super) fn run(job: &Job) -> Result<Results> {
    semantic::check(&job.config_or(Default::default())?)?;
    let mut stages = Stages::new(&job.listener);
    let (table, config) = stages.run("read", || job.load())?;
    let totals = stages.run("read", || Totals::found_in(&table, &config))?;
    run_loaded(job, table, config, totals, stages)
}

/// Goes on from a table that has been read, and its complete config.
pub(super) fn run_loaded(
    job: &Job,
    mut table: Table,
    config: Config,
    totals: Totals,
    mut stages: Stages,
) -> Result<Results> {
    let config = if job.model.is_none() { semantic::pinned(config)? } else { config };
    Merge::check_sources(&table, &config.merge)?;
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
    Results::of(table, matched, &Curation::of_totals(totals), &mut stages)
}

impl Results {
    pub fn of(
        table: Table,
        mut matched: Matched,
        curation: &Curation,
        stages: &mut Stages,
    ) -> Result<Self> {
        let RunData { entities, manifest, .. } = &matched.data;
        let config = &manifest.config;
        let merge = Merge { table: &table, entities, options: &config.merge, curation };
        let (deduplicated, clusters) = stages.run("merge", || {
            rayon::join(|| frames::deduplicated(merge), || frames::clusters(&table, entities))
        });
        let deduplicated = deduplicated?;
        let clusters = clusters?;
        let lineage =
            config.output.lineage.then(|| stages.run("merge", || merge.lineage())).transpose()?;
        let nested = config.output.nested.then(|| nest(&deduplicated, &table)).transpose()?;
        // A store has said this already, as it made its golden records.
        if !manifest.is_from_store {
            matched.summary.warnings.extend(merge.gaps_in_totals(&deduplicated)?);
        }
        matched.summary.seconds = stages.seconds.clone();
        Ok(Self { table, deduplicated, clusters, nested, changes: None, lineage, matched })
    }
}

/// The file becomes one of the table's, so that no output replaces it.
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
    let unsure = labels::unanchored(&input, table);
    table.notes.warnings.extend([warning, passed_over, unsure].into_iter().flatten());
    table.files.extend(input.file().map(Into::into));
    Ok(decisions.into_iter().map(|decision| decision.label).collect())
}
