//! Reads labelled pairs from a file, or from a column of the input that names each record's entity.
//!
//! A file of labels has the columns `id_l`, `id_r` and `label`. It may also have `source_l`,
//! `source_r`, `reviewer` and `decided_at`. A label that is not understood is an error that names
//! its row.

use std::path::Path;

use super::order::{self, Dates};
use super::{Decision, Label, Origin};
use crate::base::ids::{Pair, RecordId, ordered};
use crate::config::Training;
use crate::io::table::write::unguarded;
use crate::io::table::{Directory, Input, Plain, ROW_HASH_COLUMNS, RowHash, Table};
use crate::prepare::field::Profiles;
use crate::prepare::field::clean::placeholder::is_placeholder;
use crate::{Error, ErrorKind, Result};

/// Each record is paired with at most this many later records that have the same value in the label
/// column. Without a limit, the pairs of one huge entity would dominate training.
const MOST_PARTNERS: usize = 20;

/// This word replaces the label of a decision that is taken back. Deleting the line would not do,
/// because a store may already have read the decision and must learn that it is withdrawn.
pub(super) const WITHDRAWN: &str = "withdrawn";

/// Returns the pairs that the training labels say are matches, from the label column and the labels
/// file. Pairs within one profile are left out, since training never compares a profile with
/// itself.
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

/// Reads the labelled pairs in a file. A row with an empty label is skipped, and a row that names
/// an unknown record is an error.
pub(crate) fn read_labels(path: &Path, directory: &Directory) -> Result<Vec<Label>> {
    let labels =
        read(&Input::path(path), directory)?.into_iter().map(|decision| Ok(decision?.label));
    labels.collect::<Result<_>>().map_err(|error| error.in_file(path))
}

/// Reads the decisions in a file, oldest first. Records come and go between runs, so decisions on
/// unknown records are left out, with a warning in place of an error.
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

/// Returns a warning if some decisions identify their records by row number alone, which goes wrong
/// when rows move. A decision is safe if it also has a hash of its row's values, made from the same
/// columns as the table has.
pub(crate) fn row_number_warning(input: &Input, table: &Table) -> Option<String> {
    let table_hashes = Vec::from_iter(table.row_hashes().ok()?.iter().flatten().copied());
    let file = table_hashes.first().and_then(|_| input.read_plain().ok())?;
    let hashes = ROW_HASH_COLUMNS.map(|column| file.texts(column).ok());
    let is_anchored = |row| {
        let mut given = hashes.iter().flatten().filter_map(|cells| RowHash::parse(cells.get(row)?));
        let first_and_last = [table_hashes[0], table_hashes[table_hashes.len() - 1]];
        given.any(|hash| first_and_last.iter().any(|known| known.is_comparable(hash)))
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

/// Reads the lines of a file that are marked as withdrawn. Only their pairs, reviewers and times
/// are meaningful: `is_same` is always false.
pub(crate) fn read_withdrawals(input: &Input, directory: &Directory) -> Result<Vec<Decision>> {
    let lines = input.read_plain().and_then(|file| lines_in(&file, directory, true));
    Ok(lines.map_err(|error| error.at(input.describe()))?.into_iter().flatten().collect())
}

/// Returns the decisions in a file, in the [order] in which they were made. The list starts with an
/// error for each row whose records were not found.
pub(crate) fn labels_in(file: &Plain, directory: &Directory) -> Result<Vec<Result<Decision>>> {
    lines_in(file, directory, false)
}

/// Reads either the withdrawn lines of a file or, if `are_withdrawn` is false, its labelled lines.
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
        let (is_same, origin) = match cell.unwrap_or("").trim().to_lowercase().as_str() {
            WITHDRAWN if are_withdrawn => (false, Origin::Pair),
            _ if are_withdrawn => continue,
            "" | "skip" | WITHDRAWN => continue,
            "1" | "1.0" | "true" | "yes" | "y" | "match" | "same" => (true, Origin::Pair),
            "0" | "0.0" | "false" | "no" | "n" | "non-match" | "different" => (false, Origin::Pair),
            "grouped" => (true, Origin::Split),
            "split" => (false, Origin::Split),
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
                label: Label { rows, is_same, origin },
                reviewer,
                time,
                place: row - 1,
            }),
            Err(error) => unknown.push(Err(error)),
        }
    }
    Ok(unknown.into_iter().chain(order::sort(decisions).into_iter().map(Ok)).collect())
}
