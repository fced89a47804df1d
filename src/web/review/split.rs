//! Turns the records that a reviewer has ticked on a cluster's page into a split.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::Queue;
use crate::base::ids::{ProfileId, RecordId};
use crate::resolve::labels::Label;
use crate::{Error, Result};

/// Parting records from each other takes a label for every two of them, so their number is limited.
const MOST_ONE_BY_ONE: usize = 30;

/// Returns the labels that part the ticked `rows` from the rest of their cluster, and from each
/// other too if `one_by_one` is set.
pub(super) fn labels(queue: &dyn Queue, rows: &[RecordId], one_by_one: bool) -> Result<Vec<Label>> {
    let findings = queue.clusters().ok_or_else(|| Error::call("there are no clusters here"))?;
    let profile = |row: &RecordId| findings.profile_of.get(row.index()).copied();
    let ticked = HashSet::from_iter(rows.iter().filter_map(profile));
    let first = rows.iter().find_map(profile).ok_or_else(|| Error::call("no record is ticked"))?;
    if one_by_one && ticked.len() > MOST_ONE_BY_ONE {
        return Err(Error::call(format!(
            "at most {MOST_ONE_BY_ONE} records can be taken out at once; split them off first"
        )));
    }
    let mut members = findings.profiles_in(findings.entity_of(first));
    members.sort_by_key(|&member| Reverse(findings.profiles.records[member].len()));
    let (leaving, staying): (Vec<ProfileId>, Vec<_>) =
        members.into_iter().partition(|member| ticked.contains(member));
    if leaving.len() < ticked.len() {
        return Err(Error::call("the ticked records are no longer in one cluster"));
    }
    let mut groups = Vec::from_iter((!staying.is_empty()).then_some(staying));
    groups.extend(leaving.chunks(if one_by_one { 1 } else { leaving.len() }).map(Vec::from));
    if groups.len() < 2 {
        return Err(Error::call("every record is ticked"));
    }

    let labels = findings.split_into(&groups);
    let amended = findings.amend(&[findings.obeyed_labels(), labels.clone()].concat());
    let after = findings.under(&amended);
    let holds = |&Label { rows: (a, b), is_same, .. }: &Label| {
        is_same == (after.entities.of_row[a] == after.entities.of_row[b])
    };
    match labels.iter().all(holds) {
        true => Ok(labels),
        false => {
            Err(Error::call("the aliases give these groups as one entity, and overrule a split"))
        }
    }
}
