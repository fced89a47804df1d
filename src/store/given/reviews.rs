//! Lets the review page keep its decisions in a store. Each change is a short transaction, so syncs
//! can run while someone reviews.

use std::fmt;

use foldhash::HashMap;

use super::answers;
use super::decisions::{StoredDecision, StoredDecisions, add, each_by_rows};
use crate::assess::judge::Answer;
use crate::base::ids::RecordId;
use crate::resolve::labels::{Amendment, Decision, DecisionStorage, Judged, Label, Plan, Records};
use crate::store::Store;
use crate::store::db::tables::DECISIONS;
use crate::store::db::{Access, Action, row};
use crate::store::transaction::Transaction;
use crate::{Error, Result};

pub(crate) struct DecisionsTable {
    pub store: Store,
    /// The record in each row of the table under review.
    pub records: Vec<RecordId>,
}

impl DecisionsTable {
    fn decisions(&self, tx: &mut Transaction) -> Result<Vec<Decision>> {
        let mut stored = StoredDecisions::read(tx)?;
        stored.0.retain(|decision| !decision.is_model_labelled());
        let labels = each_by_rows(&stored.labels(), &self.records);
        let decision = |(stored, label): (StoredDecision, Option<Label>)| {
            Some(Decision {
                label: label?,
                reviewer: Some(stored.reviewer),
                time: Some(stored.time),
                place: stored.number as usize,
            })
        };
        Ok(stored.0.into_iter().zip(labels).filter_map(decision).collect())
    }
}

impl DecisionStorage for DecisionsTable {
    fn read(&self, _: &Records) -> Result<(Vec<Decision>, Option<String>)> {
        Ok((self.decisions(&mut Transaction::open(&self.store, Access::Read)?)?, None))
    }

    fn judged(&self) -> Result<Vec<Judged>> {
        let tx = &mut Transaction::open(&self.store, Access::Read)?;
        let mut stored = StoredDecisions::read(tx)?;
        stored.0.retain(StoredDecision::is_model_labelled);
        let labels = stored.labels();
        let names = tx
            .names(&Vec::from_iter(labels.iter().flat_map(|label| [label.rows.0, label.rows.1])))?;
        let mut reasons = HashMap::default();
        for Answer { mut records, reviewer, reason, .. } in answers::read(tx)? {
            records.sort();
            reasons.insert((records, reviewer), reason);
        }
        let all = stored.0.into_iter().zip(each_by_rows(&labels, &self.records));
        let judged = all.zip(names.as_chunks::<2>().0).filter_map(|((stored, label), names)| {
            let mut records = names.clone().map(|name| [name.source, name.id]);
            records.sort();
            let reason = reasons.remove(&(records, stored.reviewer.clone())).unwrap_or_default();
            Some(Judged {
                rows: label?.rows,
                is_same: label?.is_same,
                reviewer: stored.reviewer,
                reason,
            })
        });
        Ok(judged.collect())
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
        let records = Vec::from_iter(
            added.iter().flat_map(|decision| [decision.label.rows.0, decision.label.rows.1]),
        );
        tx.names(&records).map_err(|_| {
            Error::input("one of these records has been erased").mend("go on to the next pair")
        })?;
        let numbers = withdrawn.iter().map(|decision| row![decision.place as i64]);
        tx.database.write(&DECISIONS, Action::Delete("number"), numbers)?;
        add(&mut tx, &added)?;
        tx.commit()
    }

    fn next_step(&self) -> String {
        "The next sync obeys the decisions, and learns from them.".into()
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
