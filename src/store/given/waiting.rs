//! Keeps decisions whose records an undo has taken out of the store.
//!
//! Such a record loses its number, so the decision waits under the two records' sources and ids. It
//! holds again once a batch has brought both back.

use super::decisions::{self, StoredDecision, StoredDecisions};
use super::records::RecordList;
use crate::Result;
use crate::io::table::RecordName;
use crate::store::db::tables::{DECISIONS, WAITING_DECISIONS};
use crate::store::db::{Action, row};
use crate::store::ingest::changes::Tracked;
use crate::store::transaction::Transaction;

/// A store's decisions, with the source and id of each one's two records.
pub(crate) struct NamedDecisions(StoredDecisions, Vec<RecordName>);

impl NamedDecisions {
    pub fn read(tx: &mut Transaction) -> Result<Self> {
        let all = StoredDecisions::read(tx)?;
        let records = Vec::from_iter(
            all.0.iter().flat_map(|decision| [decision.label.rows.0, decision.label.rows.1]),
        );
        Ok(Self(all, tx.names(&records)?))
    }

    /// Sets aside the decisions on records that the store no longer has, and returns how many there
    /// were.
    pub fn set_aside(self, tx: &mut Transaction) -> Result<usize> {
        let all = self.0.0.iter().zip(self.1.as_chunks().0);
        let gone = Vec::from_iter(
            all.filter(|(decision, _)| decision.label.rows.1 >= tx.state.next_record),
        );
        tx.database.write(
            &DECISIONS,
            Action::Delete("number"),
            gone.iter().map(|(decision, _)| row![decision.number]),
        )?;
        let rows = gone.iter().zip(tx.database.next_key(&WAITING_DECISIONS)?..).map(
            |((decision, [a, b]), number)| {
                row![
                    number,
                    &*a.source,
                    &*a.id,
                    &*b.source,
                    &*b.id,
                    decision.code(),
                    &*decision.reviewer,
                    decision.time
                ]
            },
        );
        tx.database.write(&WAITING_DECISIONS, Action::Insert, rows).map(|()| gone.len())
    }
}

/// Restores the waiting decisions whose records a batch has brought back.
pub(crate) fn restore(tx: &mut Transaction, tracked: &Tracked) -> Result<()> {
    if tracked.new_records().next().is_none() || tx.database.next_key(&WAITING_DECISIONS)? == 1 {
        return Ok(());
    }
    let directory = RecordList::read(tx, Some(tracked))?.directory(tx);
    let sql = "SELECT number, source_l, id_l, source_r, id_r, is_same, reviewer, decided_at
        FROM onefold_waiting_verdicts ORDER BY number";
    let found = tx.database.collect(sql, |row| {
        let record = |at: usize| directory.find(Some(row[at].text()), row[at + 1].text()).ok();
        let rows = (record(1)?, record(3)?);
        let stored =
            StoredDecision::decoded(rows, row[5].integer(), row[6].text(), row[7].integer());
        Some((row![row[0].integer()], stored))
    })?;
    let (numbers, restored): (Vec<_>, Vec<_>) = found.into_iter().flatten().unzip();
    tx.database.write(&WAITING_DECISIONS, Action::Delete("number"), numbers)?;
    decisions::add(tx, &restored)
}

/// Deletes the waiting decisions on records that are being erased, and returns how many there were.
pub(crate) fn forget(
    tx: &mut Transaction,
    is_erased: impl Fn(&str, &str) -> bool,
) -> Result<usize> {
    let sql = "SELECT number, source_l, id_l, source_r, id_r FROM onefold_waiting_verdicts";
    let named = tx.database.collect(sql, |row| {
        [1, 3]
            .iter()
            .any(|&at| is_erased(row[at].text(), row[at + 1].text()))
            .then(|| row![row[0].integer()])
    })?;
    let named = Vec::from_iter(named.into_iter().flatten());
    let count = named.len();
    tx.database.write(&WAITING_DECISIONS, Action::Delete("number"), named).map(|()| count)
}
