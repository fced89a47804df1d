//! Takes a folder, and refuses it if it is a Delta, Iceberg or Hudi table. Their files still hold
//! deleted and overwritten rows, and only the table's log says which are live.

use std::path::Path;

use foldhash::HashSet;

use crate::{Error, Result};

/// Fails if any of the folders is such a table, or lies within one.
pub(super) fn refuse<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let mut given = HashSet::default();
    let mut seen = HashSet::default();
    for folder in folders.into_iter().filter(|&folder| given.insert(folder)) {
        // A folder that is not there is reported when it is read.
        let Ok(folder) = Path::new(".").join(folder).canonicalize() else { continue };
        for root in folder.ancestors().take_while(|&root| seen.insert(root.to_owned())) {
            let Some((kind, export)) = table_at(root) else { continue };
            let error = Error::input(format!(
                "{} is {kind} table, whose files hold deleted and overwritten rows too",
                root.display()
            ));
            return Err(
                error.mend(format!("export its live rows, as in {export}, and read that file"))
            );
        }
    }
    Ok(())
}

/// The kind of table, and how to export it.
fn table_at(root: &Path) -> Option<(&'static str, &'static str)> {
    let has_iceberg_metadata = || {
        let mut files = root.join("metadata").read_dir().into_iter().flatten().flatten();
        files.any(|file| file.file_name().to_string_lossy().contains(".metadata.json"))
            && root.join("data").is_dir()
    };
    if root.join("_delta_log").is_dir() {
        Some(("a Delta", "polars.read_delta(TABLE).write_parquet(\"live.parquet\")"))
    } else if root.join(".hoodie").is_dir() {
        Some(("a Hudi", "spark.read.format(\"hudi\").load(TABLE).write.parquet(\"live\")"))
    } else if has_iceberg_metadata() {
        Some(("an Iceberg", "DuckDB's COPY (FROM iceberg_scan(TABLE)) TO 'live.parquet'"))
    } else {
        None
    }
}
