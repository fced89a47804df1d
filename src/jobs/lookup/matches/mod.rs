//! Takes a file of queries and a register, and gives every query's answer as tables, with the files
//! from which they are later explained, evaluated and reviewed.

mod files;
mod job;
mod report;
mod review;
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
use crate::resolve::labels::DecisionsFile;

/// The answers to a file of queries, from [`Register::match_all`] or from a folder that they were
/// written into.
pub struct Matches {
    /// With the model that gave them.
    register: Register,
    queries: Table,
    /// By query, the entries that are listed or that have any chance, the likeliest first.
    ranked: Lists<Ranked>,
    /// How many of those are listed.
    top: usize,
    /// The queries' ids and then the entries', as two sources, which is how decisions name them.
    both: Table,
    /// If these were opened from a folder: that, and its decisions.
    folder: Option<(OpenedFolder, DecisionsFile)>,
    summary: MatchSummary,
}

impl Matches {
    /// One row per query: `source`, `id`, `match_id`, `match_probability` and `status`.
    pub fn matches(&self) -> Result<DataFrame> {
        tables::matches(self)
    }

    /// Each query's best entries: `source`, `id`, `rank`, `match_id`, `match_weight` and
    /// `match_probability`.
    pub fn candidates(&self) -> Result<DataFrame> {
        tables::candidates(self)
    }

    /// The queries with their answers, and the matched entry's columns as `match_COLUMN`.
    pub fn matched(&self) -> Result<DataFrame> {
        tables::matched(self)
    }

    /// The model that gave the answers.
    pub fn model(&self) -> &MatchModel {
        self.register.model()
    }

    /// The register with that model, which answers further queries as it did these.
    pub fn register(&self) -> &Register {
        &self.register
    }

    /// Counts, times and warnings.
    pub fn summary(&self) -> &MatchSummary {
        &self.summary
    }

    /// The text of `report.html`.
    pub fn report(&self) -> Result<String> {
        report::render(self)
    }

    fn status(&self, query: RecordId) -> Status {
        rank::status(&self.ranked[query], &self.register.index.config.matching)
    }

    /// The entry that a query is matched with.
    fn match_of(&self, query: RecordId) -> Option<EntityId> {
        (self.status(query) == Status::Match).then(|| self.ranked[query][0].entry)
    }

    fn best_probability(&self, query: RecordId) -> f64 {
        self.ranked[query].first().map_or(0.0, |best| best.probability())
    }

    /// An entry's row in `both`.
    fn row_of(&self, entry: EntityId) -> RecordId {
        RecordId::new(self.queries.len() + entry.index())
    }
}

/// The query and the entry that two rows of both sources are, in either order. None for two of one
/// source.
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
