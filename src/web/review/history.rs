//! What one reviewer has done since the server started. It goes by the records' names, so it
//! outlasts the run that was on show.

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

pub(super) struct NamedPair(Vec<RecordName>);

pub(super) struct NamedDecision(NamedPair, Decision);

impl History {
    /// Those of the skipped pairs whose records are still there, the earliest first.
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
        let named =
            |own: &Decision| Ok(Self(NamedPair::new(own.label.rows, records)?, own.clone()));
        decisions.iter().map(named).collect()
    }

    /// On today's rows.
    pub fn decision(&self, records: &Records) -> Option<Decision> {
        let Self(pair, then) = self;
        Some(Decision { label: Label { rows: pair.rows(records)?, ..then.label }, ..then.clone() })
    }

    /// The very decision, if it still stands. Its place may have passed to someone else's.
    pub fn among<'a>(&self, standing: &'a [Decision], records: &Records) -> Option<&'a Decision> {
        let own = self.decision(records)?;
        let identity =
            |of: &Decision| (of.label.pair(), of.label.is_same, of.reviewer.clone(), of.time);
        standing.iter().rfind(|other| identity(other) == identity(&own))
    }
}
