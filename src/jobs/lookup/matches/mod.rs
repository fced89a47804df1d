//! The answers to a whole file of queries. They can be read as tables, written to a folder, and
//! opened again later to be explained, evaluated or reviewed.

pub(crate) mod decisions;
mod files;
mod job;
mod judging;
mod learning;
mod pairs;
mod ranking;
mod report;
mod saved;
mod study;
mod summary;
mod tables;

use std::fmt;

use polars::prelude::DataFrame;

pub use job::MatchJob;
pub use summary::MatchSummary;

use super::rank::{self, Ranked};
use super::{MatchModel, Register, Status};
use crate::Result;
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::io::table::Table;
use crate::jobs::pipeline::OpenedFolder;
use crate::resolve::labels::{DecisionsFile, Judged};

/// The answers to a file of queries. They come from [`Register::match_all`], or from
/// [`Matches::open`] on a folder that they were written into.
pub struct Matches {
    /// The register, holding the model that produced these answers.
    register: Register,
    queries: Table,
    /// For each query, its first `top` entries and any others that have a real chance, the
    /// likeliest first.
    ranked: Lists<Ranked>,
    /// How many candidates are listed for each query.
    top: usize,
    /// The queries' ids followed by the entries' ids, as two sources of one table. A decision
    /// refers to two rows of this table.
    pub(crate) both: Table,
    /// The folder that these answers were opened from, if any, and the file of decisions in it.
    pub(crate) folder: Option<(OpenedFolder, DecisionsFile)>,
    /// The answers of a judge that the match obeyed.
    judged: Vec<Judged>,
    /// Whether the match learned its model, and so will learn from decisions when it is run again.
    learns: bool,
    summary: MatchSummary,
}

impl Matches {
    /// Returns one row for each query, with `source`, `id`, `match_id`, `match_probability` and
    /// `status`.
    pub fn matches(&self) -> Result<DataFrame> {
        tables::matches(self)
    }

    /// Returns a row for each of a query's best entries, with `source`, `id`, `rank`, `match_id`,
    /// `match_weight` and `match_probability`.
    pub fn candidates(&self) -> Result<DataFrame> {
        tables::candidates(self)
    }

    /// Returns the queries with their answers, and with each column of the matched entry as
    /// `match_COLUMN`.
    pub fn matched(&self) -> Result<DataFrame> {
        tables::matched(self)
    }

    /// Returns the model that produced the answers.
    pub fn model(&self) -> &MatchModel {
        self.register.model()
    }

    /// Returns the register with the model that produced these answers, so that it answers further
    /// queries in the same way.
    pub fn register(&self) -> &Register {
        &self.register
    }

    /// Returns the match's counts, times and warnings.
    pub fn summary(&self) -> &MatchSummary {
        &self.summary
    }

    /// Renders the text of `report.html`.
    pub fn report(&self) -> Result<String> {
        report::render(self)
    }

    pub(crate) fn status(&self, query: RecordId) -> Status {
        rank::status(&self.ranked[query], &self.register.index.config.matching)
    }

    /// Returns the entry that a query is matched with, if its status is `match`.
    pub(crate) fn match_of(&self, query: RecordId) -> Option<EntityId> {
        (self.status(query) == Status::Match).then(|| self.ranked[query][0].entry)
    }

    fn best_probability(&self, query: RecordId) -> f64 {
        self.ranked[query].first().map_or(0.0, |best| best.probability())
    }

    /// Returns an entry's row in the table `both`, where the entries follow the queries.
    pub(crate) fn row_of(&self, entry: EntityId) -> RecordId {
        RecordId::new(self.queries.len() + entry.index())
    }
}

/// Returns the query and the entry that two rows stand for, given in either order. The rows are of
/// a table in which the first `queries` rows are queries and the rest are entries. Returns `None`
/// for two queries or two entries.
fn query_and_entry((a, b): (RecordId, RecordId), queries: usize) -> Option<(RecordId, EntityId)> {
    let (query, entry) = crate::base::ids::ordered(a, b);
    let entry = entry.index().checked_sub(queries).filter(|_| query.index() < queries)?;
    Some((query, EntityId::new(entry)))
}

impl fmt::Debug for Matches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Matches").field("summary", &self.summary).finish_non_exhaustive()
    }
}
