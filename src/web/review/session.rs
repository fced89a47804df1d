//! Carries out what a reviewer does on the page: deciding or skipping a pair, splitting a cluster,
//! and undoing. Each action updates the saved decisions, the queue and the reviewer's history
//! together.

use foldhash::HashSet;

use super::history::{History, NamedDecision, NamedPair, Step};
use super::log::DecisionLog;
use super::{Draw, Queue, split};
use crate::base::ids::{RecordId, RecordPair, ordered};
use crate::resolve::labels::{Amendment, Decision, Label, Origin, answers_in};
use crate::{Error, Result};

pub(super) struct Session<'a> {
    pub queue: &'a mut dyn Queue,
    pub log: DecisionLog<'a>,
    pub history: &'a mut History,
    pub draw: Draw,
}

#[derive(Clone)]
pub(super) enum Action {
    /// Decides whether a pair is the same (`true`) or different. `None` means the next open pair.
    Decide(Option<RecordPair>, bool),
    /// Puts a pair aside without a decision. `None` means the next open pair.
    Skip(Option<RecordPair>),
    Undo,
    /// Takes back the answers that this reviewer has given on a pair.
    Withdraw(RecordPair),
    /// Takes back the split that this reviewer made at this time.
    WithdrawSplit(i64),
    /// Separates some records from the rest of their cluster. If `one_by_one` is set, they are
    /// separated from each other too.
    Part {
        rows: Vec<RecordId>,
        one_by_one: bool,
    },
}

impl Session<'_> {
    /// Reads the decisions again to take in other reviewers' work, and returns whether they had
    /// changed.
    pub fn catch_up(&mut self) -> Result<bool> {
        let before = self.log.labels();
        self.log.read_again()?;
        self.queue.follow(&self.log.labels());
        Ok(before != self.log.labels())
    }

    /// Returns the undecided pairs in two lists: those that the reviewer has skipped, and those
    /// still to come.
    pub fn open(&self) -> (Vec<RecordPair>, Vec<RecordPair>) {
        let skipped = self.history.skipped(&self.log.records).into_iter();
        let skipped: HashSet<_> = skipped.map(|(a, b)| ordered(a, b)).collect();
        self.queue.open().iter().partition(|&&(a, b)| skipped.contains(&ordered(a, b)))
    }

    pub fn next(&self) -> Option<RecordPair> {
        self.open().1.first().copied()
    }

    /// Carries out an action. An error of the kind `Call` means that the action no longer makes
    /// sense, for example because someone else has just decided the same pair.
    pub fn act(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Decide(pair, is_same) => self.decide(Label::new(self.asked(pair)?, is_same)),
            Action::Skip(pair) => {
                self.history
                    .steps
                    .push(Step::Skipped(NamedPair::new(self.asked(pair)?, &self.log.records)?));
                Ok(())
            }
            Action::Undo => self.undo(),
            Action::Withdraw((a, b)) => self.withdraw(|Decision { label, .. }| {
                label.origin != Origin::Split && label.pair() == ordered(a, b)
            }),
            Action::WithdrawSplit(made) => self.withdraw(|Decision { label, time, .. }| {
                label.origin == Origin::Split && *time == Some(made)
            }),
            Action::Part { rows, one_by_one } => self.amend(|log, queue, standing| {
                let labels = split::labels(queue, &rows, one_by_one)?;
                Ok(Amendment { added: log.sign_split(labels, standing), withdrawn: Vec::new() })
            }),
        }
    }

    /// Counts the answers that the run does not know yet. A split counts once.
    pub fn answered(&self) -> usize {
        let is_news = self.queue.news();
        let mut pairs = HashSet::default();
        let is_counted = |answer: &&[Decision]| {
            let first = answer[0].label;
            let is_latest = first.origin == Origin::Split || pairs.insert(first.pair());
            is_latest && answer.iter().any(|decision| is_news(decision.label))
        };
        answers_in(&self.log.decisions).rev().filter(is_counted).count()
    }

    fn withdraw(&mut self, is_meant: impl Fn(&Decision) -> bool) -> Result<()> {
        self.amend(|log, _, standing| {
            Ok(Amendment { withdrawn: log.by_reviewer(standing, &is_meant), added: Vec::new() })
        })
    }

    fn asked(&self, pair: Option<RecordPair>) -> Result<RecordPair> {
        let pair = pair.or_else(|| self.next()).filter(|&pair| self.queue.admits(pair));
        pair.ok_or_else(|| Error::call("there is no such pair"))
    }

    /// Saves a decision, in place of this reviewer's earlier ones that cannot stand beside it. The
    /// reviewer answered what the page showed, so the decision is refused if someone else has since
    /// changed the pair's decision or its clusters.
    fn decide(&mut self, label: Label) -> Result<()> {
        let situation = |queue: &dyn Queue, decisions: &[Decision]| {
            let holding = decisions.iter().rfind(|decision| decision.label.pair() == label.pair());
            let sizes = queue.clusters().map(|findings| {
                [label.rows.0, label.rows.1].map(|row| findings.cluster_of(row).len())
            });
            let is_settled = queue.clusters().map(|findings| findings.obeyed()(label.rows));
            (holding.map(|decision| decision.label.is_same), sizes, is_settled)
        };
        let shown = situation(self.queue, &self.log.decisions);
        self.amend(|log, queue, standing| match situation(queue, standing) == shown {
            true => Ok(Amendment {
                added: vec![log.sign(label)],
                withdrawn: log.by_reviewer(standing, |earlier| {
                    let is_repeated = earlier.label.pair() == label.pair();
                    earlier.label.origin != Origin::Split
                        && (is_repeated || queue.excludes(label, earlier.label))
                }),
            }),
            false => {
                Err(Error::call("someone else has just decided on these records or their clusters"))
            }
        })
    }

    /// Changes the decisions as `plan` says, and records the change in the history so that it can
    /// be undone.
    fn amend(
        &mut self,
        plan: impl Fn(&DecisionLog, &dyn Queue, &[Decision]) -> Result<Amendment>,
    ) -> Result<()> {
        let Self { queue, log, history, .. } = self;
        let mut step = None;
        log.amend(|log, standing| {
            queue.follow(&log.labels_with(&standing));
            let amendment = plan(log, *queue, &standing)?;
            let named = |decisions| NamedDecision::all(decisions, &log.records);
            step = Some(Step::Saved {
                added: named(&amendment.added)?,
                withdrawn: named(&amendment.withdrawn)?,
            });
            Ok(amendment)
        })?;
        history.steps.extend(step);
        Ok(())
    }

    fn undo(&mut self) -> Result<()> {
        if let Some(Step::Saved { added, withdrawn }) = self.history.steps.last() {
            self.log.amend(|log, standing| {
                let found = added.iter().filter_map(|named| named.among(&standing, &log.records));
                Ok(Amendment {
                    withdrawn: found.cloned().collect(),
                    added: withdrawn
                        .iter()
                        .filter_map(|named| named.decision(&log.records))
                        .collect(),
                })
            })?;
        }
        self.history.steps.pop();
        Ok(())
    }
}
