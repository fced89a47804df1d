//! Renders the review's pages. This file builds the frame that they share, with the progress and
//! the warnings, and chooses which page to show in it.

mod cluster;
mod decisions;
mod pair;
mod queries;
mod query;
mod search;

use super::Draw;
use super::request::View;
use super::session::{Action, Session};
use crate::Result;
use crate::base::ids::RecordId;
use crate::base::numbers;

/// The version numbers that each page carries, so that the server can refuse an answer from a page
/// that is out of date.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// A number that rises with each answer, whichever reviewer gave it.
    pub turn: u64,
    /// The turn at which the server began to show the current run.
    pub edition: u64,
}

impl Stamp {
    /// Returns whether to accept an action from a page that was shown at `turn`. Most actions need
    /// the latest turn. Splitting ticked records off a cluster means the same whatever was answered
    /// in another tab, so it only needs a page of the current run.
    pub fn admits(self, turn: u64, action: &Action) -> bool {
        turn == self.turn
            || matches!(action, Action::Part { .. }) && (self.edition..self.turn).contains(&turn)
    }
}

/// The heading, progress and warnings that every page shows.
struct Frame {
    title: &'static str,
    reviewer: String,
    file: String,
    warnings: Vec<String>,
    progress: String,
    lesson: Option<String>,
    /// The percentage of the pairs that have been decided or skipped.
    done: usize,
    stamp: Stamp,
    can_undo: bool,
    has_clusters: bool,
    has_queries: bool,
}

/// Renders the page that `view` asks for. `notice` tells the reviewer why their last request was
/// refused, if it was.
pub(super) fn render(
    session: &Session,
    view: View,
    stamp: Stamp,
    notice: Option<String>,
) -> Result<String> {
    let (skipped, ahead) = session.open();
    let answered = session.answered();
    let total = answered + skipped.len() + ahead.len();
    let counts = [answered, total, skipped.len(), ahead.len()].map(numbers::count);
    let strangers = session
        .log
        .decisions
        .iter()
        .filter(|decision| {
            session.draw == Draw::Audit && !session.queue.admits(decision.label.rows)
        })
        .count();
    let strangers = (strangers > 0).then(|| {
        format!(
            "This file holds answers that are not of this audit: {strangers}. \
             If the run has changed, move it aside and start again."
        )
    });
    let mut contradictions = session.log.warnings()?;
    if let Some(lookup) = session.queue.lookup() {
        contradictions.extend(lookup.contradictions()?);
    }
    let frame = Frame {
        title: match session.draw {
            Draw::Queue => "Review",
            Draw::Calibration => "Calibration",
            Draw::Audit => "Audit",
        },
        reviewer: session.log.reviewer.into(),
        file: session.log.storage().to_string(),
        warnings: notice.into_iter().chain(strangers).chain(contradictions).collect(),
        progress: format!(
            "{} of {} decided, {} skipped, {} to go",
            counts[0], counts[1], counts[2], counts[3]
        ),
        lesson: session.queue.lesson(),
        done: 100 - 100 * ahead.len() / total.max(1),
        stamp,
        can_undo: !session.history.steps.is_empty(),
        has_clusters: session.queue.clusters().is_some(),
        has_queries: session.queue.lookup().is_some(),
    };
    let is_record = |row: RecordId| row.index() < session.log.records.table.len();
    let directory = &session.log.records.directory;
    match (view, session.queue.clusters(), session.queue.lookup()) {
        (View::Decisions(from), ..) => decisions::render(frame, session, &skipped, from),
        (View::Search(text), Some(findings), _) => {
            search::render(frame, &findings, directory, text)
        }
        (View::Cluster(row), Some(findings), _) if is_record(row) => {
            cluster::render(frame, &findings, row)
        }
        (View::Queries(text), _, Some(lookup)) => queries::render(frame, lookup, directory, text),
        (View::Query(row, text), _, Some(lookup)) if lookup.is_query(row) => {
            query::render(frame, lookup, row, text)
        }
        (View::Pair(Some(pair)), ..) if session.queue.admits(pair) => {
            pair::render(frame, session, Some(pair), skipped.len())
        }
        _ => pair::render(frame, session, ahead.first().copied(), skipped.len()),
    }
}
