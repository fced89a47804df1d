//! The page on which a reviewer picks a query's entry, from its candidates or by searching the
//! register.

use askama::Template;

use super::Frame;
use crate::Result;
use crate::assess::findings::Detail;
use crate::base::ids::{EntityId, RecordId};
use crate::base::numbers;
use crate::io::table::RecordName;
use crate::present::pages;
use crate::web::review::lookup::Lookup;

const MOST_ENTRIES: usize = 30;

#[derive(Template)]
#[template(path = "review/query.html")]
struct Page {
    frame: Frame,
    row: RecordId,
    record: RecordName,
    name: String,
    text: String,
    note: String,
    entries: Vec<Entry>,
}

struct Entry {
    row: RecordId,
    record: RecordName,
    name: String,
    details: String,
    /// What has been decided on this entry, or else its probability if it is a candidate.
    standing: String,
}

pub(super) fn render(frame: Frame, lookup: &Lookup, row: RecordId, text: String) -> Result<String> {
    let matches = lookup.current();
    let is_search = !text.trim().is_empty();
    let listed = match is_search {
        true => matches.search(&text)?,
        false => {
            let candidates = matches.candidates_of(row).map(|(entry, _)| entry);
            lookup.chosen_for(row).into_iter().chain(candidates).collect()
        }
    };
    let entry = |&entry: &EntityId| {
        let candidate = matches.candidates_of(row).find(|&(candidate, _)| candidate == entry);
        let standing = match (lookup.decided(row, entry), candidate) {
            (Some(true), _) => "decided to be the same".into(),
            (Some(false), _) => "decided to be different".into(),
            (None, Some((_, chance))) => format!("probability {}", numbers::probability(chance)),
            (None, None) => String::new(),
        };
        Ok(Entry {
            row: matches.row_of(entry),
            record: matches.both.record_names(&[matches.row_of(entry)])?.remove(0),
            name: Detail::BRIEF.show(matches.entry_name(entry)),
            details: Detail::BRIEF.show(&matches.entry_details(entry)?.join(", ")),
            standing,
        })
    };
    let note = match (listed.len(), is_search) {
        (0, true) => "No entry is like that.".into(),
        (0, false) => "This query has no candidates. Search the register for its entry.".into(),
        (_, false) => "Its candidates, the likeliest first.".into(),
        (count, true) if count > MOST_ENTRIES => {
            format!("The first {MOST_ENTRIES} of {}.", numbers::count(count))
        }
        (count, true) => format!("Found: {count}."),
    };
    pages::render(&Page {
        entries: listed.iter().take(MOST_ENTRIES).map(entry).collect::<Result<_>>()?,
        record: matches.both.record_names(&[row])?.remove(0),
        name: Detail::FULL.show(&matches.query_name(&lookup.queries, row)?),
        frame,
        row,
        text,
        note,
    })
}
