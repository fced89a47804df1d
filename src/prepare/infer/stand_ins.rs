//! Finds names that stand in for many organisations, such as "Petty Cash", from how they behave in
//! the data. Matching such a name would merge unrelated records.
//!
//! A stand-in has no legal form, and each of its rows has a different identifier or area, in a
//! table whose other names keep theirs from row to row. A real firm with many offices differs in
//! that some of its offices recur.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::Guess;
use super::sample::{Agreement, Sample, code, count_distinct};
use super::sure_pairs::SurePairs;
use crate::Result;
use crate::base::ids::RecordId;
use crate::config::Kind;
use crate::io::table::Table;
use crate::prepare::field::clean::organisation;
use crate::prepare::field::clean::vocabulary::GENERAL;

/// A name is called a stand-in only if at least this many of its rows all differ. Fewer rows might
/// differ by chance.
const FEWEST_ROWS: usize = 5;

/// Returns the placeholder names, such as "Petty Cash", that the table uses for many different
/// organisations. Each is spelt as it is in the input. `marks` are the columns that tell
/// organisations apart: identifiers, areas and websites.
pub(super) fn find(
    name: &Guess,
    marks: &[&Guess],
    sampled: &Table,
    SurePairs { table, named, .. }: &SurePairs,
) -> Result<Vec<String>> {
    const MOST_REPEATED_ROWS: usize = 6000;
    // Two samples are searched. In a large table, the sample by name has all the rows of a few
    // names, and the random sample has the commonest names.
    let mut counts = HashMap::<u64, usize>::default();
    named.iter().for_each(|(name, _)| *counts.entry(*name).or_default() += 1);
    let repeated = named.iter().filter(|(name, _)| counts[name] > 1).take(MOST_REPEATED_ROWS);
    let mut found = IndexSet::new();
    for (table, rows) in [
        (*table, Vec::from_iter(repeated.map(|&(_, row)| row))),
        (sampled, Sample::spread(sampled)),
    ] {
        found.extend(among(&name.name, marks, table, &rows)?);
    }
    let mut found = Vec::from_iter(found);
    found.sort_by_cached_key(|name| (code(name, Kind::OrganisationName), name.clone()));
    found.dedup_by_key(|name| code(name, Kind::OrganisationName));
    found.sort();
    Ok(found)
}

fn among(column: &str, marks: &[&Guess], table: &Table, rows: &[RecordId]) -> Result<Vec<String>> {
    let names = Sample::of(table, column, rows)?;
    let mut by_name = IndexMap::<u64, Vec<usize>>::new();
    for (row, name) in names.codes(Kind::OrganisationName).into_iter().enumerate() {
        name.into_iter().for_each(|name| by_name.entry(name).or_default().push(row));
    }
    let spelling = |row: usize| names.rows[row].as_deref().unwrap_or_default();
    let is_formless = |rows: &[usize]| {
        rows.iter().all(|&row| organisation::parse(spelling(row), &GENERAL).forms.is_empty())
    };
    let mut suspects = Vec::from_iter(
        by_name
            .values()
            .filter(|rows| rows.len() >= FEWEST_ROWS && is_formless(rows))
            .map(|rows| (rows, false)),
    );

    for mark in marks {
        if suspects.is_empty() {
            break;
        }
        let codes = Sample::of(table, &mark.name, rows)?.codes(mark.kind);
        let counts = |rows: &[usize]| {
            let values = rows.iter().map(|&row| codes[row]);
            (values.clone().flatten().count(), count_distinct(values))
        };
        let kept: Agreement = by_name
            .values()
            .map(|rows| counts(rows))
            .filter(|&(filled, _)| filled > 1)
            .map(|(filled, distinct)| 2 * distinct <= filled)
            .collect();
        // A name is no longer suspected once its rows share values in this column.
        suspects.retain_mut(|(rows, is_proven)| {
            let (filled, distinct) = counts(rows);
            let all_differ = 10 * distinct >= 9 * filled;
            *is_proven |= all_differ && filled >= FEWEST_ROWS && !kept.is_below(4, 0.7);
            all_differ || mark.is(Kind::Town) && 2 * distinct >= filled
        });
    }
    Ok(suspects
        .into_iter()
        .filter(|&(_, is_proven)| is_proven)
        .map(|(rows, _)| spelling(rows[0]).to_owned())
        .collect())
}
