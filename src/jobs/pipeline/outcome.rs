//! Takes what a run found, and gives its tables and its files. The files are written all or none,
//! and never over an input.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use polars::prelude::DataFrame;

use super::folder::{CONFIG, FolderUpdate, Given, MODEL, REPORT, SUMMARY};
use super::new_pair::PairScorer;
use super::run::Results;
use super::study::Restored;
use super::{Job, RunKind, Summary};
use crate::Result;
use crate::config::Config;
use crate::io::table::Reject;
use crate::io::table::write::{ResultTable, Staging, replace_tables, write_csv};
use crate::io::warehouse::Server;
use crate::score::model::Model;

const TABLES: [&str; 5] = ["deduplicated", "clusters", "pairs", "changes", "lineage"];

/// The results of a [`Job`](crate::Job).
///
/// ```
/// # use onefold::{Input, Job};
/// # let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path();
/// let outcome = Job::dedupe([Input::path(firms)]).run()?;
/// assert_eq!(outcome.deduplicated().height(), outcome.summary().clusters);
///
/// let a = serde_json::json!({ "name": "Alderney Valves Limited" });
/// let b = serde_json::json!({ "name": "Brook Dental Care" });
/// assert!(outcome.score(&a, &b)?.match_probability < 0.01);
///
/// outcome.write(folder)?;
/// assert!(folder.join("deduplicated.parquet").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Outcome {
    pub(super) results: Results,
    pub(super) pool: Arc<rayon::ThreadPool>,
    pub(super) restored: OnceLock<Restored>,
    pub(super) pair_scorer: OnceLock<PairScorer>,
    given: Given<Model>,
}

impl Outcome {
    pub(super) fn new(job: &Job, results: Results, pool: Arc<rayon::ThreadPool>) -> Self {
        let given = Given { config: job.config.clone(), model: job.model.clone() };
        Self { results, pool, given, restored: OnceLock::new(), pair_scorer: OnceLock::new() }
    }

    /// One row per entity: `cluster_id`, `record_count`, then the input's columns.
    pub fn deduplicated(&self) -> &DataFrame {
        self.results.nested.as_ref().unwrap_or(&self.results.deduplicated)
    }

    /// One row per record, in the input's order, with its `cluster_id`.
    pub fn clusters(&self) -> &DataFrame {
        &self.results.clusters
    }

    /// The scored pairs, if the job was to keep them.
    pub fn pairs(&self) -> Option<&DataFrame> {
        self.results.matched.pairs.as_ref()
    }

    /// Which record gave each merged value, if `output.lineage` was set.
    pub fn lineage(&self) -> Option<&DataFrame> {
        self.results.lineage.as_ref()
    }

    /// The model that scored the pairs.
    pub fn model(&self) -> &Model {
        &self.results.matched.data.manifest.scores.model
    }

    /// The config as it was used.
    pub fn config(&self) -> &Config {
        &self.results.matched.data.manifest.config
    }

    /// Counts, times and warnings.
    pub fn summary(&self) -> &Summary {
        &self.results.matched.summary
    }

    /// The text of `report.html`.
    pub fn report(&self) -> &str {
        &self.results.matched.report
    }

    /// Writes every file into a folder. If any cannot be written, the folder keeps what it had.
    /// It fails rather than replace a file that no run wrote there, or that has been edited since.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.stage(folder.as_ref())?.commit()
    }

    /// Writes the tables to the PostgreSQL server at a URL, replacing an earlier run's in one
    /// transaction. They go in the schema `onefold`, unless the URL ends in `?schema=NAME`.
    pub fn write_tables(&self, url: &str) -> Result<()> {
        self.write_tables_and(url, || Ok(()))
    }

    /// The same, but only if `last` succeeds too.
    pub(crate) fn write_tables_and(
        &self,
        url: &str,
        last: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let tables: Vec<_> = TABLES.into_iter().zip(self.flat_tables()).collect();
        replace_tables(&Server::at(url), &tables, last)
    }

    fn flat_tables(&self) -> [Option<&DataFrame>; TABLES.len()] {
        [
            Some(&self.results.deduplicated),
            Some(self.clusters()),
            self.pairs(),
            self.results.changes.as_ref(),
            self.lineage(),
        ]
    }

    /// Writes every file aside, ready to be moved into the folder.
    pub(crate) fn stage(&self, folder: &Path) -> Result<FolderUpdate> {
        let start = Instant::now();
        let Results { table, matched, .. } = &self.results;
        let given = self.given.files_in(folder, Model::read);
        let update = FolderUpdate::for_run(RunKind::Clusters, folder, table.files.clone(), given)?;
        let staging = &update.staging;
        let (tables, data) =
            self.pool.join(|| self.stage_tables(staging), || matched.data.write(table, staging));
        tables.and(data)?;
        if self.config().input.rejects {
            staging.write("rejects.csv", |file| {
                write_csv(&Reject::frame(&table.notes.rejects)?, file)
            })?;
        }
        staging.write(REPORT, |file| file.write_all(self.report().as_bytes()))?;
        staging.write(MODEL, |file| file.write_all(self.model().to_json().as_bytes()))?;
        staging.write(CONFIG, |file| file.write_all(self.config().to_toml().as_bytes()))?;
        let mut summary = self.summary().clone();
        summary.seconds.insert("write".into(), start.elapsed().as_secs_f64());
        staging.write(SUMMARY, |file| serde_json::to_writer_pretty(file, &summary))?;
        Ok(update)
    }

    fn stage_tables(&self, staging: &Staging) -> Result<()> {
        self.tables()
            .iter()
            .try_for_each(|table| staging.write_table(table, self.config().output.format))
    }

    pub(crate) fn tables(&self) -> Vec<ResultTable<'_>> {
        let table = &self.results.table;
        let result = |(name, flat): (&'static str, Option<&DataFrame>)| {
            let flat = flat?.clone();
            Some(match name {
                "deduplicated" => ResultTable {
                    flat,
                    ..ResultTable::new(name, self.deduplicated().clone(), |column| {
                        table.stored.get(column)
                    })
                },
                _ => ResultTable::new(name, flat, |column| {
                    table
                        .stored_id()
                        .filter(|_| matches!(column, "id" | "canonical_id" | "id_l" | "id_r"))
                }),
            })
        };
        TABLES.into_iter().zip(self.flat_tables()).filter_map(result).collect()
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome").field("summary", self.summary()).finish_non_exhaustive()
    }
}
