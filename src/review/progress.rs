//! Takes a list of pairs and a reviewer's answers, and gives the pairs that are still open.

use std::time::SystemTime;

use super::Queue;
use super::log::{DecisionLog, Receipt};
use crate::Result;
use crate::ids::RecordPair;
use crate::labels::Label;

pub(super) struct ReviewProgress<'a> {
    pub queue: &'a dyn Queue,
    pub log: DecisionLog<'a>,
    pub is_calibration: bool,
    /// Changes with each answer and each start. A page carries it, so that a stale one saves
    /// nothing.
    pub turn: u64,
    /// For each pair that was shown and answered, its position and what was saved; nothing for a
    /// skip.
    answered: Vec<(usize, Option<Receipt>)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answer {
    Same,
    Different,
    Skip,
    Undo,
}

impl<'a> ReviewProgress<'a> {
    pub fn new(queue: &'a dyn Queue, log: DecisionLog<'a>, is_calibration: bool) -> Self {
        let turn = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64);
        Self { queue, log, is_calibration, turn, answered: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.queue.pairs().len()
    }

    pub fn can_undo(&self) -> bool {
        !self.answered.is_empty()
    }

    pub fn skipped(&self) -> usize {
        self.answered.iter().filter(|(_, saved)| saved.is_none()).count()
    }

    /// The pairs still to come, with their positions.
    pub fn open(&self) -> impl Iterator<Item = (usize, RecordPair)> {
        let is_settled = self.queue.settled_by(&self.log.decisions);
        let passed = self.answered.last().map_or(0, |&(position, _)| position + 1);
        let ahead = self.queue.pairs().iter().copied().enumerate().skip(passed);
        ahead.filter(move |&(_, rows)| !is_settled(rows))
    }

    pub fn answer(&mut self, answer: Answer) -> Result<()> {
        self.turn += 1;
        if answer == Answer::Undo {
            if let Some((_, Some(receipt))) = self.answered.last() {
                self.log.take_back(receipt)?;
            }
            self.answered.pop();
            return Ok(());
        }
        let Some((position, rows)) = self.open().next() else { return Ok(()) };
        let decision = [Label { rows, is_same: answer == Answer::Same }];
        let saved = (answer != Answer::Skip).then(|| self.log.add(&decision));
        self.answered.push((position, saved.transpose()?));
        Ok(())
    }
}
