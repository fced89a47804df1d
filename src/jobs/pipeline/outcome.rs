//! A finished run in memory, from which a caller reads the tables, asks further questions or writes
//! the files. The files are written all or none, and never over an input.

use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use polars::prelude::DataFrame;
use serde::Serialize;

use super::folder::{CONFIG, FolderUpdate, Given, MODEL, REPORT, SUMMARY};
use super::members::GOLDEN_NAME;
use super::new_pair::{PairScorer, Score};
use super::results::Results;
use super::run_data::Scores;
use super::{Job, RunKind, Summary};
use crate::assess::findings::Findings;
use crate::config::Config;
use crate::io::table::Reject;
use crate::io::table::write::{ResultTable, replace_tables, write_csv};
use crate::io::warehouse::Server;
use crate::prepare::field::{Frequencies, Profiles};
use crate::resolve::labels::Judged;
use crate::score::model::Model;
use crate::{Error, Result};

pub(crate) const TABLES: [&str; 7] =
    ["deduplicated", "clusters", "pairs", "changes", "lineage", "members", "ranking"];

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
    results: Results,
    pool: Arc<rayon::ThreadPool>,
    restored: OnceLock<Restored>,
    pair_scorer: OnceLock<PairScorer>,
    given: Given<Model>,
}

/// An outcome's cleaned records. The run freed them, so they are rebuilt when a question first
/// needs them.
struct Restored {
    profiles: Profiles,
    /// The counts of values. These are a store's saved counts, or else a set that fills as the
    /// records are counted again.
    frequencies: Arc<Frequencies>,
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

    /// The scored pairs, or `None` unless [`Job::keep_pairs`] was set.
    pub fn pairs(&self) -> Option<&DataFrame> {
        self.results.matched.pairs.as_ref()
    }

    /// Which record gave each merged value, if `output.lineage` was set.
    pub fn lineage(&self) -> Option<&DataFrame> {
        self.results.lineage.as_ref()
    }

    /// One row per record: `cluster_id`, `golden_name`, then the input's columns. It is `None`
    /// unless `output.members` was set.
    pub fn members(&self) -> Option<&DataFrame> {
        self.results.nested_members.as_ref().or(self.results.members.as_ref())
    }

    /// The entities by their `worth`, the largest first. It is `None` unless `merge.weight` was
    /// set.
    pub fn ranking(&self) -> Option<&DataFrame> {
        self.results.ranking.as_ref()
    }

    /// The model that scored the pairs.
    pub fn model(&self) -> &Model {
        &self.scores().model
    }

    /// The config as it was used.
    pub fn config(&self) -> &Config {
        &self.results.matched.data.manifest.config
    }

    /// The run's counts, times, verdict and warnings.
    pub fn summary(&self) -> &Summary {
        &self.results.matched.summary
    }

    /// The text of `report.html`.
    pub fn report(&self) -> &str {
        &self.results.matched.report
    }

    /// Returns the scored pairs. They are scored again unless [`Job::keep_pairs`] was set.
    pub fn list_pairs(&self) -> Result<DataFrame> {
        let again = || self.study(|it| self.scores().list_pairs(it, &it.candidates()?));
        self.pairs().cloned().map_or_else(again, Ok)
    }

    /// Returns the pairs that stayed apart and are worth reviewing, with the most useful first. The
    /// table has an empty `label` column to fill in.
    pub fn review_queue(&self) -> Result<DataFrame> {
        self.study(|findings| findings.questions(&findings.pairs_of(findings.near_misses())))
    }

    /// Returns the pairs that only just hold a cluster together, in a table like that of
    /// [`Outcome::review_queue`].
    pub fn doubtful_merges(&self) -> Result<DataFrame> {
        self.study(|findings| findings.questions(&findings.pairs_of(findings.doubtful_merges())))
    }

