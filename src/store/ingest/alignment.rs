//! Fits a new source's columns to the store's, so that `Raison sociale` is read as `name`, say.
//!
//! A source that the store knows is never aligned again. If it renames a column, a gate reports
//! that.

use crate::Result;
use crate::config::{Config, RenamesBySource};
use crate::io::table::Table;
use crate::prepare::infer;
use crate::store::SyncJob;
use crate::store::db::Access;
use crate::store::transaction::Transaction;

/// About this many of the store's records are read, to show what its columns hold.
const SAMPLE: usize = 3000;

pub(crate) fn for_batch(
    sync: &SyncJob,
    config: &Config,
    columns: &[Vec<&str>],
    tables: &dyn Fn() -> Result<Vec<Table>>,
) -> Result<RenamesBySource> {
    let Some(mut tx) =
        Transaction::find(&sync.store, Access::Read)?.filter(|tx| tx.state.records > 1)
    else {
        return infer::align(config, None, columns, tables);
    };
    let stride = tx.state.records.div_ceil(SAMPLE);
    let sql =
        format!("SELECT version FROM onefold_records WHERE record % {stride} = 0 ORDER BY record");
    let versions = tx.database.collect(&sql, |row| row[0].id())?;
    let mut sample = tx.table(&versions, |_| true)?;
    sample.id_columns = tx.state.id_columns.values().flatten().cloned().collect();

    let stored = infer::Stored { sample: &sample, config: tx.trained()?.config() };
    let mut aligned = infer::align(config, Some(stored), columns, tables)?;
    aligned.retain(|source, _| !tx.state.id_columns.contains_key(source));
    Ok(aligned)
}
