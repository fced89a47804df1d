//! Takes a reviewer's progress, and gives the page with the next pair.

use askama::Template;

use super::progress::ReviewProgress;
use crate::Result;
use crate::findings::Sheet;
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

/// A pair, as the page shows it.
pub(crate) struct Question {
    pub sheet: Sheet,
    /// For each record, some that it stands for.
    pub other_names: [Vec<String>; 2],
    /// What "same" would do.
    pub stake: String,
    pub waterfall: WaterfallChart,
}

/// `failure` is why the last answer was not saved.
pub(super) fn render(progress: &ReviewProgress, failure: Option<String>) -> Result<String> {
    let left = progress.open().count();
    let skipped = progress.skipped();
    let [decided, skipped, all] =
        [progress.len() - left - skipped, skipped, progress.len()].map(numbers::count);
    pages::render(&Page {
        title: if progress.is_calibration { "Calibration" } else { "Review" },
        reviewer: progress.log.reviewer,
        file: progress.log.storage.to_string(),
        warnings: failure.into_iter().chain(progress.log.warnings()?).collect(),
        progress: format!("{decided} of {all} decided, {skipped} skipped"),
        done: 100 - 100 * left / progress.len().max(1),
        turn: progress.turn,
        can_undo: progress.can_undo(),
        pair: progress.open().next().map(|(_, rows)| progress.queue.question(rows)).transpose()?,
    })
}
