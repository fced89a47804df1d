//! Takes the queue and gives a CSV file, or takes that file back with its labels. No file is ever
//! overwritten.

use std::io::Write;
use std::path::Path;

use foldhash::HashMap;
use polars::prelude::Column;

use super::log::DecisionLog;
use super::progress::ReviewProgress;
use crate::ids::ordered;
use crate::labels::{Label, read_labels};
use crate::table::write::{Staging, csv_line};
use crate::table::{Directory, Texts};
use crate::{Error, Result};

pub(super) fn export(progress: &ReviewProgress, path: &Path) -> Result<usize> {
    if path.extension().is_some_and(|ending| !ending.eq_ignore_ascii_case("csv")) {
        return Err(Error::call("the queue is written as CSV")
            .in_file(path)
            .mend("end the name in .csv"));
    } else if path.exists() {
        let error = Error::call("this file exists, and may hold someone's labels").in_file(path);
        return Err(error.mend("name a new file, or remove this one"));
    }
    let questions =
        progress.queue.questions(&Vec::from_iter(progress.open().map(|(_, rows)| rows)))?;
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
    Staging::write_alone(path, |file| file.write_all(&text)).map(|()| questions.height())
}

/// A label that only repeats the decision that holds is not added again.
pub(super) fn import(log: &mut DecisionLog, path: &Path) -> Result<usize> {
    let entry = |&Label { rows: (a, b), is_same }: &Label| (ordered(a, b), is_same);
    let mut holding: HashMap<_, _> = log.decisions.iter().map(entry).collect();
    let mut labels = read_labels(path, &Directory::of(log.table)?)?;
    labels.retain(|label| holding.insert(entry(label).0, label.is_same) != Some(label.is_same));
    if !labels.is_empty() {
        log.add(&labels)?;
    }
    Ok(labels.len())
}
