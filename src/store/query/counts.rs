//! The counts that `onefold status` prints.

use std::fmt;

use crate::Result;
use crate::base::grid::grid;
use crate::base::numbers;
use crate::store::db::views::OPEN_QUEUE;
use crate::store::transaction::Transaction;

/// A store's records by status. It displays as text for a terminal.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// The number of records, which is the sum of `canonical`, `duplicate` and `review`.
    pub records: usize,
    /// The number of records that stand for their entity.
    pub canonical: usize,
    /// The number of records for which another record of their entity stands.
    pub duplicate: usize,
    /// The number of records that may belong with an earlier record, and wait for a decision.
    pub review: usize,
    /// The number of records, of any status, that the last snapshot of their source lacked.
    pub missing: usize,
    /// How many entities there are.
    pub clusters: usize,
    /// How many pairs of entities wait for review.
    pub review_queue: usize,
}

impl Counts {
    pub(in crate::store) fn of(tx: &mut Transaction) -> Result<Self> {
        let sql = "SELECT status, records FROM status_counts";
        let all = tx
            .database
            .collect(sql, |row| (row[0].text().to_owned(), row[1].integer() as usize))?;
        let of = |status: &str| {
            all.iter().find(|(name, _)| name == status).map_or(0, |&(_, count)| count)
        };
        let mut count = |rows: &str| {
            tx.database.integer(&format!("SELECT count(*) FROM {rows}")).map(|count| count as usize)
        };
        Ok(Self {
            missing: count("onefold_records WHERE missing = 1")?,
            review_queue: count(&format!("{OPEN_QUEUE} o"))?,
            records: tx.state.records,
            canonical: of("canonical"),
            duplicate: of("duplicate"),
            review: of("review"),
            clusters: tx.state.clusters,
        })
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = [
            ("Records", self.records),
            ("  canonical", self.canonical),
            ("  duplicate", self.duplicate),
            ("  review", self.review),
            ("Missing", self.missing),
            ("Entities", self.clusters),
            ("Review queue", self.review_queue),
        ];
        f.write_str(&grid(&lines.map(|(name, count)| [name.to_owned(), numbers::count(count)]), 1))
    }
}
