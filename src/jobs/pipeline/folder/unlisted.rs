//! Works out which files are onefold's in a folder whose file list is damaged or missing, as it is
//! from every folder that version 0.1.0 wrote. The saved run's config says which tables were
//! written, and in which formats. The few other files are recognised by their contents.

use std::io::{self, BufReader};
use std::path::Path;

use serde_json::Value;

use super::reading::open;
use super::{CONFIG, MODEL, REPORT, SUMMARY};
use crate::Result;
use crate::config::OutputFormat;
use crate::io::bucket;
use crate::jobs::pipeline::RunKind;

/// The files that `onefold evaluate` writes, each with some texts to recognise it by. A file of
/// that name is onefold's if it contains any one of the texts.
const EVALUATIONS: [(&str, &[&str]); 3] = [
    (
        "evaluation.json",
        &["\"lowest_for_precision\":", "\"queries_with_entry\":", "\"precision_interval\":"],
    ),
    ("evaluation.svg", &["<title>Precision and recall by threshold</title>"]),
    ("changes.json", &["\"records_in_both\":"]),
];
const PAIR_COLUMNS: [&str; 6] =
    ["source_l", "id_l", "source_r", "id_r", "match_weight", "match_probability"];

pub(super) fn results_in(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for kind in [RunKind::Clusters, RunKind::Match] {
        if bucket::exists(&folder.join(kind.manifest()))? {
            names.extend(files_of_run(kind, folder)?);
        }
    }
    for (name, marks) in EVALUATIONS {
        let path = folder.join(name);
        let text = || io::read_to_string(open(&path).ok()?).ok();
        let is_marked = |text: String| marks.iter().any(|mark| text.contains(mark));
        if bucket::exists(&path)? && text().is_some_and(is_marked) {
            names.push(name.into());
        }
    }
    Ok(names)
}

fn files_of_run(kind: RunKind, folder: &Path) -> Result<Vec<String>> {
    // A damaged manifest is read as empty. That it exists still shows that the files which every
    // run writes are onefold's.
    let manifest = BufReader::new(open(&folder.join(kind.manifest()))?);
    let manifest: Value = serde_json::from_reader(manifest).unwrap_or_default();
    let (config, mut tables) = match kind {
        RunKind::Clusters => (&manifest["config"], vec!["deduplicated", "clusters"]),
        RunKind::Match => (&manifest["model"]["config"], vec!["matches", "candidates", "matched"]),
    };
    if kind == RunKind::Clusters {
        tables.extend((config["output"]["lineage"] == true).then_some("lineage"));
        tables.extend((config["output"]["members"] == true).then_some("members"));
        tables.extend(config["merge"]["weight"].is_string().then_some("ranking"));
        tables.extend((manifest["is_from_store"] == true).then_some("changes"));
        tables.extend(holds_pairs(&folder.join("pairs.parquet")).then_some("pairs"));
    }
    let is_written =
        |extension: &&str| *extension == "parquet" || config["output"]["format"] == *extension;
    let extensions = OutputFormat::ALL.map(OutputFormat::extension).into_iter().filter(is_written);
    let tables = extensions
        .flat_map(|extension| tables.iter().map(move |table| format!("{table}.{extension}")));
    let rejects = (config["input"]["rejects"] == true).then_some("rejects.csv");
    let others = [CONFIG, MODEL, REPORT, SUMMARY].into_iter().chain(rejects);
    Ok(tables.chain(others.map(String::from)).collect())
}

/// Whether a Parquet file starts with the columns of onefold's table of pairs.
fn holds_pairs(path: &Path) -> bool {
    let footer = || polars_parquet::read::read_metadata(&mut open(path).ok()?).ok();
    footer().is_some_and(|footer| {
        let columns = footer.schema().fields().iter().map(|column| column.name());
        columns.take(PAIR_COLUMNS.len()).eq(PAIR_COLUMNS)
    })
}
