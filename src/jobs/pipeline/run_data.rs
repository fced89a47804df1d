//! Saves a run into the hidden `.onefold` folder beside its results, and reads it back. That lets a
//! run be explained, evaluated and reviewed even after its inputs have gone. A folder whose files
//! do not fit each other is refused as damaged.

use std::io::Write;
use std::path::Path;

use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Job;
use super::saved_files::{RunKind, column_of, damaged, numbers, read_file, read_manifest, require};
use crate::Result;
use crate::base::ids::{EntityId, Id, ProfileId, RecordId};
use crate::config::{AliasList, Config};
use crate::io::table::write::{Staging, write_uncompressed};
use crate::io::table::{Layout, Plain, Table};
use crate::prepare::field::Frequencies;
use crate::prepare::field::embeddings::{self, KnownVectors};
use crate::resolve::cluster::Entities;
use crate::resolve::labels::Constraints;
use crate::score::matcher::DerivedBy;
use crate::score::model::{Convergence, Edge, Histogram, Model};

const FORMAT_VERSION: u64 = 1;

const MANIFEST: &str = RunKind::Clusters.manifest();
const RECORDS: &str = ".onefold/records.parquet";
/// This file holds each row's id, profile and entity. A further column lists the rows in canonical
/// order, which is the order that does not depend on how the input was sorted.
const ROWS: &str = ".onefold/rows.parquet";
const EDGES: &str = ".onefold/edges.parquet";
const FREQUENCIES: &str = ".onefold/census.bin";
const CLUSTER_IDS: &str = ".onefold/cluster_ids.parquet";
const VECTORS: &str = ".onefold/vectors.parquet";
const JOINS: &str = ".onefold/joins.parquet";
const WORTH: &str = ".onefold/worth.parquet";

/// All that is saved of a run, apart from its records.
pub(crate) struct RunData {
    pub manifest: Manifest,
    pub profile_of: Vec<ProfileId>,
    pub entities: Entities,
    pub edges: Vec<Edge>,
    pub joins: Vec<Edge>,
    /// The counts of values that the run scored with. When a whole run is opened from a folder,
    /// they are loaded only if it came from a store, and are otherwise counted again.
    pub frequencies: Option<Arc<Frequencies>>,
    pub vectors: KnownVectors,
}

/// The contents of `.onefold/run.json`: the run's settings, its model and the decisions it obeyed.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    format_version: u64,
    layout: Layout,
    pub is_link: bool,
    pub one_to_one: bool,
    pub config: Config,
    /// The aliases of `config`, which it does not save itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    aliases: Option<AliasList>,
    pub scores: Scores,
    pub constraints: Constraints,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_from_store: bool,
    /// Whether the job was given decisions to obey, in place of its folder's `decisions.csv`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_named_decisions: bool,
    /// The version of the code that counted the saved frequencies. Another version may clean values
    /// differently, and so cannot use them.
    #[serde(default)]
    pub(super) derived_by: DerivedBy,
}

/// The results of scoring other than the scored pairs themselves.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub model: Model,
    /// How training went, or `None` if the job was given a trained model.
    pub em: Option<Convergence>,
    pub histogram: Histogram,
    /// The probability below which scored pairs were not kept.
    pub floor: f64,
    /// Whether some candidates were screened out, and so never compared in full.
    #[serde(default)]
    pub is_screened: bool,
    /// A hash of everything that the scores depend on. A later run with the same key can reuse
    /// them.
    pub key: u64,
}

impl Manifest {
    pub fn new(
        job: &Job,
        table: &Table,
        config: Config,
        scores: Scores,
        constraints: Constraints,
    ) -> Self {
        let is_link = job.is_link;
        let one_to_one = job.one_to_one;
        Self {
            format_version: FORMAT_VERSION,
            layout: table.layout(),
            is_link,
            one_to_one,
            aliases: config.rules.alias_list.clone(),
            config,
            scores,
            constraints,
            is_from_store: false,
            has_named_decisions: job.decisions.is_some(),
            derived_by: DerivedBy::this_release(),
        }
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let mut manifest: Self = read_manifest(folder, RunKind::Clusters, FORMAT_VERSION)?;
        manifest.config.rules.alias_list.clone_from(&manifest.aliases);
        manifest.config.check().and_then(|()| manifest.scores.model.check()).map(|()| manifest)
    }
}

impl RunData {
    pub fn write(&self, table: &Table, staging: &Staging) -> Result<()> {
        let write = |name, frame: PolarsResult<DataFrame>| {
            staging.write(name, |file| write_uncompressed(&frame?, file))
        };
        let rows = || {
            let columns = vec![
                column_of("profile", self.profile_of.iter().copied()),
                column_of("entity", self.entities.of_row.iter().copied()),
                column_of("order", table.order.iter().copied()),
                table.ids.clone().with_name("id".into()).into_column(),
            ];
            DataFrame::new(table.len(), columns)
        };
        if let Some(frequencies) = &self.frequencies {
            staging.write(FREQUENCIES, |file| file.write_all(&frequencies.to_bytes()))?;
        }
        if let Some(ids) = &self.entities.ids {
            write(
                CLUSTER_IDS,
                DataFrame::new(ids.len(), vec![column_of("id", ids.iter().copied())]),
            )?;
        }
        if self.manifest.config.merge.weight.is_some() {
            write(WORTH, df!("worth" => &table.worth))?;
        }
        if self.manifest.config.semantic.is_some() {
            let mut sorted = Vec::from_iter(&self.vectors);
            sorted.sort_unstable();
            let (texts, vectors): (Vec<u64>, Vec<_>) = sorted
                .into_iter()
                .map(|(&text, vector)| (text, embeddings::to_bytes(vector)))
                .unzip();
            write(VECTORS, df!("text" => texts, "vector" => vectors))?;
        }
        let files: [&(dyn Fn() -> Result<()> + Sync); 5] = [
            &|| staging.write(RECORDS, |file| table.write_snapshot(file)),
            &|| write(EDGES, frame_of(&self.edges)),
            &|| write(JOINS, frame_of(&self.joins)),
            &|| write(ROWS, rows()),
            &|| staging.write(MANIFEST, |file| serde_json::to_writer(file, &self.manifest)),
        ];
        files.par_iter().with_max_len(1).try_for_each(|write| write())
    }

