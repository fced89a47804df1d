//! Takes the subject's names and what else tells organisations apart, and gives the names that
//! stand in for many.
//!
//! Such a name has no legal form, and each of its rows has an identifier or an area of its own, in
//! a table whose other names keep theirs. A firm with many offices comes back to some of them.

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};

use super::Guess;
use super::sample::{Agreement, Namesakes, Sample, code, count_distinct};
use crate::Result;
use crate::base::ids::RecordId;
use crate::config::Kind;
use crate::io::table::Table;
use crate::prepare::field::clean::organisation;
use crate::prepare::field::clean::vocabulary::GENERAL;

/// So many rows that all differ are no chance.
const FEWEST_ROWS: usize = 5;

/// Each as one of its rows spells it. `marks` are identifiers and areas.
pub(super) fn find(
    name: &Guess,
    marks: &[&Guess],
    sampled: &Table,
    table: &Table,
    namesakes: &Namesakes,
) -> Result<Vec<String>> {
    // In a large table the first sample has all the rows of a few names, and the second has the
    // commonest names.
    let mut counts = HashMap::<u64, usize>::default();
    namesakes.named.iter().for_each(|(name, _)| *counts.entry(*name).or_default() += 1);
    let repeated = namesakes.named.iter().filter(|(name, _)| counts[name] > 1).take(6000);
    let mut found = IndexSet::new();
    for (table, rows) in
        [(table, Vec::from_iter(repeated.map(|&(_, row)| row))), (sampled, Sample::spread(sampled))]
    {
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
            let own = rows.iter().map(|&row| codes[row]);
            (own.clone().flatten().count(), count_distinct(own))
        };
        let kept: Agreement = by_name
            .values()
            .map(|rows| counts(rows))
            .filter(|&(filled, _)| filled > 1)
            .map(|(filled, distinct)| 2 * distinct <= filled)
            .collect();
        // A mark that a name's rows mostly share clears it.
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
