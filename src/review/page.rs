//! The review page.

use askama::Template;
use indexmap::IndexSet;

use super::desk::Desk;
use crate::Result;
use crate::findings::{Detail, Findings, Sheet};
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
    /// The pair's records, others' names in their clusters, what is at stake, and its evidence.
    pair: Option<(Sheet, [Vec<String>; 2], String, WaterfallChart)>,
}

/// `failure` is why the last answer was not saved.
pub(super) fn render(desk: &Desk, failure: Option<String>) -> Result<String> {
    let (findings, left, skipped) = (&desk.findings, desk.open().count(), desk.skipped());
    let describe = |(_, (a, b)): (usize, (u32, u32))| -> Result<_> {
        let [entity_a, entity_b] = [a, b].map(|row| findings.entities.of_row[row as usize]);
        let cluster = |at: u32| {
            format!("{} ({})", at + 1, numbers::counted(findings.entities.rows[at].len(), "record"))
        };
        let stake = match entity_a == entity_b {
            true => format!("Both are in cluster {}.", cluster(entity_a)),
            false => format!(
                "If they are the same, clusters {} and {} merge.",
                cluster(entity_a),
                cluster(entity_b)
            ),
        };
        let [left, right] = [a, b].map(|row| findings.profile_of[row as usize]);
        let waterfall = findings.waterfall(left, right);
        let threshold = findings.rules.band(left, right).merge;
        let was_held_back = entity_a != entity_b && waterfall.probability() >= threshold;
        let stake = stake
            + if was_held_back {
                " This pair passes the threshold, but its clusters as a whole did not."
            } else {
                ""
            };
        let company = [company(findings, a)?, company(findings, b)?];
        Ok((findings.sheet(&[a, b], Detail::FULL)?, company, stake, WaterfallChart::of(&waterfall)))
    };
    let [decided, skipped, all] = [desk.len() - left - skipped, skipped, desk.len()].map(numbers::count);
    pages::render(&Page {
        title: if desk.is_calibration { "Calibration" } else { "Review" },
        reviewer: &desk.journal.reviewer,
        file: desk.journal.path().display().to_string(),
        warnings: failure.into_iter().chain(desk.journal.warnings(findings.table)?).collect(),
        progress: format!("{decided} of {all} decided, {skipped} skipped"),
        done: 100 - 100 * left / desk.len().max(1),
        turn: desk.turn,
        can_undo: desk.can_undo(),
        pair: desk.open().next().map(describe).transpose()?,
    })
}

/// A few other names from a record's cluster, which show whether the record is typical of it.
fn company(findings: &Findings, row: u32) -> Result<Vec<String>> {
    const MOST_NAMES: usize = 3;
    let rows = &findings.entities.rows[findings.entities.of_row[row as usize]];
    let spread = rows.iter().step_by(rows.len().div_ceil(4 * MOST_NAMES));
    let names: IndexSet<String> =
        [&row].into_iter().chain(spread).map(|&row| findings.caption(row)).collect::<Result<_>>()?;
    Ok(names.into_iter().skip(1).filter(|name| !name.is_empty()).take(MOST_NAMES).collect())
}
