//! The page that lists a cluster's records, each with the pair that joins it to the cluster.

use askama::Template;

use super::Frame;
use crate::Result;
use crate::assess::findings::{Detail, Findings, Sheet, reason_for};
use crate::base::ids::{ProfileId, RecordId};
use crate::base::numbers;
use crate::io::table::RecordName;
use crate::present::pages;
use crate::score::model::Edge;

const MOST_MEMBERS: usize = 1000;
const MOST_COLUMNS: usize = 5;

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

/// One line of the page, which stands for all the cluster's records that are equal after cleaning.
struct Member {
    row: RecordId,
    /// How many more records are equal to the one in `row`.
    copies: usize,
    /// The row and name of the record that this member is joined to, and the reason for the join.
    /// It is `None` for the cluster's canonical record.
    hold: Option<(RecordId, RecordName, String)>,
}

pub(super) fn render(frame: Frame, findings: &Findings, row: RecordId) -> Result<String> {
    let cluster = findings.cluster_of(row);
    let root = findings.profile_of[cluster[0]];
    let holds = findings.joins_towards(root);
    let mut profiles = findings.profiles_in(findings.entities.of_row[row]);
    let weight =
        |profile: &ProfileId| holds.get(profile).map_or(f32::NEG_INFINITY, |join| join.weight);
    profiles.sort_by(|a, b| weight(a).total_cmp(&weight(b)));
    let mut note = format!(
        "{}. The canonical one comes first, and then the most weakly held.",
        numbers::counted(cluster.len(), "record")
    );
    if profiles.len() > MOST_MEMBERS {
        note += &format!(
            " {} more different ones are not listed.",
            numbers::count(profiles.len() - MOST_MEMBERS)
        );
        profiles.truncate(MOST_MEMBERS);
    }

    let member = |&profile: &ProfileId| {
        let hold = |join: &Edge| {
            let other = findings.row_of(join.right);
            findings
                .table
                .record_names(&[other])
                .map(|mut names| (other, names.remove(0), reason_for(join)))
        };
        let mut rows = cluster.iter().copied().filter(|&row| findings.profile_of[row] == profile);
        let row = rows.next().unwrap_or(row);
        Ok(Member { row, copies: rows.count(), hold: holds.get(&profile).map(hold).transpose()? })
    };
    let members: Vec<Member> = profiles.iter().map(member).collect::<Result<_>>()?;
    let mut sheet =
        findings.sheet(&Vec::from_iter(members.iter().map(|member| member.row)), Detail::BRIEF)?;
    sheet.lines.truncate(MOST_COLUMNS);
    pages::render(&Page {
        frame,
        row: cluster[0],
        title: findings.caption(cluster[0])?,
        note,
        sheet,
        members,
    })
}
