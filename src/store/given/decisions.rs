//! Takes reviewers' decisions into a store, and gives them back in the order in which they were
//! made.

use std::fmt;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::state::State;
use crate::ids::{RecordId, ordered};
use crate::labels::{Decision, DecisionStorage, Label, Resolution, read_decisions};
use crate::store::Store;
use crate::store::db::tables::DECISIONS;
use crate::store::db::{Access, Action, row};
use crate::store::transaction::Transaction;
use crate::table::{Directory, Table};
use crate::{Error, Input, Result};

/// The maker of what no reviewer has decided.
pub(crate) const AUTOMATIC: &str = "auto";
/// The reviewer of a decision whose file names none.
const UNKNOWN: &str = "unknown";

/// Its label's rows are records, the earlier first.
pub(crate) struct StoredDecision {
    pub label: Label,
    pub reviewer: String,
    pub time: i64,
}

/// In the order in which they were made.
pub(crate) struct StoredDecisions(pub Vec<StoredDecision>);

impl StoredDecision {
    fn new(Label { rows: (a, b), is_same }: Label, reviewer: &str, time: i64) -> Self {
        Self { label: Label { rows: ordered(a, b), is_same }, reviewer: reviewer.into(), time }
    }

    fn triple(&self) -> (RecordId, RecordId, bool) {
        (self.label.rows.0, self.label.rows.1, self.label.is_same)
    }
}

impl StoredDecisions {
    pub fn read(tx: &mut Transaction) -> Result<Self> {
        let sql = "SELECT earlier, later, is_same, reviewer, decided_at
            FROM onefold_verdicts ORDER BY decided_at, number";
        let all = tx.database.collect(sql, |row| {
            let label = Label { rows: (row[0].id(), row[1].id()), is_same: row[2].integer() != 0 };
            StoredDecision::new(label, row[3].text(), row[4].integer())
        });
        all.map(Self)
    }

    /// Adds those of a file's decisions that were not added before, so that a file that is given
    /// every night does not overrule what has been decided since. Gives any warning.
    pub fn import(
        &mut self,
        tx: &mut Transaction,
        input: &Input,
        directory: &Directory,
    ) -> Result<Option<String>> {
        let (decisions, warning) = read_decisions(input, directory)?;
        let dated: HashSet<_> =
            self.0.iter().map(|known| (known.triple(), &known.reviewer, known.time)).collect();
        let held: HashMap<_, _> = self
            .0
            .iter()
            .map(|known| ((known.label.rows, &known.reviewer), known.label.is_same))
            .collect();
        let mut fresh = Vec::new();
        let mut undated = IndexMap::new();
        for Decision { label, reviewer, time } in
            decisions.into_iter().filter(|own| own.label.rows.0 != own.label.rows.1)
        {
            let stored = StoredDecision::new(
                label,
                reviewer.as_deref().unwrap_or(UNKNOWN),
                time.unwrap_or(tx.now),
            );
            match time {
                Some(time) if dated.contains(&(stored.triple(), &stored.reviewer, time)) => {}
                Some(_) => fresh.push(stored),
                None => drop(undated.insert((stored.label.rows, stored.reviewer.clone()), stored)),
            }
        }
        // A line without a date is new if its reviewer last said otherwise, or nothing.
        fresh.extend(
            undated.into_values().filter(|own| {
                held.get(&(own.label.rows, &own.reviewer)) != Some(&own.label.is_same)
            }),
        );
        add(tx, &fresh)?;
        *self = Self::read(tx)?;
        Ok(warning)
    }

    pub fn labels(&self) -> Vec<Label> {
        self.0.iter().map(|stored| stored.label).collect()
    }

    pub fn triples(&self) -> Vec<(RecordId, RecordId, bool)> {
        self.0.iter().map(StoredDecision::triple).collect()
    }

    /// How many, from the first, are as the last run obeyed them. Order matters, as the later of
    /// two holds.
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

    /// The records of the decisions that were made or withdrawn since the last run.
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

/// Gives the first one's number.
fn add(tx: &mut Transaction, stored_decisions: &[StoredDecision]) -> Result<i64> {
    if stored_decisions.iter().any(|stored| stored.reviewer == AUTOMATIC) {
        return Err(Error::call(format!("no reviewer may be called `{AUTOMATIC}`"))
            .mend("choose another name"));
    }
    let first = tx.database.integer("SELECT max(number) FROM onefold_verdicts")? + 1;
    let rows = stored_decisions.iter().zip(first..).map(
        |(StoredDecision { label, reviewer, time }, number)| {
            row![number, label.rows.0, label.rows.1, label.is_same, &**reviewer, *time]
        },
    );
    tx.database.write(&DECISIONS, Action::Insert, rows).map(|()| first)
}

/// Where a review of a store keeps its decisions. Each decision is a short transaction, so runs go
/// on meanwhile.
pub(crate) struct DecisionsTable {
    pub store: Store,
    /// For each row of the table under review.
    pub records: Vec<RecordId>,
}

impl DecisionStorage for DecisionsTable {
    fn read(&self, _: &Table) -> Result<(Vec<Label>, Option<String>)> {
        let labels =
            StoredDecisions::read(&mut Transaction::open(&self.store, Access::Read)?)?.labels();
        Ok((by_rows(&labels, &self.records), None))
    }

    fn add(&self, decisions: &[Label], reviewer: &str, _: &Table) -> Result<Vec<u8>> {
        let mut tx = Transaction::open(&self.store, Access::Write)?;
        let stored = |&Label { rows: (a, b), is_same }: &Label| {
            StoredDecision::new(
                Label { rows: (self.records[a], self.records[b]), is_same },
                reviewer,
                tx.now,
            )
        };
        let stored_decisions: Vec<StoredDecision> = decisions.iter().map(stored).collect();
        let records: Vec<RecordId> =
            stored_decisions.iter().flat_map(|own| [own.label.rows.0, own.label.rows.1]).collect();
        let is_gone = |_| {
            Error::input("a record has been erased since the review began").mend("start it again")
        };
        tx.names(&records).map_err(is_gone)?;
        let first = add(&mut tx, &stored_decisions)?;
        tx.commit()?;
        Ok((first..).take(stored_decisions.len()).flat_map(i64::to_le_bytes).collect())
    }

    fn take_back(&self, receipt: &[u8]) -> Result<()> {
        let mut tx = Transaction::open(&self.store, Access::Write)?;
        let numbers = receipt.as_chunks().0.iter().map(|&number| row![i64::from_le_bytes(number)]);
        tx.database.write(&DECISIONS, Action::Delete("number"), numbers)?;
        tx.commit()
    }
}

/// Labels on records, as labels on the rows of a table of `records`.
pub(crate) fn by_rows(labels: &[Label], records: &[RecordId]) -> Vec<Label> {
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
    labels.iter().filter_map(placed).collect()
}

impl fmt::Display for DecisionsTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.store.address.fmt(f)
    }
}

impl fmt::Debug for DecisionsTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
