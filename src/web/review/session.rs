//! Takes what a reviewer does on the page, and gives it to the decisions and the queue.

use foldhash::HashSet;

use super::history::{History, NamedDecision, NamedPair, Step};
use super::log::{DecisionLog, labels};
use super::{Draw, Queue};
use crate::base::ids::{ProfileId, RecordId, RecordPair, ordered};
use crate::resolve::labels::{Amendment, Decision, Label};
use crate::{Error, Result};

pub(super) struct Session<'a> {
    pub queue: &'a mut dyn Queue,
    pub log: DecisionLog<'a>,
    pub history: &'a mut History,
    pub draw: Draw,
}

#[derive(Clone)]
pub(super) enum Action {
    /// Without a pair, these are on the next.
    Decide(Option<RecordPair>, bool),
    Skip(Option<RecordPair>),
    Undo,
    /// Takes back the reviewer's own decisions on a pair.
    Withdraw(RecordPair),
    /// Parts some records from the rest of their cluster, and from each other too if `one_by_one`.
    Part {
        rows: Vec<RecordId>,
        one_by_one: bool,
    },
}

impl Session<'_> {
    /// Takes in what others have decided, and says whether there was anything.
    pub fn catch_up(&mut self) -> Result<bool> {
        let before = self.log.labels();
        self.log.read_again()?;
        self.queue.follow(&self.log.labels());
        Ok(before != self.log.labels())
    }

    /// The open pairs that were skipped, and those still to come.
    pub fn open(&self) -> (Vec<RecordPair>, Vec<RecordPair>) {
        let skipped = self.history.skipped(&self.log.records).into_iter();
        let skipped: HashSet<_> = skipped.map(|(a, b)| ordered(a, b)).collect();
        self.queue.open().iter().partition(|&&(a, b)| skipped.contains(&ordered(a, b)))
    }

    pub fn next(&self) -> Option<RecordPair> {
        self.open().1.first().copied()
    }

    /// An error of the kind `Call` means that the action no longer fits.
    pub fn act(&mut self, action: Action) -> Result<()> {
        match action {
            Action::Decide(pair, is_same) => {
                self.decide(Label { rows: self.asked(pair)?, is_same })
            }
            Action::Skip(pair) => {
                self.history
                    .steps
                    .push(Step::Skipped(NamedPair::new(self.asked(pair)?, &self.log.records)?));
                Ok(())
            }
            Action::Undo => self.undo(),
            Action::Withdraw((a, b)) => self.amend(|log, _, standing| {
                Ok(Amendment { withdrawn: own_on(ordered(a, b), log, standing), added: Vec::new() })
            }),
            Action::Part { rows, one_by_one } => self.amend(|log, queue, _| {
                let added =
                    parting(queue, &rows, one_by_one)?.into_iter().map(|label| log.sign(label));
                Ok(Amendment { added: added.collect(), withdrawn: Vec::new() })
            }),
        }
    }

    fn asked(&self, pair: Option<RecordPair>) -> Result<RecordPair> {
        let pair = pair.or_else(|| self.next()).filter(|&pair| self.queue.admits(pair));
        pair.ok_or_else(|| Error::call("there is no such pair"))
    }

    /// The answer was to what the page showed, so it is refused if others have changed that.
    fn decide(&mut self, label: Label) -> Result<()> {
        let situation = |queue: &dyn Queue, decisions: &[Decision]| {
            let holding = decisions.iter().rfind(|own| own.label.pair() == label.pair());
            let sizes = queue
                .clusters()
                .map(|now| [label.rows.0, label.rows.1].map(|row| now.cluster_of(row).len()));
            let is_settled = queue.clusters().map(|now| now.obeyed()(label.rows));
            (holding.map(|own| own.label.is_same), sizes, is_settled)
        };
        let shown = situation(self.queue, &self.log.decisions);
        self.amend(|log, queue, standing| match situation(queue, standing) == shown {
            true => Ok(Amendment {
                added: vec![log.sign(label)],
                withdrawn: own_on(label.pair(), log, standing),
            }),
            false => {
                Err(Error::call("someone else has just decided on these records or their clusters"))
            }
        })
    }

    fn amend(
        &mut self,
        plan: impl Fn(&DecisionLog, &dyn Queue, &[Decision]) -> Result<Amendment>,
    ) -> Result<()> {
        let Self { queue, log, history, .. } = self;
        let mut step = None;
        log.amend(|log, standing| {
            queue.follow(&labels(&standing));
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
                let found = added.iter().filter_map(|own| own.among(&standing, &log.records));
                Ok(Amendment {
                    withdrawn: found.cloned().collect(),
                    added: withdrawn.iter().filter_map(|own| own.decision(&log.records)).collect(),
                })
            })?;
        }
        self.history.steps.pop();
        Ok(())
    }
}

fn own_on(pair: RecordPair, log: &DecisionLog, standing: &[Decision]) -> Vec<Decision> {
    standing.iter().filter(|own| own.label.pair() == pair && log.is_own(own)).cloned().collect()
}

fn parting(queue: &dyn Queue, rows: &[RecordId], one_by_one: bool) -> Result<Vec<Label>> {
    let now = queue.clusters().ok_or_else(|| Error::call("there are no clusters here"))?;
    let chosen =
        Vec::from_iter(rows.iter().filter_map(|row| now.profile_of.get(row.index()).copied()));
    let first = *chosen.first().ok_or_else(|| Error::call("no record is ticked"))?;
    /// Each two of them need a decision.
    const MOST_ONE_BY_ONE: usize = 30;
    if one_by_one && chosen.len() > MOST_ONE_BY_ONE {
        return Err(Error::call(format!(
            "at most {MOST_ONE_BY_ONE} records can be taken out at once; split them off first"
        )));
    }
    let mut members = now.profiles_in(now.entity_of(first));
    // A part's first profile is named in the decisions, and the rest of it gathers around that.
    members.sort_by_key(|&member| std::cmp::Reverse(now.profiles.records[member].len()));
    let (leaving, staying): (Vec<ProfileId>, _) =
        members.into_iter().partition(|own| chosen.contains(own));
    let mut parts = vec![staying];
    parts.extend(leaving.chunks(if one_by_one { 1 } else { leaving.len() }).map(Vec::from));
    let decisions = now.decisions_to_part(&now.obeyed_labels(), &parts);
    if decisions.is_empty() { Err(Error::call("every record is ticked")) } else { Ok(decisions) }
}
