//! The report's section on the input's columns, which shows how often each is filled and its
//! commonest values.

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Bar, Wording};
use crate::Result;
use crate::assess::findings::{Detail, Findings};
use crate::base::ids::RecordId;
use crate::base::numbers;
use crate::config::{ExactKey, same_column};
use crate::prepare::field::clean::placeholder::is_placeholder;

const MOST_ROWS: usize = 20_000;
const MOST_COLUMNS: usize = 100;
const MOST_VALUES: usize = 4;

pub(super) struct Section {
    pub columns: Vec<Column>,
    pub note: String,
}

pub(super) struct Column {
    pub filled: Bar,
    /// The names of the comparisons that read this column, separated by commas.
    pub kind: String,
    /// Why the column is or is not compared. It is empty if the config listed its comparisons.
    pub reason: String,
    /// The column's commonest values, each with the percentage of records that have it.
    pub commonest: Vec<(String, String)>,
}

impl Section {
    pub fn of(findings: &Findings, wording: &Wording) -> Result<Self> {
        let table = findings.table;
        let mut note = String::new();
        let mut rows: Vec<RecordId> =
            table.order.iter().copied().step_by(table.len().div_ceil(MOST_ROWS).max(1)).collect();
        rows.sort_unstable();
        if rows.len() < table.len() {
            note += &format!(
                "Shares are of an even sample of {} records. ",
                numbers::count(rows.len())
            );
        }
        let mut names = table.evidence_names();
        if names.len() > MOST_COLUMNS {
            note += &format!(
                "These are {MOST_COLUMNS} of {} columns, the compared ones first.",
                numbers::count(names.len())
            );
            names.sort_by_key(|name| comparisons_of(findings, name, wording).is_empty());
            names.truncate(MOST_COLUMNS);
        }
        let columns = names.par_iter().map(|name| Column::of(findings, name, &rows, wording));
        Ok(Self { columns: columns.collect::<Result<_>>()?, note })
    }
}

impl Column {
    fn of(findings: &Findings, name: &str, rows: &[RecordId], wording: &Wording) -> Result<Self> {
        let texts = findings.table.texts_at(name, rows)?;
        let mut counts = HashMap::<&str, usize>::default();
        for text in texts.iter().flatten().filter(|text| !is_placeholder(text)) {
            *counts.entry(text).or_default() += 1;
        }
        let filled = counts.values().sum::<usize>() as f64;
        let sampled = rows.len() as f64;
        let is_shown = |&(_, count): &(&str, usize)| count > 1 && !wording.hides;
        let mut repeated: Vec<(&str, usize)> = counts.into_iter().filter(is_shown).collect();
        repeated.sort_unstable_by_key(|&(text, count)| (std::cmp::Reverse(count), text));
        let show = |&(text, count): &(&str, usize)| {
            (Detail::LABEL.show(text), numbers::percent(count as f64, sampled))
        };
        // A reason may name other columns.
        let reason = findings.config.inferred.reasons.get(name).filter(|_| !wording.hides);
        Ok(Self {
            filled: Bar::new(
                wording.column(name),
                numbers::percent(filled, sampled),
                filled / sampled.max(1.0),
            ),
            kind: comparisons_of(findings, name, wording).join(", "),
            reason: reason.cloned().unwrap_or_default(),
            commonest: repeated.iter().take(MOST_VALUES).map(show).collect(),
        })
    }
}

fn comparisons_of(findings: &Findings, column: &str, wording: &Wording) -> Vec<String> {
    let mut keyed = findings.config.exact.keys.iter().flat_map(ExactKey::columns);
    let key = keyed.any(|name| same_column(name, column)).then(|| "exact key".to_owned());
    let comparisons = findings.config.comparisons.iter().enumerate();
    comparisons
        .filter(|(_, comparison)| {
            comparison.read_columns().iter().any(|name| same_column(name, column))
        })
        .map(|(position, comparison)| wording.numbered("comparison", position, comparison.name()))
        .chain(key)
        .collect()
}