    pub fn read(folder: &Path) -> Result<(Table, Self)> {
        let manifest = Manifest::read(folder)?;
        let (ids, profile_of, entity_of, order) = read_file(folder, ROWS, |file| {
            let ids = file.column("id")?.rechunk();
            let profile_of: Vec<ProfileId> = numbering(file, "profile", ids.len())?;
            let entity_of: Vec<EntityId> = numbering(file, "entity", ids.len())?;
            let order: Vec<RecordId> = numbering(file, "order", ids.len())?;
            require(order.iter().max().map_or(0, |last| last.index() + 1) == ids.len())?;
            Ok((ids, profile_of, entity_of, order))
        })?;
        let read_table = || {
            Table::read_snapshot(&folder.join(RECORDS), &manifest.layout, ids, order.clone())
                .map_err(|error| damaged(error, folder, RECORDS))
        };
        let profiles = profile_of.iter().max().map_or(0, |&last| last.index() + 1);
        let are_profiles =
            manifest.constraints.iter().all(|((a, b), _)| a.max(b).index() < profiles);
        require(are_profiles).map_err(|error| damaged(error, folder, MANIFEST))?;
        let read_clusters = || {
            let joins = read_file(folder, JOINS, |file| edges_of(file, profiles));
            (Entities::restore(entity_of, &order), joins, read_edges(folder, profiles))
        };
        let (table, (mut entities, joins, edges)) = rayon::join(read_table, read_clusters);
        let mut frequencies = None;
        if manifest.is_from_store {
            let ids = read_file(folder, CLUSTER_IDS, |file| {
                let ids = numbers(file, "id", usize::MAX)?;
                require(ids.len() == entities.rows.len()).map(|()| ids)
            })?;
            entities.ids = Some(ids);
            frequencies = read_frequencies(folder);
            require(frequencies.is_some()).map_err(|error| damaged(error, folder, FREQUENCIES))?;
        }
        let (mut table, joins, edges) = (table?, joins?, edges?);
        table.derive(&manifest.config.derived);
        if manifest.config.merge.weight.is_some() {
            table.worth = read_file(folder, WORTH, |file| worth_of(file, table.len()))?;
        }
        let vectors =
            manifest.config.semantic.as_ref().map(|_| read_file(folder, VECTORS, vectors_of));
        let vectors = vectors.transpose()?.unwrap_or_default();
        Ok((table, Self { manifest, profile_of, entities, edges, joins, frequencies, vectors }))
    }
}

pub(super) fn read_frequencies(folder: &Path) -> Option<Arc<Frequencies>> {
    Frequencies::from_bytes(std::fs::read(folder.join(FREQUENCIES)).ok()?)
}

pub(super) fn read_edges(folder: &Path, profiles: usize) -> Result<Vec<Edge>> {
    read_file(folder, EDGES, |file| {
        let edges = edges_of(file, profiles)?;
        require(edges.is_sorted_by_key(Edge::ends)).map(|()| edges)
    })
}

fn frame_of(edges: &[Edge]) -> PolarsResult<DataFrame> {
    let ends = |name: &str, end: fn(&Edge) -> ProfileId| column_of(name, edges.iter().map(end));
    let weights =
        Float32Chunked::from_vec("weight".into(), edges.iter().map(|edge| edge.weight).collect());
    DataFrame::new(
        edges.len(),
        vec![
            ends("left", |edge| edge.left),
            ends("right", |edge| edge.right),
            weights.into_column(),
        ],
    )
}

fn edges_of(file: &Plain, profiles: usize) -> Result<Vec<Edge>> {
    let ends = numbers(file, "left", profiles)?.into_iter().zip(numbers(file, "right", profiles)?);
    let weights = file.column("weight")?.f32()?.data_views().flatten();
    Ok(ends.zip(weights).map(|((left, right), &weight)| Edge { left, right, weight }).collect())
}

fn worth_of(file: &Plain, rows: usize) -> Result<Vec<Option<f64>>> {
    let chunks = file.column("worth")?.f64()?.downcast_iter();
    let worth = Vec::from_iter(chunks.flat_map(|chunk| chunk.iter().map(Option::<&f64>::copied)));
    require(worth.len() == rows).map(|()| worth)
}

fn vectors_of(file: &Plain) -> Result<KnownVectors> {
    let vectors =
        file.column("vector")?.binary()?.downcast_iter().flat_map(|chunk| chunk.values_iter());
    Ok(file
        .column("text")?
        .u64()?
        .data_views()
        .flatten()
        .copied()
        .zip(vectors.map(embeddings::from_bytes))
        .collect())
}

/// Reads a column of ids below `bound`, and fails unless the ids in use run from 0 without a gap.
fn numbering<I: Id>(file: &Plain, column: &str, bound: usize) -> Result<Vec<I>> {
    let numbers: Vec<I> = numbers(file, column, bound)?;
    let mut is_used = vec![false; bound];
    numbers.iter().for_each(|number| is_used[number.into_index()] = true);
    require(is_used.is_sorted_by(|a, b| a >= b)).map(|()| numbers)
}
