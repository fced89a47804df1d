//! Reviewers' decisions on pairs of records, as a store keeps them.

use foldhash::{HashMap, HashSet};

use super::state::State;
use crate::base::ids::{RecordId, RecordPair, ordered};
use crate::resolve::labels::{
    Decision, Label, MODEL_LABELLED, Resolution, read_decisions, read_withdrawals, times_of,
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
    pub fn new(Label { rows: (a, b), is_same }: Label, reviewer: &str, time: i64) -> Self {
        Self {
            label: Label { rows: ordered(a, b), is_same },
            reviewer: reviewer.into(),
            time,
            number: 0,
        }
    }

    pub fn is_model_labelled(&self) -> bool {
        self.reviewer.starts_with(MODEL_LABELLED)
    }

    fn triple(&self) -> (RecordId, RecordId, bool) {
        (self.label.rows.0, self.label.rows.1, self.label.is_same)
    }
}

impl StoredDecisions {
    pub fn read(tx: &mut Transaction) -> Result<Self> {
        let sql = "SELECT earlier, later, is_same, reviewer, decided_at, number
            FROM onefold_verdicts ORDER BY decided_at, number";
        let all = tx.database.collect(sql, |row| {
            let label = Label { rows: (row[0].id(), row[1].id()), is_same: row[2].integer() != 0 };
            StoredDecision {
                number: row[5].integer(),
                ..StoredDecision::new(label, row[3].text(), row[4].integer())
            }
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
        let known: HashSet<_> =
            self.0.iter().map(|known| (known.triple(), &*known.reviewer, known.time)).collect();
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
                Some(_) => !known.contains(&(stored.triple(), reviewer, time)),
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

    pub fn triples(&self) -> Vec<(RecordId, RecordId, bool)> {
        self.0.iter().map(StoredDecision::triple).collect()
    }

    /// Counts the decisions at the start of the list that the last run obeyed in the same order.
    /// Order matters, because the later of two decisions holds.
    fn settled(&self, state: &State) -> usize {
        self.0
            .iter()
            .zip(&state.obeyed)
            .take_while(|(stored, obeyed)| stored.triple() == **obeyed)
            .count()
    }

    pub fn fresh<'a>(&'a self, state: &State) -> &'a [StoredDecision] {
        &self.0[self.settled(state)..]
    }

    /// Returns the records that are named by a decision which was made or withdrawn since the last
    /// run.
    pub fn redecided(&self, state: &State) -> Vec<RecordId> {
        let changed = self
            .fresh(state)
            .iter()
            .map(StoredDecision::triple)
            .chain(state.obeyed[self.settled(state)..].iter().copied());
        changed.flat_map(|(a, b, _)| [a, b]).collect::<HashSet<_>>().into_iter().collect()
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
        |(StoredDecision { label, reviewer, time, .. }, number)| {
            row![number, label.rows.0, label.rows.1, label.is_same, &**reviewer, *time]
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
