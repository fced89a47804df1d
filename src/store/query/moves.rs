//! Explains how a record came to be in its entity, for `onefold explain` with one record.

use std::fmt;

use serde::Serialize;

use crate::Result;
use crate::base::clock;
use crate::base::grid::grid;
use crate::base::ids::RecordId;
use crate::base::numbers;
use crate::io::table::RecordName;
use crate::store::entities::moves::Reason;
use crate::store::transaction::Transaction;
use crate::store::transaction::format::Format;

/// Each time that a stored record left one entity for another, and why. It displays as text for a
/// terminal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Moves {
    #[serde(flatten)]
    record: RecordName,
    /// The id of the record's present entity.
    pub cluster_id: i64,
    first_seen: String,
    /// When the record joined its present entity.
    placed_at: String,
    moves: Vec<Move>,
}

#[derive(Debug, Clone, Serialize)]
struct Move {
    run: i64,
    time: String,
    from_cluster_id: i64,
    to_cluster_id: i64,
    reason: String,
    /// The other record that the reason mentions, unless that has been erased.
    cause: Option<RecordName>,
    reviewer: Option<String>,
    /// The record that it matched most strongly in the new entity.
    partner: Option<RecordName>,
    match_probability: Option<f64>,
}

impl Moves {
    pub(in crate::store) fn of(tx: &mut Transaction, name: &str) -> Result<Self> {
        let record = tx.record(name)?;
        let sql = format!(
            "SELECT cluster_id, first_seen, placed_at FROM onefold_records WHERE record = {}",
            record.0
        );
        let found = tx.database.collect(&sql, |row| [0, 1, 2].map(|at| row[at].integer()))?.pop();
        let [cluster_id, first_seen, placed_at] = found.ok_or_else(|| tx.damaged())?;
        Ok(Self {
            record: tx.names(&[record])?.remove(0),
            cluster_id,
            first_seen: clock::spelt(first_seen),
            placed_at: clock::spelt(placed_at),
            moves: if tx.format == Format::First { Vec::new() } else { Move::all_of(tx, record)? },
        })
    }
}

impl Move {
    fn all_of(tx: &mut Transaction, record: RecordId) -> Result<Vec<Self>> {
        let sql = format!(
            "SELECT m.run, happened_at, from_cluster_id, to_cluster_id, reason, reviewer, probability, cause, partner
            FROM onefold_moves m JOIN onefold_runs r ON r.run = m.run WHERE record = {} ORDER BY number", record.0
        );
        let found = tx.database.collect(&sql, |row| {
            let moved = Self {
                run: row[0].integer(),
                time: clock::spelt(row[1].integer()),
                from_cluster_id: row[2].integer(),
                to_cluster_id: row[3].integer(),
                reason: row[4].text().into(),
                reviewer: row[5].optional_text().map(String::from),
                match_probability: row[6].optional_real(),
                cause: None,
                partner: None,
            };
            (moved, [row[7].optional_id(), row[8].optional_id()])
        })?;
        let names = tx.known_names(found.iter().flat_map(|(_, named)| *named).flatten())?;
        let with_names = |(moved, named): (Self, [Option<RecordId>; 2])| {
            let [cause, partner] = named.map(|record| names.get(&record?).cloned());
            Self { cause, partner, ..moved }
        };
        Ok(found.into_iter().map(with_names).collect())
    }

    fn in_words(&self) -> String {
        let named = |name: &Option<RecordName>| {
            name.as_ref()
                .map_or("a record that was erased since".into(), |name| format!("record {name}"))
        };
        let cause = named(&self.cause);
        let why = match (
            Reason::ALL.into_iter().find(|reason| reason.name() == self.reason),
            &self.reviewer,
        ) {
            (Some(Reason::Changed), _) => "its values changed".into(),
            (Some(Reason::Decision), Some(reviewer)) => {
                format!("{reviewer} decided a pair of {cause}")
            }
            (Some(Reason::Decision), None) => format!("a decision on {cause} was withdrawn"),
            (Some(Reason::Erasure), _) => "a record of its entity was erased".into(),
            (Some(Reason::Rematch), _) => "everything was matched again".into(),
            (Some(Reason::OtherChanged), _) => format!("the values of {cause} changed"),
            (Some(Reason::OtherNew), _) => format!("{cause} came"),
            (Some(Reason::Neighbours) | None, _) => {
                "records in a like entity came or changed".into()
            }
        };
        let link = self.match_probability.map_or(String::new(), |probability| {
            format!(
                "; it matched {} at {}",
                named(&self.partner),
                numbers::probability(probability)
            )
        });
        format!(
            "moved from entity {} to {}, because {why}{link}",
            self.from_cluster_id, self.to_cluster_id
        )
    }
}

impl fmt::Display for Moves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![[self.first_seen.clone(), "came into the store".into()]];
        lines.extend(
            self.moves.iter().map(|moved| {
                [moved.time.clone(), format!("run {}: {}", moved.run, moved.in_words())]
            }),
        );
        if self.moves.is_empty() && self.placed_at != self.first_seen {
            lines.push([
                self.placed_at.clone(),
                "moved there, before the store kept reasons".into(),
            ]);
        }
        let stayed = if lines.len() == 1 { ", and has never moved" } else { "" };
        let title = format!("Record {} is in entity {}{stayed}", self.record, self.cluster_id);
        write!(f, "{}{}", grid(&[[title]], 1), grid(&lines, 2))
    }
}
