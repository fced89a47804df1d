//! Takes the records that a run has moved from one entity to another, and keeps the reason for
//! each.

use foldhash::HashMap;

use super::write::{ClusterUpdate, Link};
use crate::Result;
use crate::base::ids::{ClusterId, RecordId};
use crate::store::db::tables::MOVES;
use crate::store::db::{Action, row};
use crate::store::transaction::Transaction;

/// In the order in which they are looked for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// The record's own values changed.
    Changed,
    Decision,
    Erasure,
    /// The run was asked to match everything again.
    Rematch,
    /// Another record of one of the two entities changed.
    OtherChanged,
    OtherNew,
    /// Nothing happened in either entity, but something did to their neighbours.
    Neighbours,
}

impl Reason {
    pub const ALL: [Self; 7] = [
        Self::Changed,
        Self::Decision,
        Self::Erasure,
        Self::Rematch,
        Self::OtherChanged,
        Self::OtherNew,
        Self::Neighbours,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Decision => "decision",
            Self::Erasure => "erasure",
            Self::Rematch => "rematch",
            Self::OtherChanged => "other_changed",
            Self::OtherNew => "other_new",
            Self::Neighbours => "neighbours",
        }
    }
}

impl ClusterUpdate<'_> {
    /// `moved` are records that the store had, each with its link in its new entity.
    pub(super) fn write_moves(
        &self,
        tx: &mut Transaction,
        moved: &[(RecordId, Option<Link>)],
    ) -> Result<()> {
        if moved.is_empty() {
            return Ok(());
        }
        let causes = self.causes(tx);
        let fresh = self.stored_decisions.fresh(&tx.state).iter();
        let reviewers: HashMap<RecordId, &str> = fresh
            .flat_map(|own| {
                [own.label.rows.0, own.label.rows.1].map(|record| (record, &*own.reviewer))
            })
            .collect();
        let run = tx.journal.run;
        let rows =
            moved.iter().zip(tx.database.next_key(&MOVES)?..).map(|(&(record, link), number)| {
                let [before, now] =
                    [self.index.placement_before(record), self.index.placements[record]];
                let own = [
                    (before.version != now.version).then_some((Reason::Changed, None)),
                    reviewers.contains_key(&record).then_some((Reason::Decision, Some(record))),
                    self.is_asked_rematch.then_some((Reason::Rematch, None)),
                ];
                let others = [now.cluster_id, before.cluster_id]
                    .map(|id| causes.get(&id).map(|&(why, cause)| (why, Some(cause))));
                let all = own.into_iter().chain(others).flatten();
                let (reason, cause) =
                    all.min_by_key(|&(reason, _)| reason).unwrap_or((Reason::Neighbours, None));
                let reviewer = cause
                    .filter(|_| reason == Reason::Decision)
                    .and_then(|own| reviewers.get(&own).copied());
                let (partner, probability) =
                    link.map(|link| (link.partner, link.probability)).unzip();
                row![
                    number,
                    record,
                    run,
                    before.cluster_id,
                    now.cluster_id,
                    reason.name(),
                    cause,
                    reviewer,
                    partner,
                    probability
                ]
            });
        tx.write_undoably(&MOVES, Action::Insert, rows)
    }

    /// By cluster, the weightiest thing that has happened to a record that is or was in it.
    fn causes(&self, tx: &Transaction) -> HashMap<ClusterId, (Reason, RecordId)> {
        let index = &self.index;
        let decided = self.stored_decisions.redecided(&tx.state).into_iter();
        let decided = decided.filter(|&record| index.placements[record].is_placed());
        let erased = RecordId::each(&index.before).filter(|&(record, before)| {
            before.is_placed() && !index.placements[record].is_placed()
        });
        let arrived = self.tracked.arrivals.iter().map(|own| {
            match index.placement_before(own.record).cluster_id.is_assigned() {
                true => (Reason::OtherChanged, own.record),
                false => (Reason::OtherNew, own.record),
            }
        });
        let all = (decided.map(|record| (Reason::Decision, record)))
            .chain(erased.map(|(record, _)| (Reason::Erasure, record)))
            .chain(arrived);
        let mut causes = HashMap::<ClusterId, (Reason, RecordId)>::default();
        for cause @ (_, record) in all {
            for id in
                [index.placement_before(record).cluster_id, index.placements[record].cluster_id]
            {
                causes.entry(id).and_modify(|known| *known = cause.min(*known)).or_insert(cause);
            }
        }
        causes
    }
}
