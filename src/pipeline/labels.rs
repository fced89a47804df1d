//! Pairs that are known to match, from a column or a file.

use std::path::Path;

use crate::config::Training;
use crate::field::Profiles;
use crate::field::placeholder::is_placeholder;
use crate::table::{Directory, Table, read_plain};
use crate::{Error, Result};

/// A record is paired with at most this many others of its label, so that no label dominates.
const MOST_PARTNERS: usize = 20;

/// As pairs of different profiles, since training never sees a profile beside itself.
pub(super) fn known_matches(
    table: &Table,
    profiles: &Profiles,
    training: &Training,
) -> Result<Vec<(u32, u32)>> {
    let mut rows = Vec::new();
    if let Some(column) = &training.label_column {
        let labels = table.texts(column)?;
        let label_of =
            |&row: &u32| Some((labels.get(row as usize).filter(|label| !is_placeholder(label))?.trim(), row));
        let mut labelled: Vec<(&str, u32)> = table.order.iter().filter_map(label_of).collect();
        labelled.sort_by_key(|&(label, _)| label);
        for (at, &(label, row)) in labelled.iter().enumerate() {
            let partners = labelled[at + 1..].iter().take(MOST_PARTNERS).take_while(|other| other.0 == label);
            rows.extend(partners.map(|&(_, partner)| (row, partner)));
        }
    }
    if let Some(path) = &training.labels {
        let pairs = read_labelled_pairs(path, &Directory::of(table)?).map_err(|error| error.in_file(path))?;
        rows.extend(pairs.into_iter().filter_map(|(pair, is_match)| is_match.then_some(pair)));
    }
    if rows.is_empty() {
        return Ok(rows);
    }
    let profile_of = profiles.of_rows();
    let as_profiles = rows.into_iter().map(|(a, b)| (profile_of[a as usize], profile_of[b as usize]));
    let mut pairs: Vec<(u32, u32)> =
        as_profiles.filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b))).collect();
    pairs.sort_unstable();
    pairs.dedup();
    Ok(pairs)
}

/// Reads `id_l`, `id_r`, `label` and, if there, `source_l` and `source_r`, to pairs of rows.
fn read_labelled_pairs(path: &Path, directory: &Directory) -> Result<Vec<((u32, u32), bool)>> {
    let file = read_plain(path)?;
    let labels = file.texts("label")?;
    let (lefts, rights) =
        (directory.rows(&file, "source_l", "id_l")?, directory.rows(&file, "source_r", "id_r")?);
    let read = |(label, row): (Option<&str>, usize)| match label.unwrap_or("").trim().to_lowercase().as_str()
    {
        "1" | "1.0" | "true" | "yes" | "match" | "same" => Ok(true),
        "0" | "0.0" | "false" | "no" | "non-match" | "different" => Ok(false),
        other => Err(Error::input(format!("the label {other:?} is not understood"))
            .at(format!("row {row}"))
            .mend("write 1 for a match and 0 for a non-match")),
    };
    let labels: Vec<bool> = labels.iter().zip(1..).map(read).collect::<Result<_>>()?;
    Ok(lefts.into_iter().zip(rights).zip(labels).collect())
}
