//! Reviewers' decisions on pairs of records, as a store keeps them.

use foldhash::{HashMap, HashSet};

use super::state::{Obeyed, State};
use crate::base::ids::{RecordId, RecordPair};
use crate::resolve::labels::{
    Decision, Label, MODEL_LABELLED, Origin, Resolution, read_decisions, read_withdrawals, times_of,
};

use crate::io::table::Directory;
use crate::store::db::tables::DECISIONS;
use crate::store::db::{Action, row};
use crate::store::transaction::Transaction;
use crate::{Error, Input, Result};

/// The name under which the views list what the model decided, so no reviewer may have it.
pub(crate) const AUTOMATIC: &str = "auto";
/// The reviewer's name for a decision whose file gives none.
const UNKNOWN: &str = "unknown";

/// A decision in a store. Its label names the two records by their lasting numbers, the earlier
/// first.
pub(crate) struct StoredDecision {
    pub label: Label,
    pub reviewer: String,
    pub time: i64,
    /// The decision's key in the database, or zero until it is stored.
    pub number: i64,
}

/// All of a store's decisions, in the order in which they were made.
pub(crate) struct StoredDecisions(pub Vec<StoredDecision>);

impl StoredDecision {
    pub fn new(label: Label, reviewer: &str, time: i64) -> Self {
        let label = Label { rows: label.pair(), ..label };
        Self { label, reviewer: reviewer.into(), time, number: 0 }
    }

    /// Restores a decision whose `is_same` column holds this [code](Self::code).
    pub fn decoded(rows: RecordPair, code: i64, reviewer: &str, time: i64) -> Self {
        let origin = match code {
            2.. => Origin::Split,
            _ if reviewer.starts_with(MODEL_LABELLED) => Origin::Judge,
            _ => Origin::Pair,
        };
        Self::new(Label { rows, is_same: code % 2 == 1, origin }, reviewer, time)
    }

    /// Returns what the column `is_same` holds: 0 for different and 1 for same, or 2 more in a split.
    pub fn code(&self) -> i64 {
        i64::from(self.label.is_same) + 2 * i64::from(self.label.origin == Origin::Split)
    }

    pub fn is_model_labelled(&self) -> bool {
        self.reviewer.starts_with(MODEL_LABELLED)
    }
}

impl StoredDecisions {
    pub fn read(tx: &mut Transaction) -> Result<Self> {
        let sql = "SELECT earlier, later, is_same, reviewer, decided_at, number
            FROM onefold_verdicts ORDER BY decided_at, number";
        let all = tx.database.collect(sql, |row| {
            let rows = (row[0].id(), row[1].id());
            let stored =
                StoredDecision::decoded(rows, row[2].integer(), row[3].text(), row[4].integer());
            StoredDecision { number: row[5].integer(), ..stored }
        });
        all.map(Self)
    }

    /// Adds a file's decisions, and returns any warning about the file. Lines that were added
    /// before are skipped, so that a file which is given every night does not overrule later
    /// decisions.
    pub fn import(
        &mut self,
        tx: &mut Transaction,
        input: &Input,
        directory: &Directory,
    ) -> Result<Option<String>> {
        let (decisions, warning) = read_decisions(input, directory)?;
        self.withdraw(tx, &read_withdrawals(input, directory)?)?;
        let key = |stored: &StoredDecision| (stored.label.rows, stored.code(), stored.time);
        let known = HashSet::from_iter(self.0.iter().map(|known| (key(known), &*known.reviewer)));
        let mut last_said: HashMap<_, _> = self
            .0
            .iter()
            .map(|known| ((known.label.rows, &*known.reviewer), known.label.is_same))
            .collect();
        fn question(decision: &Decision) -> (RecordPair, &str) {
            (decision.label.pair(), decision.reviewer.as_deref().unwrap_or(UNKNOWN))
        }
        let last_lines: HashMap<_, _> =
            decisions.iter().map(|decision| (question(decision), decision.place)).collect();
        let mut fresh = Vec::new();
        for (decision, time) in decisions.iter().zip(times_of(&decisions, tx.now)) {
            let asked @ ((a, b), reviewer) = question(decision);
            let is_same = decision.label.is_same;
            let stored = StoredDecision::new(decision.label, reviewer, time);
            let is_new = match decision.time {
                Some(_) => !known.contains(&(key(&stored), reviewer)),
                // An undated line is new only if it is the file's last from that reviewer on that
                // pair, and the store has no such answer from them as their latest.
                None => {
                    last_lines[&asked] == decision.place && last_said.get(&asked) != Some(&is_same)
                }
            };
            if is_new && a != b {
                last_said.insert(asked, is_same);
                fresh.push(stored);
            }
        }
        add(tx, &fresh)?;
        *self = Self::read(tx)?;
        Ok(warning)
    }

