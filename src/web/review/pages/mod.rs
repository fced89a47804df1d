//! Takes a reviewer's session, and gives the page that was asked for.

mod cluster;
mod decisions;
mod pair;
mod search;

use super::Draw;
use super::request::View;
use super::session::{Action, Session};
use crate::Result;
use crate::base::ids::RecordId;
use crate::base::numbers;

/// What a page carries, so that one that is out of date saves nothing.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// Changes with each answer, anyone's.
    pub turn: u64,
    /// The first turn on the run that is shown.
    pub edition: u64,
}

impl Stamp {
    /// Ticks mean the same whatever has been answered in another tab, so long as the run is the
    /// same.
    pub fn admits(self, turn: u64, action: &Action) -> bool {
        turn == self.turn
            || matches!(action, Action::Part { .. }) && (self.edition..self.turn).contains(&turn)
    }
}

/// What every page has.
struct Frame {
    title: &'static str,
    reviewer: String,
    file: String,
    warnings: Vec<String>,
    progress: String,
    /// In percent.
    done: usize,
    stamp: Stamp,
    can_undo: bool,
    has_clusters: bool,
}

/// `notice` is why the last request was not met.
pub(super) fn render(
    session: &Session,
    view: View,
    stamp: Stamp,
    notice: Option<String>,
) -> Result<String> {
    let (skipped, ahead) = session.open();
    let answered = session.queue.answered();
    let all = answered + skipped.len() + ahead.len();
    let counts = [answered, all, skipped.len(), ahead.len()].map(numbers::count);
    let strangers = session
        .log
        .decisions
        .iter()
        .filter(|own| session.draw == Draw::Audit && !session.queue.admits(own.label.rows))
        .count();
    let strangers = (strangers > 0).then(|| format!("This file holds answers that are not of this audit: {strangers}. If the run has changed, move it aside and start again."));
    let frame = Frame {
        title: match session.draw {
            Draw::Queue => "Review",
            Draw::Calibration => "Calibration",
            Draw::Audit => "Audit",
        },
        reviewer: session.log.reviewer.into(),
        file: session.log.storage().to_string(),
        warnings: notice.into_iter().chain(strangers).chain(session.log.warnings()?).collect(),
        progress: format!(
            "{} of {} decided, {} skipped, {} to go",
            counts[0], counts[1], counts[2], counts[3]
        ),
        done: 100 - 100 * ahead.len() / all.max(1),
        stamp,
        can_undo: !session.history.steps.is_empty(),
        has_clusters: session.queue.clusters().is_some(),
    };
    let is_record = |row: RecordId| row.index() < session.log.records.table.len();
    match (view, session.queue.clusters()) {
        (View::Decisions(from), _) => decisions::render(frame, session, &skipped, from),
        (View::Search(text), Some(now)) => {
            search::render(frame, &now, &session.log.records.directory, text)
        }
        (View::Cluster(row), Some(now)) if is_record(row) => cluster::render(frame, &now, row),
        (View::Pair(Some(pair)), _) if session.queue.admits(pair) => {
            pair::render(frame, session, Some(pair), skipped.len())
        }
        _ => pair::render(frame, session, ahead.first().copied(), skipped.len()),
    }
}
