//! Takes where decisions are kept, and gives those so far and a way for one reviewer to change
//! them.

use crate::Result;
use crate::base::clock;
use crate::io::table::{Directory, Table};
use crate::resolve::labels::{
    Amendment, Decision, DecisionStorage, DecisionsFile, Label, Records, Resolution,
    time_to_overrule,
};

pub(super) enum Storage<'a> {
    /// The run's.
    Own(&'a dyn DecisionStorage),
    Named(DecisionsFile),
}

pub(super) struct DecisionLog<'a> {
    storage: Storage<'a>,
    pub reviewer: &'a str,
    pub records: Records<'a>,
    /// Everyone's, as they were last read.
    pub decisions: Vec<Decision>,
    unknown: Option<String>,
}

impl<'a> DecisionLog<'a> {
    pub fn open(storage: Storage<'a>, reviewer: &'a str, table: &'a Table) -> Result<Self> {
        let records = Records { table, directory: Directory::of(table)? };
        let mut log = Self { storage, reviewer, records, decisions: Vec::new(), unknown: None };
        log.read_again().map(|()| log)
    }

    pub fn storage(&self) -> &dyn DecisionStorage {
        match &self.storage {
            Storage::Own(own) => *own,
            Storage::Named(file) => file,
        }
    }

    pub fn read_again(&mut self) -> Result<()> {
        (self.decisions, self.unknown) = self.storage().read(&self.records)?;
        Ok(())
    }

    pub fn labels(&self) -> Vec<Label> {
        labels(&self.decisions)
    }

    pub fn warnings(&self) -> Result<Vec<String>> {
        let contradictions =
            Resolution::of(&self.labels(), |row| row).contradictions(self.records.table)?;
        Ok(self.unknown.iter().cloned().chain(contradictions).collect())
    }

    /// As this reviewer's, of this moment.
    pub fn sign(&self, label: Label) -> Decision {
        let time = time_to_overrule(&self.decisions, label, clock::now());
        Decision { label, reviewer: Some(self.reviewer.into()), time: Some(time), place: 0 }
    }

    pub fn is_own(&self, decision: &Decision) -> bool {
        decision.reviewer.as_deref() == Some(self.reviewer)
    }

    /// `plan` takes the decisions as they stand, which nobody can change until its amendment is
    /// made.
    pub fn amend(
        &mut self,
        mut plan: impl FnMut(&Self, Vec<Decision>) -> Result<Amendment>,
    ) -> Result<()> {
        self.storage().amend(&self.records, &mut |standing| plan(self, standing))?;
        self.read_again()
    }
}

pub(super) fn labels(decisions: &[Decision]) -> Vec<Label> {
    decisions.iter().map(|decision| decision.label).collect()
}