    /// Removes the decisions that a file gave earlier and now takes back.
    fn withdraw(&mut self, tx: &mut Transaction, withdrawals: &[Decision]) -> Result<()> {
        let withdrawn: HashSet<_> = withdrawals
            .iter()
            .map(|withdrawal| {
                (withdrawal.label.pair(), withdrawal.reviewer.as_deref(), withdrawal.time)
            })
            .collect();
        let gone = self.0.extract_if(.., |stored| {
            withdrawn.contains(&(stored.label.rows, Some(&stored.reviewer), Some(stored.time)))
        });
        tx.database.write(
            &DECISIONS,
            Action::Delete("number"),
            gone.map(|stored| row![stored.number]),
        )
    }

    pub fn labels(&self) -> Vec<Label> {
        self.0.iter().map(|stored| stored.label).collect()
    }

    pub fn as_obeyed(&self) -> Vec<Obeyed> {
        self.0.iter().map(|stored| Obeyed::of(stored.label)).collect()
    }

    /// Counts the decisions at the start of the list that the last run obeyed in the same order.
    /// Order matters, because the later of two decisions holds.
    fn settled(&self, state: &State) -> usize {
        self.0
            .iter()
            .zip(&state.obeyed)
            .take_while(|(stored, obeyed)| stored.label == obeyed.label())
            .count()
    }

    pub fn fresh<'a>(&'a self, state: &State) -> &'a [StoredDecision] {
        &self.0[self.settled(state)..]
    }

    /// Returns the records that are named by a decision which was made or withdrawn since the last
    /// run.
    pub fn redecided(&self, state: &State) -> Vec<RecordId> {
        let withdrawn = state.obeyed[self.settled(state)..].iter().map(|obeyed| obeyed.label());
        let changed = self.fresh(state).iter().map(|stored| stored.label).chain(withdrawn);
        let records = HashSet::from_iter(changed.flat_map(|label| [label.rows.0, label.rows.1]));
        records.into_iter().collect()
    }

    pub fn contradictions(&self, tx: &mut Transaction) -> Result<Vec<String>> {
        Resolution::of(&self.labels(), |record| record)
            .contradictions_among(|records| tx.names(records))
    }
}

pub(crate) fn add(tx: &mut Transaction, stored_decisions: &[StoredDecision]) -> Result<()> {
    if stored_decisions.iter().any(|stored| stored.reviewer == AUTOMATIC) {
        return Err(Error::call(format!("no reviewer may be called `{AUTOMATIC}`"))
            .mend("choose another name"));
    }
    let first = tx.database.next_key(&DECISIONS)?;
    let rows = stored_decisions.iter().zip(first..).map(
        |(stored @ StoredDecision { label, reviewer, time, .. }, number)| {
            row![number, label.rows.0, label.rows.1, stored.code(), &**reviewer, *time]
        },
    );
    tx.database.write(&DECISIONS, Action::Insert, rows)
}

/// Restates labels for a table whose rows hold `records`: each record's number becomes its row. A
/// label on a record that the table lacks is dropped.
pub(crate) fn by_rows(labels: &[Label], records: &[RecordId]) -> Vec<Label> {
    each_by_rows(labels, records).into_iter().flatten().collect()
}

/// Restates labels as [`by_rows`] does, but keeps a `None` in the place of each that is dropped.
pub(super) fn each_by_rows(labels: &[Label], records: &[RecordId]) -> Vec<Option<Label>> {
    let named: HashSet<RecordId> =
        labels.iter().flat_map(|label| [label.rows.0, label.rows.1]).collect();
    let rows: HashMap<RecordId, RecordId> = records
        .iter()
        .copied()
        .zip(RecordId::all(records.len()))
        .filter(|(record, _)| named.contains(record))
        .collect();
    let placed = |label: &Label| {
        Some(Label { rows: (*rows.get(&label.rows.0)?, *rows.get(&label.rows.1)?), ..*label })
    };
    labels.iter().map(placed).collect()
}
