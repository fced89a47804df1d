//! Compares two runs, to show what a new config or new data did: which clusters merged and which
//! split, among the records that both runs have.

use std::cmp::Reverse;
use std::fmt;

use serde::Serialize;

use crate::assess::findings::Findings;
use crate::base::grid::grid;
use crate::base::ids::{ClusterId, RecordId};
use crate::base::numbers;
use crate::io::table::{Directory, RecordName, Texts};
use crate::{Error, Result};

const MOST_PRINTED: usize = 10;

/// How the clusters of the records that two runs share differ, as `changes.json` holds it.
/// It displays as text for a terminal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Changes {
    records_in_both: usize,
    records_added: usize,
    records_removed: usize,
    /// The later run's clusters that hold records of several of the earlier run's.
    merged: Vec<Change>,
    /// The earlier run's clusters whose records are in several of the later run's clusters.
    split: Vec<Change>,
}

/// A cluster of one run whose records lie in several clusters of the other run.
#[derive(Debug, Clone, Serialize)]
struct Change {
    cluster_id: ClusterId,
    records: usize,
    parts: Vec<Part>,
}

/// The records of a merged or split cluster that share one cluster in the other run.
#[derive(Debug, Clone, Serialize)]
struct Part {
    cluster_id: ClusterId,
    records: usize,
    example: RecordName,
    name: String,
}

impl Changes {
    pub(crate) fn between(before: &Findings, after: &Findings) -> Result<Self> {
        let directory = Directory::of(before.table)?;
        let ids = Texts::of(&after.table.ids)?;
        let by_source = before.table.sources.len() + after.table.sources.len() > 2;
        let cluster_id = |run: &Findings, row: RecordId| run.entities.id(run.entities.of_row[row]);
        let in_both = |&row: &RecordId| {
            let source =
                by_source.then(|| after.table.sources[after.table.source_of(row)].name.as_str());
            let earlier = directory.find(source, ids.get(row.index())?).ok()?;
            Some(InBoth { whole: cluster_id(after, row), part: cluster_id(before, earlier), row })
        };
        let rows: Vec<InBoth> = after.table.order.iter().filter_map(in_both).collect();
        if rows.is_empty() && before.table.len().min(after.table.len()) > 0 {
            let error = Error::call("the two runs have no record in common");
            return Err(error.mend("give both the same ids, and the same names with --source"));
        }
        Ok(Self {
            records_in_both: rows.len(),
            records_added: after.table.len() - rows.len(),
            records_removed: before.table.len().saturating_sub(rows.len()),
            split: divided(
                rows.iter()
                    .map(|&record| InBoth { whole: record.part, part: record.whole, ..record })
                    .collect(),
                after,
            )?,
            merged: divided(rows, after)?,
        })
    }
}

/// A record that both runs have. `whole` is its cluster in one run, and `part` is its cluster in
/// the other.
#[derive(Clone, Copy)]
struct InBoth {
    whole: ClusterId,
    part: ClusterId,
    row: RecordId,
}

/// Finds the `whole` clusters whose records lie in more than one `part`, and returns them with the
/// largest first.
fn divided(mut rows: Vec<InBoth>, findings: &Findings) -> Result<Vec<Change>> {
    rows.sort_by_key(|record| (record.whole, record.part));
    let part = |rows: &[InBoth]| {
        let InBoth { part: cluster, row, .. } = rows[0];
        let example = findings.table.record_names(&[row])?.remove(0);
        Ok(Part { cluster_id: cluster, records: rows.len(), example, name: findings.caption(row)? })
    };
    let mut changes = Vec::new();
    for whole in rows
        .chunk_by(|a, b| a.whole == b.whole)
        .filter(|whole| whole[0].part != whole[whole.len() - 1].part)
    {
        let mut parts: Vec<Part> =
            whole.chunk_by(|a, b| a.part == b.part).map(part).collect::<Result<_>>()?;
        parts.sort_by_key(|part| Reverse(part.records));
        changes.push(Change { cluster_id: whole[0].whole, records: whole.len(), parts });
    }
    changes.sort_by_key(|change| Reverse(change.records));
    Ok(changes)
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [added, removed, split] =
            [self.records_added, self.records_removed, self.split.len()].map(numbers::count);
        let both = numbers::counted(self.records_in_both, "record");
        let merged = numbers::counted(self.merged.len(), "cluster");
        writeln!(
            f,
            "{both} in both runs, {added} added, {removed} removed\n{merged} merged, {split} split"
        )?;
        for (title, changes) in [("Merged into", &self.merged), ("Split from", &self.split)] {
            let line = |change: &Change| {
                let [a, b] = [0, 1].map(|part| {
                    format!("{} {}", change.parts[part].example, change.parts[part].name)
                });
                [
                    format!("cluster {}", change.cluster_id),
                    a,
                    b,
                    numbers::count(change.parts.len()),
                    numbers::count(change.records),
                ]
            };
            let mut lines = vec![[title, "", "", "Parts", "Records"].map(String::from)];
            lines.extend(changes.iter().take(MOST_PRINTED).map(line));
            if !changes.is_empty() {
                write!(f, "\n{}", grid(&lines, 3))?;
            }
        }
        Ok(())
    }
}
