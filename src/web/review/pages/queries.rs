//! The page that finds a match's queries by a name or an id, whatever their status. If nothing is
//! typed, it lists those without an entry.

use askama::Template;
use rayon::prelude::*;

use super::Frame;
use crate::Result;
use crate::assess::findings::Detail;
use crate::base::ids::RecordId;
use crate::base::numbers;
use crate::io::table::{Directory, RecordName};
use crate::prepare::field::clean::fold::has_words;
use crate::present::pages;
use crate::web::review::lookup::Lookup;

const MOST_QUERIES: usize = 100;

#[derive(Template)]
#[template(path = "review/queries.html")]
struct Page {
    frame: Frame,
    text: String,
    note: String,
    found: Vec<Found>,
}

struct Found {
    row: RecordId,
    record: RecordName,
    name: String,
    /// The name of the entry that the query is matched with.
    entry: Option<String>,
}

pub(super) fn render(
    frame: Frame,
    lookup: &Lookup,
    directory: &Directory,
    text: String,
) -> Result<String> {
    let matches = lookup.current();
    let names = matches.query_names(&lookup.queries)?;
    let name = |query: RecordId| names.get(query.index()).unwrap_or_default();
    let is_search = !text.trim().is_empty();
    let mut queries = matches.query_rows().to_vec();
    if is_search {
        let with_id = directory.find(Some(&matches.both.sources[0].name), text.trim()).ok();
        let has_words = has_words(&text);
        let is_worded = |query: &RecordId| Some(*query) != with_id && has_words(name(*query));
        queries =
            with_id.into_par_iter().chain(queries.into_par_iter().filter(is_worded)).collect();
    } else {
        queries.retain(|&query| lookup.match_of(query).is_none());
    }

    let mut note = format!(
        "{}: {}.",
        if is_search { "Found" } else { "Without an entry" },
        numbers::count(queries.len())
    );
    if queries.len() > MOST_QUERIES {
        note += &format!(" The first {MOST_QUERIES} are listed.");
        queries.truncate(MOST_QUERIES);
    }
    let found =
        queries.iter().zip(matches.both.record_names(&queries)?).map(|(&row, record)| Found {
            row,
            record,
            name: Detail::BRIEF.show(name(row)),
            entry: lookup.match_of(row).map(|entry| Detail::BRIEF.show(matches.entry_name(entry))),
        });
    let found = found.collect();
    pages::render(&Page { frame, text, note, found })
}
