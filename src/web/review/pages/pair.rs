//! The page that asks whether two records are the same.

use askama::Template;

use super::Frame;
use crate::Result;
use crate::base::ids::{RecordPair, ordered};
use crate::base::naming::shell_word;
use crate::present::pages;
use crate::web::review::session::Session;
use crate::web::review::{Draw, Grounds, Question};

#[derive(Template)]
#[template(path = "review/pair.html")]
struct Page {
    frame: Frame,
    pair: Option<(RecordPair, Question)>,
    /// A sentence that gives the current decision on this pair, if there is one.
    decided: Option<String>,
    skipped: usize,
    next_step: String,
}

pub(super) fn render(
    frame: Frame,
    session: &Session,
    pair: Option<RecordPair>,
    skipped: usize,
) -> Result<String> {
    let holding = session
        .log
        .decisions
        .iter()
        .rfind(|decision| Some(decision.label.pair()) == pair.map(|(a, b)| ordered(a, b)));
    let file = shell_word(&frame.file);
    pages::render(&Page {
        pair: pair
            .map(|rows| session.queue.question(rows).map(|question| (rows, question)))
            .transpose()?,
        decided: holding.map(|decision| {
            format!(
                "{} said {}.",
                decision.reviewer.as_deref().unwrap_or("Someone"),
                decision.label.word()
            )
        }),
        skipped,
        next_step: match session.draw {
            Draw::Audit => format!(
                "For the figures, give the same folder or store to onefold evaluate with --audit {file}."
            ),
            _ => session.log.storage().next_step(),
        },
        frame,
    })
}
