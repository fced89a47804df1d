//! Takes where decisions are kept, and gives those so far and a way for one reviewer to add more.

use crate::Result;
use crate::labels::{DecisionStorage, Label, Resolution};
use crate::table::Table;

pub(super) struct DecisionLog<'a> {
    pub storage: &'a dyn DecisionStorage,
    pub reviewer: &'a str,
    pub table: &'a Table,
    pub decisions: Vec<Label>,
    unknown: Option<String>,
}

/// What one write added, by which it can be taken back.
pub(super) struct Receipt {
    written: Vec<u8>,
    count: usize,
}

impl<'a> DecisionLog<'a> {
    pub fn open(
        storage: &'a dyn DecisionStorage,
        reviewer: &'a str,
        table: &'a Table,
    ) -> Result<Self> {
        let (decisions, unknown) = storage.read(table)?;
        Ok(Self { storage, reviewer, table, decisions, unknown })
    }

    pub fn warnings(&self) -> Result<Vec<String>> {
        let contradictions =
            Resolution::of(&self.decisions, |row| row).contradictions(self.table)?;
        Ok(self.unknown.iter().cloned().chain(contradictions).collect())
    }

    pub fn add(&mut self, decisions: &[Label]) -> Result<Receipt> {
        let written = self.storage.add(decisions, self.reviewer, self.table)?;
        self.decisions.extend(decisions);
        Ok(Receipt { written, count: decisions.len() })
    }

    pub fn take_back(&mut self, receipt: &Receipt) -> Result<()> {
        self.storage.take_back(&receipt.written)?;
        self.decisions.truncate(self.decisions.len() - receipt.count);
        Ok(())
    }
}
