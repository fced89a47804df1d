//! Records why each record moved from one entity to another, so that a user can ask later.
//!
//! The reason is inferred from what else happened in the run. If a record's own values changed,
//! that is the reason. If not, it may be a decision, an erasure or an arrival in either entity.

use foldhash::HashMap;

use super::write::{ClusterUpdate, Link};
use crate::Result;
use crate::base::ids::{ClusterId, RecordId};
use crate::store::db::tables::MOVES;
use crate::store::db::{Action, row};
use crate::store::transaction::Transaction;

/// Why a record moved to another entity. If several reasons apply, the first in this list is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// The record's own values changed.
    Changed,
    /// A decision on a record of one of the two entities was made or withdrawn.
    Decision,
    /// A record of one of the two entities was erased.
    Erasure,
    /// The run was asked to match everything again.
    Rematch,
    /// Another record changed, in the entity that this record left or the entity that it joined.
    OtherChanged,
    /// A new record arrived in one of the two entities.
    OtherNew,
    /// Neither the entity that the record left nor the entity that it joined had any change of its
    /// own. The cause lies in another entity that is connected to them.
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
    /// Saves the reason for each move. `moved` lists the stored records that have changed entity,
    /// each with its strongest match in its new entity.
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
            .flat_map(|decision| {
                [decision.label.rows.0, decision.label.rows.1]
                    .map(|record| (record, &*decision.reviewer))
            })
            .collect();
        let run = tx.journal.run;
        let rows =
            moved.iter().zip(tx.database.next_key(&MOVES)?..).map(|(&(record, link), number)| {
                let [before, now] =
                    [self.index.placement_before(record), self.index.placement(record)];
                let direct = [
                    (before.version != now.version).then_some((Reason::Changed, None)),
                    reviewers.contains_key(&record).then_some((Reason::Decision, Some(record))),
                    self.is_asked_rematch.then_some((Reason::Rematch, None)),
                ];
                let indirect = [now.cluster_id, before.cluster_id]
                    .map(|id| causes.get(&id).map(|&(why, cause)| (why, Some(cause))));
                let candidates = direct.into_iter().chain(indirect).flatten();
                let (reason, cause) = candidates
                    .min_by_key(|&(reason, _)| reason)
                    .unwrap_or((Reason::Neighbours, None));
                let reviewer = cause
                    .filter(|_| reason == Reason::Decision)
                    .and_then(|decided| reviewers.get(&decided).copied());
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

    /// Returns, for each cluster, the likeliest cause of a move into or out of it, with the record
    /// that the cause concerns. Of several causes, the first in the order of `Reason` is kept.
    fn causes(&self, tx: &Transaction) -> HashMap<ClusterId, (Reason, RecordId)> {
        let index = &self.index;
        let decided = self.stored_decisions.redecided(&tx.state).into_iter();
        let decided = decided.filter(|&record| index.has_record(record));
        let arrived = self.tracked.arrivals.iter().map(|arrival| {
            match index.placement_before(arrival.record).cluster_id.is_assigned() {
                true => (Reason::OtherChanged, arrival.record),
                false => (Reason::OtherNew, arrival.record),
            }
        });
        let happenings = (decided.map(|record| (Reason::Decision, record)))
            .chain(index.erased().map(|(record, _)| (Reason::Erasure, record)))
            .chain(arrived);
        let mut causes = HashMap::<ClusterId, (Reason, RecordId)>::default();
        for cause @ (_, record) in happenings {
            for id in
                [index.placement_before(record).cluster_id, index.placement(record).cluster_id]
            {
                causes.entry(id).and_modify(|known| *known = cause.min(*known)).or_insert(cause);
            }
        }
        causes
    }
}
