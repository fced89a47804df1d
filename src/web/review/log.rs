//! One reviewer's access to the decisions: reads everyone's, and adds or withdraws decisions in the
//! reviewer's name.

use crate::Result;
use crate::base::clock;
use crate::io::table::{Directory, Table};
use crate::resolve::labels::{
    Amendment, Decision, DecisionStorage, DecisionsFile, Judged, Label, Records, Resolution,
    left_open_by, time_to_overrule, time_to_split,
};

/// Where a review keeps its decisions.
pub(super) enum Storage<'a> {
    /// The place where the run keeps its decisions: a file in its folder, or its store.
    OfRun(&'a dyn DecisionStorage),
    /// A separate file, which is one that the user has named or the file of an audit's answers.
    Named(DecisionsFile),
}

pub(super) struct DecisionLog<'a> {
    storage: Storage<'a>,
    pub reviewer: &'a str,
    pub records: Records<'a>,
    /// All reviewers' decisions, as they were when last read.
    pub decisions: Vec<Decision>,
    /// The answers of a judge that the run obeyed. Any person's decision overrules them.
    judged: Vec<Judged>,
    /// A warning about decisions on records that the run does not have.
    unknown_records: Option<String>,
}

impl<'a> DecisionLog<'a> {
    pub fn open(storage: Storage<'a>, reviewer: &'a str, table: &'a Table) -> Result<Self> {
        let records = Records { table, directory: Directory::of(table)? };
        let mut log = Self {
            storage,
            reviewer,
            records,
            decisions: Vec::new(),
            judged: Vec::new(),
            unknown_records: None,
        };
        log.read_again().map(|()| log)
    }

    pub fn with_judged(self, mut judged: Vec<Judged>) -> Self {
        judged.retain(|Judged { rows: (a, b), .. }| a.max(b).index() < self.records.table.len());
        Self { judged, ..self }
    }

    /// Returns the judge's answers that some decisions leave standing.
    pub fn judged_beside(&self, decisions: &[Decision]) -> Vec<&Judged> {
        let mut is_open = left_open_by(&labels(decisions));
        self.judged.iter().filter(|judged| is_open(judged.label())).collect()
    }

    /// Returns all that the next run would obey with these decisions, including a judge's answers.
    pub fn labels_with(&self, decisions: &[Decision]) -> Vec<Label> {
        let judged = self.judged_beside(decisions).into_iter().map(Judged::label);
        labels(decisions).into_iter().chain(judged).collect()
    }

    pub fn storage(&self) -> &dyn DecisionStorage {
        match &self.storage {
            Storage::OfRun(storage) => *storage,
            Storage::Named(file) => file,
        }
    }

    pub fn read_again(&mut self) -> Result<()> {
        (self.decisions, self.unknown_records) = self.storage().read(&self.records)?;
        Ok(())
    }

    pub fn labels(&self) -> Vec<Label> {
        self.labels_with(&self.decisions)
    }

    pub fn warnings(&self) -> Result<Vec<String>> {
        let contradictions =
            Resolution::of(&self.labels(), |row| row).contradictions(self.records.table)?;
        Ok(self.unknown_records.iter().cloned().chain(contradictions).collect())
    }

    /// Makes a label into a decision by this reviewer, timed so that it overrules any earlier
    /// decision on the pair.
    pub fn sign(&self, label: Label) -> Decision {
        let time = time_to_overrule(&self.decisions, label, clock::now());
        Decision { label, reviewer: Some(self.reviewer.into()), time: Some(time), place: 0 }
    }

    /// Makes the labels of a split into this reviewer's decisions, later than all those `standing`.
    pub fn sign_split(&self, labels: Vec<Label>, standing: &[Decision]) -> Vec<Decision> {
        let time = Some(time_to_split(standing, clock::now()));
        let sign = |label| Decision { label, reviewer: Some(self.reviewer.into()), time, place: 0 };
        labels.into_iter().map(sign).collect()
    }

    /// Returns those of some decisions that this reviewer made, and that `is_meant` picks.
    pub fn by_reviewer(
        &self,
        decisions: &[Decision],
        is_meant: impl Fn(&Decision) -> bool,
    ) -> Vec<Decision> {
        let is_picked = |decision: &&Decision| self.is_by_reviewer(decision) && is_meant(decision);
        decisions.iter().filter(is_picked).cloned().collect()
    }

    pub fn is_by_reviewer(&self, decision: &Decision) -> bool {
        decision.reviewer.as_deref() == Some(self.reviewer)
    }

    /// Changes the decisions. `plan` receives the current decisions and returns what to add and
    /// withdraw. The storage stays locked meanwhile, so nobody else's change can come between.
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
