//! Finds a run's worst mistakes, as examples for the user to look into: the false merges and the
//! missed merges that get the most pairs wrong.

use std::cmp::Reverse;

use serde::Serialize;

use super::known::Known;
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::{EntityId, Id, RecordId, RecordPair};
use crate::io::table::RecordName;

const MOST_LISTED: usize = 20;

/// A cluster that mixes true entities, or a true entity that is split over several clusters, with
/// one pair of its records as an example.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Mistake {
    /// How many pairs of records the mistake gets wrong.
    pub pairs: u64,
    pub records: Vec<RecordName>,
    pub names: [String; 2],
    pub match_weight: f64,
}

/// Returns two lists, the worst false merges and the worst misses, each with the costliest first.
pub(super) fn worst(
    known: &Known,
    cluster_of: &[EntityId],
    findings: &Findings,
) -> Result<[Vec<Mistake>; 2]> {
    let cluster = |row: RecordId| cluster_of[row];
    let weigh = |memos: &mut _, (a, b): RecordPair| {
        let [a, b] = [a, b].map(|row| findings.profile_of[row]);
        findings.scorer.weight(a.min(b), a.max(b), memos)
    };
    let list = |are_misses: bool| {
        let found = match known {
            Known::Entities(rows) => match are_misses {
                true => {
                    divided(rows.iter().map(|&(row, entity)| (entity, cluster(row), row)).collect())
                }
                false => {
                    divided(rows.iter().map(|&(row, entity)| (cluster(row), entity, row)).collect())
                }
            },
            Known::Pairs(labels) => {
                let wrong = labels.iter().filter(|label| {
                    label.is_same != (cluster(label.rows.0) == cluster(label.rows.1))
                });
                wrong
                    .filter(|label| label.is_same == are_misses)
                    .map(|label| (1, label.rows))
                    .collect()
            }
        };
        let mut memos = findings.scorer.comparers.memos();
        let mut weighed: Vec<_> =
            found.into_iter().map(|(pairs, rows)| (pairs, weigh(&mut memos, rows), rows)).collect();
        // Among mistakes that cost equally many pairs, the one that the model was surest of comes
        // first.
        let surety = |weight: f64| if are_misses { -weight } else { weight };
        weighed.sort_by(|a, b| b.0.cmp(&a.0).then(surety(b.1).total_cmp(&surety(a.1))));
        let describe = |(pairs, match_weight, (a, b)): (u64, f64, RecordPair)| {
            let names = [findings.caption(a)?, findings.caption(b)?];
            Ok(Mistake {
                pairs,
                records: findings.table.record_names(&[a, b])?,
                names,
                match_weight,
            })
        };
        weighed.into_iter().take(MOST_LISTED).map(describe).collect::<Result<_>>()
    };
    Ok([list(false)?, list(true)?])
}

/// Finds the groups that are divided into several parts, given each row as (group, part, row). For
/// each such group, returns the number of pairs that lie across its parts, and a row from each of
/// its two largest parts.
fn divided<G: Id, P: Id>(mut rows: Vec<(G, P, RecordId)>) -> Vec<(u64, RecordPair)> {
    rows.sort_unstable();
    let across = |group: &[(G, P, RecordId)]| {
        let mut parts: Vec<_> = group.chunk_by(|a, b| a.1 == b.1).collect();
        parts.sort_by_key(|part| Reverse(part.len()));
        let pairs =
            parts.iter().map(|part| (part.len() * (group.len() - part.len())) as u64).sum::<u64>()
                / 2;
        Some((pairs, (parts[0][0].2, parts.get(1)?[0].2)))
    };
    rows.chunk_by(|a, b| a.0 == b.0).filter_map(across).collect()
}
