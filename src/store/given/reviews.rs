//! Keeps a review's decisions in a store. Each change is a short transaction, so runs go on
//! meanwhile.

use std::fmt;

use super::decisions::{StoredDecision, StoredDecisions, add, each_by_rows};
use crate::base::ids::RecordId;
use crate::resolve::labels::{Amendment, Decision, DecisionStorage, Label, Plan, Records};
use crate::store::Store;
use crate::store::db::tables::DECISIONS;
use crate::store::db::{Access, Action, row};
use crate::store::transaction::Transaction;
use crate::{Error, Result};

pub(crate) struct DecisionsTable {
    pub store: Store,
    /// For each row of the table under review.
    pub records: Vec<RecordId>,
}

impl DecisionsTable {
    fn decisions(&self, tx: &mut Transaction) -> Result<Vec<Decision>> {
        let stored = StoredDecisions::read(tx)?;
        let labels = each_by_rows(&stored.labels(), &self.records);
        let decision = |(own, label): (StoredDecision, Option<Label>)| {
            Some(Decision {
                label: label?,
                reviewer: Some(own.reviewer),
                time: Some(own.time),
                place: own.number as usize,
            })
        };
        Ok(stored.0.into_iter().zip(labels).filter_map(decision).collect())
    }
}

impl DecisionStorage for DecisionsTable {
    fn read(&self, _: &Records) -> Result<(Vec<Decision>, Option<String>)> {
        Ok((self.decisions(&mut Transaction::open(&self.store, Access::Read)?)?, None))
    }

    fn amend(&self, _: &Records, plan: Plan) -> Result<()> {
        let mut tx = Transaction::open(&self.store, Access::Write)?;
        let Amendment { added, withdrawn } = plan(self.decisions(&mut tx)?)?;
        let stored = |Decision { label, reviewer, time, .. }: Decision| {
            let label =
                Label { rows: (self.records[label.rows.0], self.records[label.rows.1]), ..label };
            StoredDecision::new(label, &reviewer.unwrap_or_default(), time.unwrap_or(tx.now))
        };
        let added = Vec::from_iter(added.into_iter().map(stored));
        let records =
            Vec::from_iter(added.iter().flat_map(|own| [own.label.rows.0, own.label.rows.1]));
        tx.names(&records).map_err(|_| {
            Error::input("one of these records has been erased").mend("go on to the next pair")
        })?;
        let numbers = withdrawn.iter().map(|own| row![own.place as i64]);
        tx.database.write(&DECISIONS, Action::Delete("number"), numbers)?;
        add(&mut tx, &added)?;
        tx.commit()
    }

    fn next_step(&self) -> String {
        "The next sync obeys the decisions, and one with --retrain learns from them too.".into()
    }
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
