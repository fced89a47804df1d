//! The page that lists a cluster's records, each with the pair that joins it to the cluster.

use askama::Template;
use indexmap::IndexMap;

use super::Frame;
use crate::Result;
use crate::assess::findings::{Detail, Findings, Sheet};
use crate::base::ids::{ProfileId, RecordId};
use crate::base::numbers;
use crate::io::table::RecordName;
use crate::present::pages;

/// The page lists at most this many records. Those that differ from each other are chosen first.
const MOST_MEMBERS: usize = 1000;

#[derive(Template)]
#[template(path = "review/cluster.html")]
struct Page {
    frame: Frame,
    row: RecordId,
    title: String,
    note: String,
    /// The values to show, with one record for each of `members`.
    sheet: Sheet,
    members: Vec<Member>,
}

/// One line of the page, which shows one record.
struct Member {
    row: RecordId,
    hold: Hold,
}

/// What keeps a record in its cluster.
enum Hold {
    /// The record is the cluster's canonical one.
    Canonical,
    /// The record is joined to the one with this row and name, for this reason.
    Joined(RecordId, RecordName, String),
    /// The record is equal after cleaning to the one in this row, and goes wherever that goes.
    Equal(RecordId),
}

pub(super) fn render(frame: Frame, findings: &Findings, row: RecordId) -> Result<String> {
    let cluster = findings.cluster_of(row);
    let holds = findings.joins_towards(findings.profile_of[cluster[0]]);
    let mut profiles = IndexMap::<ProfileId, Vec<RecordId>>::new();
    cluster.iter().for_each(|&row| profiles.entry(findings.profile_of[row]).or_default().push(row));
    let weight =
        |profile: &ProfileId| holds.get(profile).map_or(f32::NEG_INFINITY, |join| join.weight);
    profiles.sort_by(|a, _, b, _| weight(a).total_cmp(&weight(b)));
    profiles.truncate(MOST_MEMBERS);

    let mut members = Vec::new();
    let mut room_for_equals = MOST_MEMBERS - profiles.len();
    for (profile, rows) in &profiles {
        let hold = match holds.get(profile) {
            None => Hold::Canonical,
            Some(join) => {
                let other = findings.row_of(join.right);
                let name = findings.table.record_names(&[other])?.remove(0);
                Hold::Joined(other, name, findings.reason_for(join))
            }
        };
        members.push(Member { row: rows[0], hold });
        let equals = &rows[1..rows.len().min(1 + room_for_equals)];
        room_for_equals -= equals.len();
        members.extend(equals.iter().map(|&row| Member { row, hold: Hold::Equal(rows[0]) }));
    }

    let mut note = format!(
        "{}. The canonical one comes first, and then the most weakly held.",
        numbers::counted(cluster.len(), "record")
    );
    if members.len() < cluster.len() {
        note += &format!(" Not listed: {}.", numbers::count(cluster.len() - members.len()));
    }
    let rows = Vec::from_iter(members.iter().map(|member| member.row));
    let sheet = findings.sheet(&rows, Detail::LISTING)?;
    let title = findings.caption(cluster[0])?;
    pages::render(&Page { frame, row: cluster[0], title, note, sheet, members })
}
