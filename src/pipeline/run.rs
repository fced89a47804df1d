//! The stages, one after another.

use std::path::PathBuf;

use indexmap::IndexSet;
use polars::prelude::DataFrame;

use super::kept::{Kept, Manifest};
use super::progress::Stages;
use super::scoring::{Scored, Scoring};
use super::{Job, Summary, frames};
use crate::Result;
use crate::block::{self, Candidates, Population};
use crate::cluster::{self, Entities, Rules};
use crate::compare::{self, Comparers};
use crate::config::Config;
use crate::field::{Profiles, Recipe, recipe_of};
use crate::findings::Findings;
use crate::labels::{self, Label, Resolution};
use crate::model::Known;
use crate::report::{self, Blocking, Overview};
use crate::table::{Directory, Table, nest};

pub(super) struct Results {
    pub table: Table,
    pub deduplicated: DataFrame,
    pub clusters: DataFrame,
    pub nested: Option<DataFrame>,
    pub matched: Matched,
}

/// What matching leaves once its fields and indexes are freed.
pub(super) struct Matched {
    pub kept: Kept,
    pub pairs: Option<DataFrame>,
    pub summary: Summary,
    pub report: String,
}

pub(super) fn run(job: &Job) -> Result<Results> {
    let mut stages = Stages::new(&job.listener);
    let (mut table, config) = stages.run("read", || job.load())?;
    let decisions = read_decisions(job, &mut table)?;
    let mut matched = find_entities(job, &table, config, &decisions, &mut stages)?;
    let Kept { entities, manifest, .. } = &matched.kept;
    let config = &manifest.config;
    let (deduplicated, clusters) = stages.run("merge", || {
        rayon::join(
            || frames::deduplicated(&table, entities, &config.merge),
            || frames::clusters(&table, entities),
        )
    });
    let (deduplicated, clusters) = (deduplicated?, clusters?);
    let nested = config.output.nested.then(|| nest(&deduplicated, &table.paths)).transpose()?;
    matched.summary.seconds = stages.seconds;
    Ok(Results { table, deduplicated, clusters, nested, matched })
}

/// The file becomes one of the table's, so that no output replaces it.
fn read_decisions(job: &Job, table: &mut Table) -> Result<Vec<Label>> {
    let usual =
        job.earlier.as_ref().map(|folder| folder.join(labels::DECISIONS_FILE)).filter(|file| file.exists());
    let Some(file) = job.decisions.as_ref().or(usual.as_ref()) else { return Ok(Vec::new()) };
    let (decisions, warning) = labels::read_decisions(file, &Directory::of(table)?)?;
    let is_another = |usual: &&PathBuf| usual.canonicalize().ok() != file.canonicalize().ok();
    let passed_over = usual.as_ref().filter(is_another);
    let passed_over =
        passed_over.map(|usual| format!("{} is not obeyed, as other decisions were named", usual.display()));
    table.notes.warnings.extend(warning.into_iter().chain(passed_over));
    table.files.push(file.clone());
    Ok(decisions)
}

fn find_entities(
    job: &Job,
    table: &Table,
    config: Config,
    decisions: &[Label],
    stages: &mut Stages,
) -> Result<Matched> {
    let decided: Vec<_> = decisions.iter().map(|decision| decision.rows).collect();
    let profiles = stages.run("clean", || match config.is_imported() {
        true => Profiles::as_they_are(table, recipes(&config)),
        false => Profiles::new(table, recipes(&config), !job.is_link, &decided),
    })?;
    let population = Population::new(table, &profiles, job.is_link);
    let (candidates, (comparers, profile_of)) = stages.run("block", || {
        Candidates::new(&config, &profiles, &population, || {
            (Comparers::new(&config, &profiles), profiles.of_rows())
        })
    });
    let resolution = Resolution::of(decisions, |row| profile_of[row as usize]);
    let mut warnings = resolution.contradictions(table)?;
    let known = match job.model {
        Some(_) => Known::default(),
        None => Known {
            matches: labels::known_matches(table, &profiles, &config.model)?,
            decided: resolution.constraints.iter().collect(),
        },
    };
    let rules = Rules::new(&config.cluster, &profiles, resolution.constraints, job.one_to_one);
    let unseen = config.cluster.types.keys().enumerate().filter(|&(at, _)| !rules.has_type(at));
    warnings.extend(unseen.map(|(_, name)| format!("[cluster]: no record has the type `{name}`")));

    let scoring =
        Scoring { job, table, config: &config, profiles: &profiles, candidates: &candidates, known };
    let Scored { scorer, scores, edges, pairs, is_reused } = scoring.run(comparers, stages)?;
    let (joins, entities, blocking) = stages.run("cluster", || {
        let (joins, blocking) = rayon::join(
            || cluster::joins(&edges, &scorer, &population, &rules),
            || Blocking::survey(candidates, &edges, &rules),
        );
        let entities = Entities::new(&joins, &edges, &profiles, &scorer, &rules, &table.order);
        (joins, entities, blocking)
    });

    let findings = Findings {
        table,
        config: &config,
        model: &scores.model,
        profiles: &profiles,
        profile_of: &profile_of,
        population: &population,
        scorer: &scorer,
        rules: &rules,
        edges: &edges,
        joins: &joins,
        entities: &entities,
    };
    let (summary, report) = stages.run("report", || {
        let summary = Summary::new(&findings, &scores, blocking.reports(), warnings, is_reused);
        let overview = Overview {
            warnings: &summary.warnings,
            queued: summary.review_queue,
            em: scores.em.as_ref(),
            histogram: &scores.histogram,
            blocking: &blocking,
        };
        report::render(&findings, &overview).map(|report| (summary, report))
    })?;
    let manifest = Manifest::new(job, table, config, scores, rules.constraints);
    Ok(Matched { kept: Kept { manifest, profile_of, entities, edges, joins }, pairs, summary, report })
}

/// Every field that the config reads, with the organisation's name first if there is one.
pub(super) fn recipes(config: &Config) -> IndexSet<Recipe> {
    let name = config.organisation_columns().map(|names| recipe_of(&names[0], config));
    let compared = config.comparisons.iter().flat_map(|comparison| compare::recipes(comparison, config));
    let blocked = config.blocking.iter().flat_map(|rule| block::recipes(rule, config));
    name.into_iter().chain(compared).chain(blocked).chain(cluster::type_recipe(&config.cluster)).collect()
}
