//! Lets a review be done in a spreadsheet: exports the queue as a CSV file, and imports that file
//! once it has been labelled. An export never overwrites a file.

use std::io::Write;
use std::path::Path;

use foldhash::HashMap;
use polars::prelude::{Column, DataFrame};

use super::log::DecisionLog;
use crate::io::table::Texts;
use crate::io::table::write::{Staging, csv_line};
use crate::resolve::labels::{Amendment, read_labels};
use crate::{Error, Result};

/// Checks that a path is fit for an export: it must not exist, and any extension must be `.csv`.
pub(super) fn check_new(path: &Path) -> Result<()> {
    if path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("csv")) {
        Err(Error::call("an export is written as CSV").in_file(path).mend("end the name in .csv"))
    } else if path.exists() {
        let error = Error::call("this file exists, and may hold someone's labels").in_file(path);
        Err(error.mend("name a new file, or remove this one"))
    } else {
        Ok(())
    }
}

pub(super) fn export(questions: &DataFrame, path: &Path) -> Result<()> {
    let texts = |column: &Column| match column.name().as_str() {
        "match_probability" => {
            Ok(column.f64()?.iter().map(|chance| Some(format!("{:.4}", chance?))).collect())
        }
        _ => Texts::of(column.as_materialized_series()),
    };
    let columns: Vec<Texts> = questions.columns().iter().map(texts).collect::<Result<_>>()?;
    let header = csv_line(questions.columns().iter().map(|column| column.name().as_str()))?;
    // Without a byte order mark, Excel misreads accents.
    let mut text = ["\u{feff}".into(), header].concat();
    for row in 0..questions.height() {
        text.extend(csv_line(columns.iter().map(|column| column.get(row).unwrap_or("")))?);
    }
    Staging::write_alone(path, |file| file.write_all(&text))
}

/// Adds the labels in a file to the decisions, and returns how many were added. A label that
/// repeats the current decision on its pair is skipped.
pub(super) fn import(log: &mut DecisionLog, path: &Path) -> Result<usize> {
    let labels = read_labels(path, &log.records.directory)?;
    let mut count = 0;
    log.amend(|log, standing| {
        let mut holding: HashMap<_, _> = standing
            .iter()
            .map(|decision| (decision.label.pair(), decision.label.is_same))
            .collect();
        let new = labels
            .iter()
            .filter(|label| holding.insert(label.pair(), label.is_same) != Some(label.is_same));
        let added = Vec::from_iter(new.map(|&label| log.sign(label)));
        count = added.len();
        Ok(Amendment { added, ..Amendment::default() })
    })?;
    Ok(count)
}
