//! What a pair of records counts for in an audit of a run that has a weight, and how much likelier
//! a valuable pair is to be drawn.

use crate::assess::findings::Findings;
use crate::base::ids::{RecordId, RecordPair};

/// The share of an audit's draws that follow worth. The rest are drawn as without a weight, so that
/// the plain estimates stay usable.
const SHARE_BY_WORTH: f64 = 0.7;

/// Returns what two records are worth, with a credit counting by its size.
pub(super) fn worth_of_records(findings: &Findings, (a, b): RecordPair) -> f64 {
    let size = |row: RecordId| findings.table.worth.get(row.index()).copied().flatten();
    [a, b].into_iter().filter_map(size).map(f64::abs).sum()
}

/// Returns what a pair counts for. A record's worth is shared out among its partners, so that the
/// pairs of a cluster add up to what the cluster is worth, however many records it has.
pub(super) fn worth_of_pair(findings: &Findings, rows @ (a, b): RecordPair) -> f64 {
    let records = findings.cluster_of(a).len().max(findings.cluster_of(b).len());
    worth_of_records(findings, rows) / (records - 1).max(1) as f64
}

/// Returns the factor by which each item's chance of being drawn should grow. An item comes as its
/// worth and its chance so far. If none is worth anything, every factor is 1.
pub(super) fn favour(items: impl Iterator<Item = (f64, f64)>) -> Vec<f64> {
    let items = Vec::from_iter(items);
    let chances: f64 = items.iter().map(|(_, chance)| chance).sum();
    let usual = items.iter().map(|(worth, chance)| worth * chance).sum::<f64>() / chances;
    let factor = |&(worth, _): &(f64, f64)| match usual > 0.0 {
        true => 1.0 - SHARE_BY_WORTH + SHARE_BY_WORTH * worth / usual,
        false => 1.0,
    };
    items.iter().map(factor).collect()
}
