//! The stages, one after another.

use std::path::PathBuf;

use foldhash::HashMap;
use indexmap::IndexSet;
use polars::prelude::DataFrame;

use super::progress::Stages;
use super::{Job, Summary, frames, labels};
use crate::Result;
use crate::block::{self, Candidates, Population};
use crate::cluster::{self, Entities};
use crate::compare::{self, Comparers};
use crate::config::Config;
use crate::field::{Profiles, Recipe, recipe_of};
use crate::model::{self, Convergence, Model, Sample, Scorer};
use crate::table::{Reject, Stored, Table, nest};

pub(super) struct Results {
    pub deduplicated: DataFrame,
    pub clusters: DataFrame,
    pub pairs: Option<DataFrame>,
    /// Present when asked for, even if there are none.
    pub rejects: Option<Vec<Reject>>,
    pub nested: Option<DataFrame>,
    pub stored: HashMap<String, Stored>,
    /// The column that gave every id, if one did.
    pub id_column: Option<String>,
    pub model: Model,
    pub config: Config,
    pub summary: Summary,
    /// The files that were read, which no output may replace.
    pub inputs: Vec<PathBuf>,
}

/// What matching leaves once its fields and indexes are freed.
struct Matched {
    entities: Entities,
    pairs: Option<DataFrame>,
    model: Model,
    em: Option<Convergence>,
    blocking: Vec<block::RuleReport>,
    profiles: usize,
    pairs_compared: u64,
}

pub(super) fn run(job: &Job) -> Result<Results> {
    let mut stages = Stages::new(&job.listener);
    let (table, config) = stages.run("read", || job.load())?;
    let matched = find_entities(job, &table, &config, &mut stages)?;
    let entities = &matched.entities;
    let (deduplicated, clusters) = stages.run("merge", || {
        rayon::join(
            || frames::deduplicated(&table, entities, &config.merge),
            || frames::clusters(&table, entities),
        )
    });
    let summary = Summary {
        records: table.len(),
        clusters: entities.rows.len(),
        pairs_compared: matched.pairs_compared,
        profiles: matched.profiles,
        largest_cluster: entities.rows.iter().map(<[u32]>::len).max().unwrap_or(0),
        sources: table.sources.iter().map(|source| (source.name.clone(), source.rows.len())).collect(),
        renamed_columns: table.renamed,
        blocking: matched.blocking,
        em: matched.em,
        seconds: stages.seconds,
        rejected_lines: table.notes.rejects.len(),
        warnings: table.notes.warnings,
    };
    let deduplicated = deduplicated?;
    Ok(Results {
        nested: config.output.nested.then(|| nest(&deduplicated, &table.paths)).transpose()?,
        rejects: config.input.rejects.then_some(table.notes.rejects),
        stored: table.stored,
        id_column: table
            .id_columns
            .first()
            .filter(|&first| table.id_columns.iter().all(|id| id == first))
            .cloned(),
        deduplicated,
        clusters: clusters?,
        pairs: matched.pairs,
        model: matched.model,
        config,
        summary: summary.with_warnings(),
        inputs: table.files,
    })
}

fn find_entities(job: &Job, table: &Table, config: &Config, stages: &mut Stages) -> Result<Matched> {
    let profiles = stages.run("clean", || Profiles::new(table, recipes(config), !job.is_link))?;
    let population = if job.is_link {
        Population::Across(profiles.records.iter().map(|rows| table.source_of(rows[0]) == 1).collect())
    } else {
        Population::Within(profiles.len())
    };
    let (candidates, mut comparers) = stages.run("block", || {
        Candidates::new(config, &profiles, &population, || Comparers::new(config, &profiles))
    });

    let mut compared = Sample::default();
    let (model, em) = match &job.model {
        Some(model) => model.prepare(&mut comparers).map(|()| (model.clone(), None))?,
        None => stages.run("train", || {
            let known = labels::known_matches(table, &profiles, &config.model)?;
            compared = Sample::draw(&candidates, &comparers);
            model::train(config, &candidates, &compared, &profiles, &comparers, &known)
                .map(|(model, em)| (model, Some(em)))
        })?,
    };
    let scorer = Scorer::new(&model, &comparers);
    let threshold = config.cluster.threshold;
    let floors = [
        job.keep_pairs.then_some(config.output.pairs_floor),
        job.one_to_one.then_some(cluster::LOWEST_WEIGHT),
    ];
    let floor = floors.into_iter().flatten().fold(model::weight(threshold), f64::min);
    let (mut edges, pairs_compared) = stages
        .run_counting("score", profiles.len(), |advance| scorer.edges(&candidates, compared, floor, advance));
    let blocking = candidates.into_reports();
    let list_pairs = || frames::pairs(table, &profiles, &scorer, &edges, config);
    let pairs = job.keep_pairs.then(|| stages.run("score", list_pairs)).transpose()?;

    let entities = stages.run("cluster", || {
        let labels = if job.one_to_one {
            cluster::assign(&mut edges, &population, threshold)
        } else {
            cluster::link(&edges, &scorer, &population, &config.cluster)
        };
        Entities::new(&labels, &edges, &profiles, &scorer, threshold, &table.order)
    });
    Ok(Matched { entities, pairs, model, em, blocking, profiles: profiles.len(), pairs_compared })
}

/// Every field that the config reads, with the organisation's name first if there is one.
pub(super) fn recipes(config: &Config) -> IndexSet<Recipe> {
    let name = config.organisation_columns().map(|names| recipe_of(&names[0], config));
    let compared = config.comparisons.iter().flat_map(|comparison| compare::recipes(comparison, config));
    let blocked = config.blocking.iter().flat_map(|rule| block::recipes(rule, config));
    name.into_iter().chain(compared).chain(blocked).collect()
}
