//! The page that finds clusters by a name or an id. If nothing is typed, it lists the largest
//! clusters.

use std::cmp::Reverse;

use askama::Template;
use rayon::prelude::*;

use super::Frame;
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::{EntityId, RecordId};
use crate::base::numbers;
use crate::io::table::Directory;
use crate::prepare::field::clean::fold::has_words;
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
    findings: &Findings,
    directory: &Directory,
    text: String,
) -> Result<String> {
    let mut entities = matching(findings, &text)?;
    entities
        .sort_unstable_by_key(|&entity| (Reverse(findings.entities.rows[entity].len()), entity));
    entities.dedup();
    if let Ok(row) = directory.find(None, text.trim()) {
        entities.retain(|&entity| entity != findings.entities.of_row[row]);
        entities.insert(0, findings.entities.of_row[row]);
    }
    let found = |&entity: &EntityId| {
        let rows = &findings.entities.rows[entity];
        let mut names = findings.commonest_captions(rows)?;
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

/// Returns the entity of each record whose names contain every word of `text`. An entity may be
/// returned more than once. An empty text matches every entity.
fn matching(findings: &Findings, text: &str) -> Result<Vec<EntityId>> {
    if text.trim().is_empty() {
        return Ok(EntityId::all(findings.entities.rows.len()).collect());
    }
    let columns = findings.config.comparisons.iter().take(1).flat_map(|first| &first.columns);
    let names = columns.map(|column| findings.table.texts(column)).collect::<Result<Vec<_>>>()?;
    let has_words = has_words(text);
    let is_found = |row: &RecordId| {
        has_words(&Vec::from_iter(names.iter().filter_map(|name| name.get(row.index()))).join(" "))
    };
    Ok(RecordId::par_all(findings.table.len())
        .filter(is_found)
        .map(|row| findings.entities.of_row[row])
        .collect())
}
