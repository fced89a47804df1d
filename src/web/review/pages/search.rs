//! The page that finds clusters by a name or an id. Without either, it lists the largest.

use std::cmp::Reverse;

use askama::Template;
use rayon::prelude::*;

use super::Frame;
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::{EntityId, RecordId};
use crate::base::numbers;
use crate::io::table::Directory;
use crate::prepare::field::clean::fold::fold;
use crate::present::pages;

const MOST_CLUSTERS: usize = 50;
const MOST_NAMES: usize = 4;

#[derive(Template)]
#[template(path = "review/search.html")]
struct Page {
    frame: Frame,
    text: String,
    note: String,
    found: Vec<Found>,
}

struct Found {
    row: RecordId,
    size: String,
    names: Vec<(String, usize)>,
}

pub(super) fn render(
    frame: Frame,
    now: &Findings,
    directory: &Directory,
    text: String,
) -> Result<String> {
    let mut entities = matching(now, &text)?;
    entities.sort_unstable_by_key(|&entity| (Reverse(now.entities.rows[entity].len()), entity));
    entities.dedup();
    if let Ok(row) = directory.find(None, text.trim()) {
        entities.retain(|&entity| entity != now.entities.of_row[row]);
        entities.insert(0, now.entities.of_row[row]);
    }
    let found = |&entity: &EntityId| {
        let rows = &now.entities.rows[entity];
        let mut names = now.commonest_captions(rows)?;
        names.truncate(MOST_NAMES);
        Ok(Found { row: rows[0], size: numbers::counted(rows.len(), "record"), names })
    };
    let count = numbers::counted(entities.len(), "cluster");
    pages::render(&Page {
        frame,
        text,
        note: if entities.len() > MOST_CLUSTERS {
            format!("The {MOST_CLUSTERS} largest of {count}")
        } else {
            count
        },
        found: entities.iter().take(MOST_CLUSTERS).map(found).collect::<Result<_>>()?,
    })
}

/// The entity of each record that has all of a text's words in its names.
fn matching(now: &Findings, text: &str) -> Result<Vec<EntityId>> {
    let folded = fold(text);
    let words = Vec::from_iter(folded.split_whitespace());
    if words.is_empty() {
        return Ok(EntityId::all(now.entities.rows.len()).collect());
    }
    let columns = now.config.comparisons.iter().take(1).flat_map(|first| &first.columns);
    let names = columns.map(|column| now.table.texts(column)).collect::<Result<Vec<_>>>()?;
    let has_words = |row: &RecordId| {
        let own = String::from_iter(
            names.iter().filter_map(|name| name.get(row.index())).map(|name| fold(name) + " "),
        );
        words.iter().all(|word| own.contains(word))
    };
    Ok(RecordId::par_all(now.table.len())
        .filter(has_words)
        .map(|row| now.entities.of_row[row])
        .collect())
}