    /// Scores two new records with this run's model and value frequencies. Each record is a map or
    /// a struct, nested or flat, and may lack columns. The first call is slower, because it counts
    /// the frequencies again.
    pub fn score(&self, a: &impl Serialize, b: &impl Serialize) -> Result<Score> {
        let records = [serde_json::value::to_raw_value(a), serde_json::value::to_raw_value(b)];
        let records = records.into_iter().collect::<Result<Vec<_>, _>>().map_err(Error::input)?;
        self.pair_scorer()?.score(&records, &self.results.table, &self.results.matched.data.vectors)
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

    /// Writes the tables as [`Outcome::write_tables`] does, but calls `last` before committing, and
    /// commits only if that succeeds.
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
            self.results.members.as_ref(),
            self.ranking(),
        ]
    }

    /// Writes every file into a staging folder. Committing the update moves them into `folder`.
    pub(crate) fn stage(&self, folder: &Path) -> Result<FolderUpdate> {
        let start = Instant::now();
        let Results { table, matched, .. } = &self.results;
        let given = self.given.files_in(folder, Model::read);
        let update = FolderUpdate::for_run(RunKind::Clusters, folder, table.files.clone(), given)?;
        let staging = &update.staging;
        let write_tables = || staging.write_tables(&self.tables(), self.config().output.format);
        let (tables, data) = self.pool.join(write_tables, || matched.data.write(table, staging));
        tables.and(data)?;
        Judged::write_all(&matched.judged, staging)?;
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

    /// Returns the tables to write, in which columns from the input keep their stored types.
    pub(crate) fn tables(&self) -> Vec<ResultTable<'_>> {
        let table = &self.results.table;
        let result = |(name, flat): (&'static str, Option<&DataFrame>)| {
            let flat = flat?.clone();
            let with_input_columns = |frame: &DataFrame| ResultTable {
                flat: flat.clone(),
                ..ResultTable::new(name, frame.clone(), |column| {
                    table.stored.get(column).filter(|_| name != "members" || column != GOLDEN_NAME)
                })
            };
            Some(match name {
                "deduplicated" => with_input_columns(self.deduplicated()),
                "members" => with_input_columns(self.members()?),
                _ => ResultTable::new(name, flat, |column| {
                    table
                        .stored_id()
                        .filter(|_| matches!(column, "id" | "canonical_id" | "id_l" | "id_r"))
                }),
            })
        };
        TABLES.into_iter().zip(self.flat_tables()).filter_map(result).collect()
    }

    pub(crate) fn scores(&self) -> &Scores {
        &self.results.matched.data.manifest.scores
    }

    /// Calls `look` with the run's findings, on the job's threads, and returns its result.
    pub(crate) fn study<T: Send>(
        &self,
        look: impl FnOnce(&Findings) -> Result<T> + Send,
    ) -> Result<T> {
        let profiles = &self.restored()?.profiles;
        self.pool.install(|| self.results.matched.data.study(&self.results.table, profiles, look))
    }

    fn restored(&self) -> Result<&Restored> {
        if let Some(restored) = self.restored.get() {
            return Ok(restored);
        }
        let table = &self.results.table;
        let data = &self.results.matched.data;
        let frequencies = data.frequencies.clone().unwrap_or_default();
        let profiles =
            self.pool.install(|| data.profiles(table, Some(&frequencies), data.vectors.clone()))?;
        Ok(self.restored.get_or_init(|| Restored { profiles, frequencies }))
    }

    fn pair_scorer(&self) -> Result<&PairScorer> {
        if let Some(scorer) = self.pair_scorer.get() {
            return Ok(scorer);
        }
        // Building the findings counts the run's values, which must happen before the counts are
        // frozen.
        self.study(|_| Ok(()))?;
        let frequencies = self.restored()?.frequencies.frozen();
        let matcher = self.results.matched.data.matcher(Some(frequencies));
        let scorer = PairScorer::new(matcher, &self.results.table)?;
        Ok(self.pair_scorer.get_or_init(|| scorer))
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outcome").field("summary", self.summary()).finish_non_exhaustive()
    }
}
