//! Takes a reviewer's progress, and gives the page with the next pair.

use askama::Template;
use indexmap::IndexSet;

use super::progress::ReviewProgress;
use crate::Result;
use crate::findings::{Detail, Findings, Sheet};
use crate::ids::{RecordId, RecordPair};
use crate::pages::{self, WaterfallChart, numbers};

#[derive(Template)]
#[template(path = "review.html")]
struct Page<'a> {
    title: &'static str,
    reviewer: &'a str,
    file: String,
    warnings: Vec<String>,
    progress: String,
    /// In percent.
    done: usize,
    turn: u64,
    can_undo: bool,
    pair: Option<Question>,
}

struct Question {
    sheet: Sheet,
    other_names: [Vec<String>; 2],
    stake: String,
    waterfall: WaterfallChart,
}

/// `failure` is why the last answer was not saved.
pub(super) fn render(progress: &ReviewProgress, failure: Option<String>) -> Result<String> {
    let findings = &progress.findings;
    let left = progress.open().count();
    let skipped = progress.skipped();
    let [decided, skipped, all] =
        [progress.len() - left - skipped, skipped, progress.len()].map(numbers::count);
    pages::render(&Page {
        title: if progress.is_calibration { "Calibration" } else { "Review" },
        reviewer: progress.log.reviewer,
        file: progress.log.storage.to_string(),
        warnings: failure.into_iter().chain(progress.log.warnings(findings.table)?).collect(),
        progress: format!("{decided} of {all} decided, {skipped} skipped"),
        done: 100 - 100 * left / progress.len().max(1),
        turn: progress.turn,
        can_undo: progress.can_undo(),
        pair: progress.open().next().map(|(_, rows)| Question::of(findings, rows)).transpose()?,
    })
}

impl Question {
    fn of(findings: &Findings, (a, b): RecordPair) -> Result<Self> {
        let [left, right] = [a, b].map(|row| findings.profile_of[row]);
        let waterfall = findings.waterfall(left, right);
        let [first, second] = [a, b].map(|row| {
            let entity = findings.entities.of_row[row];
            format!(
                "{} ({})",
                findings.entities.id(entity),
                numbers::counted(findings.entities.rows[entity].len(), "record")
            )
        });
        let merge = format!("If they are the same, clusters {first} and {second} merge.");
        let stake = match findings.against_rivals(left, right).map(numbers::probability) {
            _ if first == second => format!("Both are in cluster {first}."),
            Some(weighed) => format!(
                "If they are the same, they are paired in place of any other partners. \
                 Against those, the probability is {weighed}."
            ),
            None if findings.rules.one_to_one => {
                "If they are the same, they are paired in place of any other partners.".into()
            }
            None if waterfall.probability() < findings.rules.band(left, right).merge => merge,
            None => merge + " This pair passes the threshold, but its clusters as a whole did not.",
        };
        Ok(Self {
            sheet: findings.sheet(&[a, b], Detail::FULL)?,
            other_names: [other_names(findings, a)?, other_names(findings, b)?],
            stake,
            waterfall: WaterfallChart::of(&waterfall),
        })
    }
}

/// A few other names from a record's cluster, which show whether the record is typical of it.
fn other_names(findings: &Findings, row: RecordId) -> Result<Vec<String>> {
    const MOST_NAMES: usize = 3;
    let rows = &findings.entities.rows[findings.entities.of_row[row]];
    let spread = rows.iter().step_by(rows.len().div_ceil(4 * MOST_NAMES));
    let names: IndexSet<String> = [&row]
        .into_iter()
        .chain(spread)
        .map(|&row| findings.caption(row))
        .collect::<Result<_>>()?;
    Ok(names.into_iter().skip(1).filter(|name| !name.is_empty()).take(MOST_NAMES).collect())
}
