//! The traits through which a review sees what it is reviewing. They let the same pages and exports
//! serve a run's clusters, a sample of its pairs, and a match against a register.

use std::fmt;
use std::path::Path;

use polars::prelude::DataFrame;

use super::aliases::DecidedNames;
use super::lookup::Lookup;
use crate::Result;
use crate::assess::findings::{Findings, Sheet};
use crate::base::ids::RecordPair;
use crate::io::table::Table;
use crate::present::pages::WaterfallChart;
use crate::resolve::labels::{DecisionStorage, Label};

/// The options that choose which pairs a review asks about.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Selection {
    pub draw: Draw,
    pub count: Option<usize>,
    pub seed: Option<u64>,
    /// Whether the decisions are in a file that the user has named.
    pub has_named_decisions: bool,
}

/// Where a review's pairs come from: the queue of doubtful pairs, or one of two kinds of sample.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Draw {
    #[default]
    Queue,
    Calibration,
    Audit,
}

/// Results that a person can review.
pub(crate) trait Reviewed: fmt::Debug + Sync {
    /// Returns the place where decisions on these results are kept, if they have one.
    fn storage(&self) -> Option<&dyn DecisionStorage>;

    /// Returns the table of records that decisions refer to by row.
    fn table(&self) -> &Table;

    /// Returns the folder that the results were opened from, if any.
    fn folder(&self) -> Option<&Path>;

    /// Opens the results that have replaced these in their folder or store, if any have.
    fn newer(&self) -> Result<Option<Box<dyn Reviewed>>>;

    /// Returns the names that `decisions` speak of, each with the entity that they give it.
    fn decided_names(&self, selection: Selection, decisions: &[Label]) -> Result<DecidedNames>;

    /// Builds the queue that `selection` asks for, and calls `work` once with it. The queue cannot
    /// be returned, because it may borrow data that exists only during this call.
    fn with_queue(
        &self,
        selection: Selection,
        work: &mut dyn FnMut(&mut dyn Queue) -> Result<()>,
    ) -> Result<()>;
}

/// The pairs that a person is asked about.
pub(crate) trait Queue {
    /// Brings the queue up to date. `decisions` holds all the current decisions, not only the new
    /// ones.
    fn follow(&mut self, decisions: &[Label]);

    /// Returns the pairs that still need an answer, the most useful first.
    fn open(&self) -> &[RecordPair];

    /// Returns a function that tells whether a decision belongs to this review, and was made since
    /// the run.
    fn news(&self) -> Box<dyn Fn(Label) -> bool + '_>;

    /// Returns whether a decision leaves no room for an earlier one on another pair.
    fn excludes(&self, _later: Label, _earlier: Label) -> bool {
        false
    }

    /// Returns a sentence on what has been learned from the new answers, if anything has.
    fn lesson(&self) -> Option<String> {
        None
    }

    /// Returns whether the reviewer may answer on these two rows, which need not be an open pair.
    fn admits(&self, rows: RecordPair) -> bool;

    /// Returns the names to show for the two records of a pair.
    fn captions(&self, rows: RecordPair) -> Result<Vec<String>>;

    /// Returns what the page shows when it asks about one pair.
    fn question(&self, rows: RecordPair) -> Result<Question>;

    /// Returns some pairs as a table with an empty `label` column, for export.
    fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame>;

    /// Returns the clusters as the decisions so far leave them, or `None` if this kind of review
    /// shows no clusters.
    fn clusters(&self) -> Option<Findings<'_>> {
        None
    }

    /// Returns the queries and the register, or `None` unless this is the review of a match.
    fn lookup(&self) -> Option<&Lookup<'_>> {
        None
    }
}

pub(crate) struct Question {
    pub sheet: Sheet,
    /// The run's view of the pair. It is `None` in a sample, where the answer must not be
    /// influenced by what the run concluded.
    pub grounds: Option<Grounds>,
}

pub(crate) struct Grounds {
    /// A sentence that tells the reviewer what their answer would change.
    pub stake: String,
    /// For each of the two records, the cluster that would go along with it in a merge or a split.
    pub companies: Option<[Company; 2]>,
    pub choice: Option<Choice>,
    pub waterfall: WaterfallChart,
}

/// In a match, the query's row and the other entries that it may well be.
pub(crate) struct Choice {
    pub query: u32,
    pub rivals: Vec<Rival>,
}

pub(crate) struct Rival {
    pub row: u32,
    pub name: String,
    pub probability: String,
}

/// The records that accompany one record of a pair, which is to say its cluster.
pub(crate) struct Company {
    pub row: u32,
    pub size: String,
    /// The cluster's commonest names, each with the number of records that have it.
    pub names: Vec<(String, usize)>,
    pub more_names: usize,
}
