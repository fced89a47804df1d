//! Takes a column or a file of labels, and gives labelled pairs. A label that is not understood is
//! an error that names its row.

use std::path::Path;

use super::order::{self, Dates};
use crate::base::ids::{Pair, RecordId, RecordPair, ordered};
use crate::config::Training;
use crate::io::table::write::unguarded;
use crate::io::table::{Directory, Input, Plain, ROW_HASH_COLUMNS, RowHash, Table};
use crate::prepare::field::Profiles;
use crate::prepare::field::clean::placeholder::is_placeholder;
use crate::{Error, ErrorKind, Result};

/// A record is paired with at most this many others of its label, so that no label dominates.
const MOST_PARTNERS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Label {
    pub rows: RecordPair,
    pub is_same: bool,
}

impl Label {
    pub fn word(self) -> &'static str {
        if self.is_same { "same" } else { "different" }
    }

    /// Its rows, the lower first.
    pub fn pair(self) -> RecordPair {
        ordered(self.rows.0, self.rows.1)
    }
}

/// A label, with who gave it and when, if its file says.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Decision {
    pub label: Label,
    pub reviewer: Option<String>,
    pub time: Option<i64>,
    /// Its row in a file or its number in a store, once it is kept.
    pub place: usize,
}

/// The label of a line that was taken back after a store may have read it.
pub(super) const WITHDRAWN: &str = "withdrawn";

