//! The decisions so far, and those that one reviewer adds.

use crate::Result;
use crate::labels::{Book, Label, Resolution};
use crate::table::Table;

pub(super) struct Journal<'a> {
    pub book: &'a dyn Book,
    pub reviewer: &'a str,
    pub decisions: Vec<Label>,
    unknown: Option<String>,
}

/// What one write added, by which it can be taken back.
pub(super) struct Receipt {
    written: Vec<u8>,
    count: usize,
}

impl<'a> Journal<'a> {
    pub fn open(book: &'a dyn Book, reviewer: &'a str, table: &Table) -> Result<Self> {
        let (decisions, unknown) = book.read(table)?;
        Ok(Self { book, reviewer, decisions, unknown })
    }

    pub fn warnings(&self, table: &Table) -> Result<Vec<String>> {
        let contradictions = Resolution::of(&self.decisions, |row| row).contradictions(table)?;
        Ok(self.unknown.iter().cloned().chain(contradictions).collect())
    }

    pub fn add(&mut self, decisions: &[Label], table: &Table) -> Result<Receipt> {
        let written = self.book.add(decisions, self.reviewer, table)?;
        self.decisions.extend(decisions);
        Ok(Receipt { written, count: decisions.len() })
    }

    pub fn take_back(&mut self, receipt: &Receipt) -> Result<()> {
        self.book.take_back(&receipt.written)?;
        self.decisions.truncate(self.decisions.len() - receipt.count);
        Ok(())
    }
}
