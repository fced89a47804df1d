//! Remembers what the reviewer has done since the server started, for undoing and for listing
//! skipped pairs. Records are remembered by source and id rather than by row, so the history stays
//! valid when a newer run replaces the one that is shown.

use crate::Result;
use crate::base::ids::RecordPair;
use crate::io::table::RecordName;
use crate::resolve::labels::{Decision, Label, Records};

#[derive(Default)]
pub(super) struct History {
    pub steps: Vec<Step>,
}

pub(super) enum Step {
    Skipped(NamedPair),
    Saved { added: Vec<NamedDecision>, withdrawn: Vec<NamedDecision> },
}

/// A pair of records, each identified by its source and id.
pub(super) struct NamedPair(Vec<RecordName>);

/// A decision, with the source and id of each of its two records.
pub(super) struct NamedDecision(NamedPair, Decision);

impl History {
    /// Returns the skipped pairs whose records are both in the current run, the earliest first.
    pub fn skipped(&self, records: &Records) -> Vec<RecordPair> {
        let skipped = |step: &Step| match step {
            Step::Skipped(pair) => pair.rows(records),
            Step::Saved { .. } => None,
        };
        self.steps.iter().filter_map(skipped).collect()
    }
}

impl NamedPair {
    pub fn new((a, b): RecordPair, records: &Records) -> Result<Self> {
        records.table.record_names(&[a, b]).map(Self)
    }

    fn rows(&self, records: &Records) -> Option<RecordPair> {
        let row = |name: &RecordName| records.directory.find(Some(&name.source), &name.id).ok();
        row(&self.0[0]).zip(row(&self.0[1]))
    }
}

impl NamedDecision {
    pub fn all(decisions: &[Decision], records: &Records) -> Result<Vec<Self>> {
        let named = |decision: &Decision| {
            Ok(Self(NamedPair::new(decision.label.rows, records)?, decision.clone()))
        };
        decisions.iter().map(named).collect()
    }

    /// Returns the decision with its records' rows in the current run, or `None` if either record
    /// is gone.
    pub fn decision(&self, records: &Records) -> Option<Decision> {
        let Self(pair, then) = self;
        Some(Decision { label: Label { rows: pair.rows(records)?, ..then.label }, ..then.clone() })
    }

    /// Finds this same decision among the `standing` ones. It is recognised by its pair, label,
    /// reviewer and time, because someone else's decision may since have taken its place in the
    /// file.
    pub fn among<'a>(&self, standing: &'a [Decision], records: &Records) -> Option<&'a Decision> {
        let wanted = self.decision(records)?;
        let identity =
            |of: &Decision| (of.label.pair(), of.label.is_same, of.reviewer.clone(), of.time);
        standing.iter().rfind(|other| identity(other) == identity(&wanted))
    }
}
