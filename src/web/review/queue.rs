//! What a review asks of the results that it is of: a run's clusters, or a match.

use std::fmt;
use std::path::Path;

use polars::prelude::DataFrame;

use crate::Result;
use crate::assess::findings::{Findings, Sheet};
use crate::base::ids::RecordPair;
use crate::io::table::Table;
use crate::present::pages::WaterfallChart;
use crate::resolve::labels::{DecisionStorage, Label};

/// Which pairs are asked about.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Selection {
    pub draw: Draw,
    pub count: Option<usize>,
    pub seed: Option<u64>,
    /// Whether the decisions are in a file that the user has named.
    pub has_named_decisions: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Draw {
    #[default]
    Queue,
    Calibration,
    Audit,
}

/// Results that a person can review.
pub(crate) trait Reviewed: fmt::Debug + Sync {
    /// Where its decisions are kept.
    fn storage(&self) -> Option<&dyn DecisionStorage>;

    /// The records that those name.
    fn table(&self) -> &Table;

    fn folder(&self) -> Option<&Path>;

    /// The results that have replaced these since they were opened, if any have.
    fn newer(&self) -> Result<Option<Box<dyn Reviewed>>>;

    /// Calls `work` once.
    fn with_queue(
        &self,
        selection: Selection,
        work: &mut dyn FnMut(&mut dyn Queue) -> Result<()>,
    ) -> Result<()>;
}

/// The pairs that a person is asked about.
pub(crate) trait Queue {
    /// Takes all decisions as they now stand.
    fn follow(&mut self, decisions: &[Label]);

    /// The pairs that those leave open, the most useful first.
    fn open(&self) -> &[RecordPair];

    /// How many have been answered since the run.
    fn answered(&self) -> usize;

    /// Whether any two records can be asked about.
    fn admits(&self, rows: RecordPair) -> bool;

    /// What two records are called.
    fn captions(&self, rows: RecordPair) -> Result<Vec<String>>;

    /// One pair, for the page.
    fn question(&self, rows: RecordPair) -> Result<Question>;

    /// Many, as a table with an empty `label`.
    fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame>;

    /// The clusters as the decisions leave them, if the reviewer may see any.
    fn clusters(&self) -> Option<Findings<'_>> {
        None
    }
}

pub(crate) struct Question {
    pub sheet: Sheet,
    /// None in a sample, whose answers must not lean on what the run thought.
    pub grounds: Option<Grounds>,
}

pub(crate) struct Grounds {
    /// What an answer would do.
    pub stake: String,
    /// For each record, the names that it would take along, each with its count of records.
    pub companies: Option<[Company; 2]>,
    pub waterfall: WaterfallChart,
}

pub(crate) struct Company {
    pub row: u32,
    pub size: String,
    pub names: Vec<(String, usize)>,
    pub more_names: usize,
}