/// As pairs of different profiles, since training never sees a profile beside itself.
pub(crate) fn known_matches(
    table: &Table,
    profiles: &Profiles,
    training: &Training,
) -> Result<Vec<Pair>> {
    let mut rows = Vec::new();
    if let Some(column) = &training.label_column {
        let labels = table.texts(column)?;
        let label_of = |&row: &RecordId| {
            Some((labels.get(row.index()).filter(|label| !is_placeholder(label))?.trim(), row))
        };
        let mut labelled: Vec<(&str, RecordId)> = table.order.iter().filter_map(label_of).collect();
        labelled.sort_by_key(|&(label, _)| label);
        for (at, &(label, row)) in labelled.iter().enumerate() {
            let partners =
                labelled[at + 1..].iter().take(MOST_PARTNERS).take_while(|other| other.0 == label);
            rows.extend(partners.map(|&(_, partner)| (row, partner)));
        }
    }
    if let Some(path) = &training.labels {
        let labels = read_labels(path, &Directory::of(table)?)?;
        rows.extend(labels.into_iter().filter(|label| label.is_same).map(|label| label.rows));
    }
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let profile_of = profiles.of_rows();
    let as_profiles = rows.into_iter().map(|(a, b)| (profile_of[a], profile_of[b]));
    let mut pairs: Vec<Pair> =
        as_profiles.filter(|(a, b)| a != b).map(|(a, b)| ordered(a, b)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

/// Reads `id_l`, `id_r`, `label` and, if there, `source_l` and `source_r`. A row without a label
/// is passed over.
pub(crate) fn read_labels(path: &Path, directory: &Directory) -> Result<Vec<Label>> {
    let labels =
        read(&Input::path(path), directory)?.into_iter().map(|decision| Ok(decision?.label));
    labels.collect::<Result<_>>().map_err(|error| error.in_file(path))
}

/// The same, but records come and go, so a decision on an unknown one is only warned of.
pub(crate) fn read_decisions(
    input: &Input,
    directory: &Directory,
) -> Result<(Vec<Decision>, Option<String>)> {
    let mut known = Vec::new();
    let mut unknown = Vec::new();
    for decision in read(input, directory)? {
        match decision {
            Ok(decision) => known.push(decision),
            Err(ambiguous) if ambiguous.kind() == ErrorKind::Call => {
                return Err(ambiguous.at(input.describe()));
            }
            Err(error) => unknown.push(error),
        }
    }
    let warning = unknown.first().map(|first| {
        let path = input.describe();
        let count = unknown.len();
        let problem = first.problem();
        let renamed = if directory.has_row_numbers() {
            "; give the records ids that last, and name their column with --id"
        } else {
            "; if an input was renamed, give its old name with --source"
        };
        format!("{path}: decisions on unknown records, left out: {count} ({problem}){renamed}")
    });
    Ok((known, warning))
}

/// A warning for decisions that go by row numbers alone: they have no hashes, or those of other
/// columns.
pub(crate) fn unanchored(input: &Input, table: &Table) -> Option<String> {
    let own = Vec::from_iter(table.row_hashes().ok()?.iter().flatten().copied());
    let file = own.first().and_then(|_| input.read_plain().ok())?;
    let hashes = ROW_HASH_COLUMNS.map(|column| file.texts(column).ok());
    let is_anchored = |row| {
        let mut given = hashes.iter().flatten().filter_map(|cells| RowHash::parse(cells.get(row)?));
        given.any(|hash| [own[0], own[own.len() - 1]].iter().any(|own| own.is_comparable(hash)))
    };
    (!(0..file.texts("id_l").ok()?.len()).all(is_anchored)).then(|| format!(
        "{}: these decisions go by row numbers, so they are wrong if rows have moved; name a column of ids with --id",
        input.describe()
    ))
}

fn read(input: &Input, directory: &Directory) -> Result<Vec<Result<Decision>>> {
    input
        .read_plain()
        .and_then(|file| labels_in(&file, directory))
        .map_err(|error| error.at(input.describe()))
}

/// The decisions that a file takes back. Their labels mean nothing.
pub(crate) fn read_withdrawals(input: &Input, directory: &Directory) -> Result<Vec<Decision>> {
    let lines = input.read_plain().and_then(|file| lines_in(&file, directory, true));
    Ok(lines.map_err(|error| error.at(input.describe()))?.into_iter().flatten().collect())
}

/// The labelled rows in the [order] in which they were decided. Before them comes, for each row
/// whose records were not found, the reason why.
pub(crate) fn labels_in(file: &Plain, directory: &Directory) -> Result<Vec<Result<Decision>>> {
    lines_in(file, directory, false)
}

fn lines_in(
    file: &Plain,
    directory: &Directory,
    are_withdrawn: bool,
) -> Result<Vec<Result<Decision>>> {
    let reviewers = file.texts("reviewer").ok();
    let dates = file.texts("decided_at").ok().map(Dates::new);
    let cells = file.texts("label").or_else(|error| file.texts("decision").or(Err(error)))?;
    let lefts = directory.rows(file, Some("source_l"), "id_l")?;
    let rights = directory.rows(file, Some("source_r"), "id_r")?;
    let mut decisions = Vec::new();
    let mut unknown = Vec::new();
    for ((cell, (left, right)), row) in cells.iter().zip(lefts.into_iter().zip(rights)).zip(1..) {
        let is_same = match cell.unwrap_or("").trim().to_lowercase().as_str() {
            WITHDRAWN if are_withdrawn => false,
            _ if are_withdrawn => continue,
            "" | "skip" | WITHDRAWN => continue,
            "1" | "1.0" | "true" | "yes" | "y" | "match" | "same" => true,
            "0" | "0.0" | "false" | "no" | "n" | "non-match" | "different" => false,
            other => {
                let error = Error::input(format!("the label {other:?} is not understood"));
                return Err(error
                    .at(format!("row {row}"))
                    .mend("write same or 1, different or 0, or nothing"));
            }
        };
        let reviewer = reviewers.as_ref().and_then(|cells| cells.get(row - 1));
        let reviewer =
            reviewer.filter(|cell| !cell.is_empty()).map(|cell| unguarded(cell).to_owned());
        let time = dates.as_ref().map_or(Ok(None), |dates| dates.at(row - 1));
        let time = time.map_err(|error| error.at(format!("row {row}")))?;
        match left.and_then(|left| Ok((left, right?))) {
            Ok(rows) => decisions.push(Decision {
                label: Label { rows, is_same },
                reviewer,
                time,
                place: row - 1,
            }),
            Err(error) => unknown.push(Err(error)),
        }
    }
    Ok(unknown.into_iter().chain(order::sort(decisions).into_iter().map(Ok)).collect())
}
