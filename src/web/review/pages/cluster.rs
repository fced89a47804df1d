//! The page that shows a cluster's records and what holds each in it.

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
    /// With a record for each member.
    sheet: Sheet,
    members: Vec<Member>,
}

/// Records that are equal after cleaning.
struct Member {
    row: RecordId,
    copies: usize,
    /// The record that it is joined to, and why. The first has none.
    hold: Option<(RecordId, RecordName, String)>,
}

pub(super) fn render(frame: Frame, now: &Findings, row: RecordId) -> Result<String> {
    let cluster = now.cluster_of(row);
    let root = now.profile_of[cluster[0]];
    let holds = now.joins_towards(root);
    let mut profiles = now.profiles_in(now.entities.of_row[row]);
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
            let other = now.row_of(join.right);
            now.table
                .record_names(&[other])
                .map(|mut names| (other, names.remove(0), reason_for(join)))
        };
        let mut own = cluster.iter().copied().filter(|&row| now.profile_of[row] == profile);
        let row = own.next().unwrap_or(row);
        Ok(Member { row, copies: own.count(), hold: holds.get(&profile).map(hold).transpose()? })
    };
    let members: Vec<Member> = profiles.iter().map(member).collect::<Result<_>>()?;
    let mut sheet =
        now.sheet(&Vec::from_iter(members.iter().map(|member| member.row)), Detail::BRIEF)?;
    sheet.lines.truncate(MOST_COLUMNS);
    pages::render(&Page {
        frame,
        row: cluster[0],
        title: now.caption(cluster[0])?,
        note,
        sheet,
        members,
    })
}
