//! What has been decided about a match's queries.
//!
//! A query is at most one entry. So of two "same" on one query only the later holds, as does the later
//! of two labels on one pair.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::query_and_entry;
use crate::Result;
use crate::base::ids::{EntityId, RecordId};
use crate::io::table::Table;
use crate::resolve::labels::Label;

/// The decisions for each query: for some entries, whether the query is that entry. A query's most
/// recent decision comes last.
pub(crate) type Decisions = HashMap<RecordId, IndexMap<EntityId, bool>>;

/// Sorts labels, oldest first, by their queries. The labels' rows are of a table that has this many
/// `queries` and then the entries. A label on two queries or two entries is passed over.
pub(super) fn of(labels: &[Label], queries: usize) -> Decisions {
    let mut decisions = Decisions::default();
    for label in labels {
        if let Some((query, entry)) = query_and_entry(label.rows, queries) {
            let of_query = decisions.entry(query).or_default();
            of_query.shift_remove(&entry);
            of_query.insert(entry, label.is_same);
        }
    }
    decisions
}

/// Returns the entry that one query's decisions match it with.
pub(crate) fn chosen(decided: &IndexMap<EntityId, bool>) -> Option<EntityId> {
    decided.iter().rfind(|(_, is_same)| **is_same).map(|(&entry, _)| entry)
}

/// Returns a warning if some queries were decided to be more than one entry.
pub(crate) fn contradiction(decisions: &Decisions, both: &Table) -> Result<Option<String>> {
    let is_contested =
        |decided: &IndexMap<_, bool>| decided.values().filter(|same| **same).count() > 1;
    let contested = decisions.iter().filter(|(_, decided)| is_contested(decided));
    let Some((&first, _)) = contested.clone().min_by_key(|&(query, _)| query) else {
        return Ok(None);
    };
    Ok(Some(format!(
        "queries that were decided to be more than one entry: {}, such as {}; the latest decision holds",
        contested.count(),
        both.record_names(&[first])?[0]
    )))
}
