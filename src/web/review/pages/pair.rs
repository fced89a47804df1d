//! The page that asks about one pair.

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
    /// The decision on it that holds.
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
        .rfind(|own| Some(own.label.pair()) == pair.map(|(a, b)| ordered(a, b)));
    let file = shell_word(&frame.file);
    pages::render(&Page {
        pair: pair
            .map(|rows| session.queue.question(rows).map(|question| (rows, question)))
            .transpose()?,
        decided: holding.map(|own| {
            format!("{} said {}.", own.reviewer.as_deref().unwrap_or("Someone"), own.label.word())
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
