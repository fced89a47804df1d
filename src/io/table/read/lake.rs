//! Refuses Delta, Iceberg and Hudi tables.
//!
//! Such a table looks like a folder of Parquet files, but the files still hold deleted and
//! overwritten rows. Only the table's log says which rows are live, so reading the files would
//! bring old records back.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::{Error, Result};

/// The name of a kind of table, and a command that exports its live rows.
type Kind = (&'static str, &'static str);

const DELTA: Kind = ("a Delta", "polars.read_delta(TABLE).write_parquet(\"live.parquet\")");
const HUDI: Kind = ("a Hudi", "spark.read.format(\"hudi\").load(TABLE).write.parquet(\"live\")");
const ICEBERG: Kind = ("an Iceberg", "DuckDB's COPY (FROM iceberg_scan(TABLE)) TO 'live.parquet'");

/// Fails if any of the folders is a Delta, Iceberg or Hudi table, or lies within one.
pub(super) fn refuse<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut given = HashSet::default();
    let mut seen = HashSet::default();
    for folder in folders.into_iter().filter(|&folder| given.insert(folder)) {
        // A missing folder is skipped here, and reported later when it is read.
        let Ok(folder) = Path::new(".").join(folder).canonicalize() else { continue };
        for root in folder.ancestors().take_while(|&root| seen.insert(root.to_owned())) {
            table_at(root).map_or(Ok(()), |kind| Err(refusal(root, kind)))?;
        }
    }
    Ok(())
}

/// Fails if any of a bucket's objects belongs to the log of a Delta, Iceberg or Hudi table.
pub(super) fn refuse_objects(objects: &[PathBuf]) -> Result<()> {
    for object in objects {
        let Some(log) = object.parent() else { continue };
        let kind = match log.file_name().and_then(|name| name.to_str()) {
            Some("_delta_log") => DELTA,
            Some(".hoodie") => HUDI,
            Some("metadata") if object.to_string_lossy().contains(".metadata.json") => ICEBERG,
            _ => continue,
        };
        return Err(refusal(log.parent().unwrap_or(log), kind));
    }
    Ok(())
}

fn refusal(root: &Path, (kind, export): Kind) -> Error {
    let root = root.display();
    Error::input(format!(
        "{root} is {kind} table, whose files hold deleted and overwritten rows too"
    ))
    .mend(format!("export its live rows, as in {export}, and read that file"))
}

fn table_at(root: &Path) -> Option<Kind> {
    let has_iceberg_metadata = || {
        let mut files = root.join("metadata").read_dir().into_iter().flatten().flatten();
        files.any(|file| file.file_name().to_string_lossy().contains(".metadata.json"))
            && root.join("data").is_dir()
    };
    if root.join("_delta_log").is_dir() {
        Some(DELTA)
    } else if root.join(".hoodie").is_dir() {
        Some(HUDI)
    } else {
        has_iceberg_metadata().then_some(ICEBERG)
    }
}
