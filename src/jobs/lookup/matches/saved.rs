//! Saves a match in the hidden `.onefold` folder, so that it can be opened again even after its
//! inputs are gone. Opening reads the answers back as they were, and rebuilds only the index.

use std::path::Path;

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::job::both_sources;
use super::{MatchSummary, Matches};
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::config::AliasList;
use crate::io::table::write::{Staging, write_parquet};
use crate::io::table::{Layout, Table};
use crate::jobs::lookup::entries::Entries;
use crate::jobs::lookup::index::Index;
use crate::jobs::lookup::rank::Ranked;
use crate::jobs::lookup::{MatchModel, Register};
use crate::jobs::pipeline::OpenedFolder;
use crate::jobs::pipeline::RunKind;
use crate::jobs::pipeline::saved_files::{
    column_of, damaged, numbers, read_file, read_manifest, require,
};
use crate::resolve::labels::{DecisionsFile, Judged};
use crate::{Job, Result};

const FORMAT_VERSION: u64 = 1;

/// The queries and the register are each saved as two files. The first holds the records, and the
/// second holds their ids and their canonical order.
const QUERIES: [&str; 2] = [".onefold/queries.parquet", ".onefold/query_rows.parquet"];
const REGISTER: [&str; 2] = [".onefold/register.parquet", ".onefold/register_rows.parquet"];
const ENTRIES: &str = ".onefold/entries.parquet";
const ENTRY_OF_ROWS: &str = ".onefold/entry_of_rows.parquet";
/// The file of the entries' golden records, which is written only if the register was a store.
const GOLDEN: &str = ".onefold/golden.parquet";
const RANKED: &str = ".onefold/ranked.parquet";

#[derive(Serialize, Deserialize)]
struct Manifest {
    format_version: u64,
    queries: Layout,
    register: Layout,
    source: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_golden: bool,
    top: usize,
    #[serde(default)]
    learns: bool,
    model: MatchModel,
    /// The aliases of the model's config, which it does not save itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    aliases: Option<AliasList>,
    summary: MatchSummary,
}

pub(super) fn write(matches: &Matches, staging: &Staging) -> Result<()> {
    let entries = &matches.register.index.entries;
    let write = |name, columns: Vec<Column>| {
        staging.write(name, |file| {
            write_parquet(&DataFrame::new(columns[0].len(), columns)?, |_| None, file)
        })
    };
    let ids = |ids: &Series| ids.clone().with_name("id".into()).into_column();
    for (table, [records, rows]) in [(&matches.queries, QUERIES), (&entries.records, REGISTER)] {
        staging.write(records, |file| table.write_snapshot(file))?;
        write(rows, vec![ids(&table.ids), column_of("order", table.order.iter().copied())])?;
    }
    write(ENTRIES, vec![ids(&entries.ids), column_of("shown", entries.shown.iter().copied())])?;
    write(ENTRY_OF_ROWS, vec![column_of("entry", entries.of_row.iter().copied())])?;
    entries.golden.iter().try_for_each(|golden| write(GOLDEN, golden.columns().to_vec()))?;
    let ranked = || matches.ranked.entries::<RecordId>();
    let weights = Float64Chunked::from_vec(
        "weight".into(),
        ranked().map(|(_, ranked)| ranked.weight).collect(),
    );
    let [queries, listed] = [
        column_of("query", ranked().map(|(query, _)| query)),
        column_of("entry", ranked().map(|(_, ranked)| ranked.entry)),
    ];
    write(RANKED, vec![queries, listed, weights.into_column()])?;

    let manifest = Manifest {
        format_version: FORMAT_VERSION,
        queries: matches.queries.layout(),
        register: entries.records.layout(),
        source: entries.source.clone(),
        has_golden: entries.golden.is_some(),
        top: matches.top,
        learns: matches.learns,
        model: matches.model().clone(),
        aliases: matches.register.index.config.rules.alias_list.clone(),
        // The timings are left out, so that the same records always give the same files.
        summary: MatchSummary { seconds: Default::default(), ..matches.summary.clone() },
    };
    staging.write(RunKind::Match.manifest(), |file| serde_json::to_writer(file, &manifest))
}

impl Matches {
    /// Opens the folder that matches were written into.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let opened = OpenedFolder::at(folder, RunKind::Match);
        let manifest: Manifest = read_manifest(folder, RunKind::Match, FORMAT_VERSION)?;
        let mut model = manifest.model.checked()?;
        model.config.rules.alias_list = manifest.aliases;
        let queries = read_table(folder, QUERIES, &manifest.queries)?;
        let mut records = read_table(folder, REGISTER, &manifest.register)?;
        records.derive(&model.config.derived);
        let (ids, shown) = read_file(folder, ENTRIES, |file| {
            Ok((file.column("id")?.rechunk(), numbers::<RecordId>(file, "shown", records.len())?))
        })?;
        let of_row = read_file(folder, ENTRY_OF_ROWS, |file| {
            let of_row = numbers::<EntityId>(file, "entry", shown.len())?;
            require(of_row.len() == records.len()).map(|()| of_row)
        })?;
        let ranked = read_file(folder, RANKED, |file| {
            let weights = file.column("weight")?.f64()?.data_views().flatten();
            let listed = numbers(file, "entry", shown.len())?.into_iter().zip(weights);
            let listed = listed.map(|(entry, &weight)| Ranked { entry, weight });
            Ok(Lists::grouped(
                queries.len(),
                numbers::<RecordId>(file, "query", queries.len())?
                    .into_iter()
                    .zip(Vec::from_iter(listed)),
            ))
        })?;

        let mut entries = Entries::new(of_row, shown, ids, manifest.source, records)?;
        if manifest.has_golden {
            entries.golden = Some(read_file(folder, GOLDEN, |file| {
                let columns =
                    file.names().map(|name| Ok(file.column(name)?.rechunk().into_column()));
                Ok(DataFrame::new(entries.len(), columns.collect::<Result<_>>()?)?)
            })?);
        }
        let both = both_sources(&queries, &entries)?;
        let index = Index::new(entries, model.config.clone(), Job::dedupe([]).pool()?)?;
        let stated = model.config.clone();
        Ok(Self {
            register: Register::of(index, Some(model), stated, Default::default()),
            queries,
            ranked,
            top: manifest.top,
            learns: manifest.learns,
            both,
            folder: Some((opened, DecisionsFile::in_folder(folder))),
            judged: Judged::read_all(folder)?,
            summary: manifest.summary,
        })
    }
}

fn read_table(folder: &Path, [records, rows]: [&str; 2], layout: &Layout) -> Result<Table> {
    let (ids, order) = read_file(folder, rows, |file| {
        let ids = file.column("id")?.rechunk();
        numbers(file, "order", ids.len()).map(|order| (ids, order))
    })?;
    let table = Table::read_snapshot(&folder.join(records), layout, ids, order);
    let whole = table.and_then(|table| require(!table.sources.is_empty()).map(|()| table));
    whole.map_err(|error| damaged(error, folder, records))
}
