//! The queue as CSV, out and back.

use std::io::Write;
use std::path::Path;

use foldhash::HashMap;

use super::desk::Desk;
use super::journal::Journal;
use crate::config::same_column;
use crate::labels::{Label, read_labels};
use crate::table::write::{Staging, csv_line};
use crate::table::{Directory, ITEM_SEPARATOR, Table};
use crate::{Error, Result};

pub(super) fn export(desk: &Desk, path: &Path) -> Result<usize> {
    if path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("csv")) {
        return Err(Error::call("the queue is written as CSV").in_file(path).mend("end the name in .csv"));
    } else if path.exists() {
        let error = Error::call("this file exists, and may hold someone's labels").in_file(path);
        return Err(error.mend("name a new file, or remove this one"));
    }
    let (findings, table) = (&desk.findings, desk.findings.table);
    let rows: Vec<u32> = desk.open().flat_map(|(_, (a, b))| [a, b]).collect();
    let columns = findings.compared_columns();
    let values: Vec<_> = columns.iter().map(|column| table.texts_at(column, &rows)).collect::<Result<_>>()?;
    let names = table.record_names(&rows)?;

    let own =
        ["source_l", "id_l", "source_r", "id_r", "label", "match_probability", "records_l", "records_r"];
    let beside = |column: &String| {
        let is_taken = ["source", "id", "records"].iter().any(|own| same_column(own, column));
        ["l", "r"].map(|side| format!("{column}_{}{side}", if is_taken { "2_" } else { "" }))
    };
    let headers: Vec<String> = columns.iter().flat_map(beside).collect();
    // Without a byte order mark, Excel misreads accents.
    let mut text =
        ["\u{feff}".into(), csv_line(own.into_iter().chain(headers.iter().map(String::as_str)))?].concat();
    let mut memos = findings.scorer.comparers.memos();
    for sides in (0..rows.len()).step_by(2).map(|left| [left, left + 1]) {
        let [a, b] = sides.map(|side| findings.profile_of[rows[side] as usize]);
        let chance =
            findings.against_rivals(a, b).unwrap_or_else(|| findings.scorer.probability(a, b, &mut memos));
        let mut cells: Vec<String> =
            sides.iter().flat_map(|&side| [names[side].source.clone(), names[side].id.clone()]).collect();
        cells.extend([String::new(), format!("{chance:.4}")]);
        cells.extend(
            [a, b].map(|profile| findings.entities.rows[findings.entity_of(profile)].len().to_string()),
        );
        let shown = values.iter().flat_map(|texts| sides.map(|side| texts.get(side).unwrap_or("")));
        cells.extend(shown.map(|value| value.replace(ITEM_SEPARATOR, "; ")));
        text.extend(csv_line(cells.iter().map(String::as_str))?);
    }
    Staging::write_alone(path, |file| file.write_all(&text)).map(|()| rows.len() / 2)
}

/// A label that only repeats the decision that holds is not added again.
pub(super) fn import(journal: &mut Journal, table: &Table, path: &Path) -> Result<usize> {
    let entry = |&Label { rows: (a, b), is_same }: &Label| ((a.min(b), a.max(b)), is_same);
    let mut holding: HashMap<_, _> = journal.decisions.iter().map(entry).collect();
    let mut labels = read_labels(path, &Directory::of(table)?)?;
    labels.retain(|label| holding.insert(entry(label).0, label.is_same) != Some(label.is_same));
    if !labels.is_empty() {
        journal.add(&labels, table)?;
    }
    Ok(labels.len())
}
