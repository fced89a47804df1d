//! The interface through which a register reads entries that are kept elsewhere than in a file.
//!
//! A store implements it. Matching therefore works against a store without depending on one.

use std::fmt;

use polars::prelude::DataFrame;

use crate::Result;
use crate::base::ids::{ClusterId, EntityId, RecordId};
use crate::config::Config;
use crate::io::table::Table;

/// A place that keeps a register's entries, and in which they may change over time.
pub(crate) trait EntrySource: fmt::Debug + Send + Sync {
    /// Reads all the entries as they are at this moment.
    fn read_entries(&self) -> Result<SourceEntries>;

    /// Returns a number that changes whenever the entries may have changed. A server asks for the
    /// number often, so it must be quick to get.
    fn edition(&self) -> Result<u64>;
}

/// The entries that were read from an [`EntrySource`]. One entry may have several records.
pub(crate) struct SourceEntries {
    /// What the register is called in results and in decisions.
    pub name: String,
    /// The config under which the records were grouped into entries.
    pub config: Config,
    /// The id of each entry.
    pub ids: Vec<ClusterId>,
    /// The records that queries are compared with. An entry is found by any of its records.
    pub records: Table,
    /// The entry that each row of `records` belongs to.
    pub entry_of_row: Vec<EntityId>,
    /// For each entry, the row of `records` that is shown beside a query.
    pub shown: Vec<RecordId>,
    /// A row for each entry, which holds its golden (merged) record and then, for each source of
    /// `records`, the list of the entry's record ids in that source.
    pub golden: DataFrame,
}
