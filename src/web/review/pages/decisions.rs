//! The page that lists the skipped pairs and everyone's decisions.

use askama::Template;

use super::Frame;
use crate::Result;
use crate::base::clock;
use crate::base::ids::RecordPair;
use crate::io::table::RecordName;
use crate::present::pages;
use crate::resolve::labels::Decision;
use crate::web::review::session::Session;

const PER_PAGE: usize = 100;

#[derive(Template)]
#[template(path = "review/decisions.html")]
struct Page {
    frame: Frame,
    skipped: Vec<Pair>,
    decided: Vec<Decided>,
    /// Where the next page starts.
    older: Option<usize>,
}

struct Pair {
    rows: RecordPair,
    /// Each with what it is called.
    records: Vec<(RecordName, String)>,
}

struct Decided {
    pair: Pair,
    label: &'static str,
    by: String,
    is_own: bool,
}

pub(super) fn render(
    frame: Frame,
    session: &Session,
    skipped: &[RecordPair],
    from: usize,
) -> Result<String> {
    let log = &session.log;
    let pair = |&rows: &RecordPair| {
        let names = log.records.table.record_names(&[rows.0, rows.1])?;
        Ok(Pair { rows, records: names.into_iter().zip(session.queue.captions(rows)?).collect() })
    };
    let decided = |own: &Decision| {
        let by = own.reviewer.iter().cloned().chain(own.time.map(clock::spelt));
        Ok(Decided {
            pair: pair(&own.label.rows)?,
            label: own.label.word(),
            by: Vec::from_iter(by).join(", "),
            is_own: log.is_own(own),
        })
    };
    pages::render(&Page {
        frame,
        skipped: skipped.iter().map(pair).collect::<Result<_>>()?,
        decided: log
            .decisions
            .iter()
            .rev()
            .skip(from)
            .take(PER_PAGE)
            .map(decided)
            .collect::<Result<_>>()?,
        older: Some(from.saturating_add(PER_PAGE)).filter(|&next| next < log.decisions.len()),
    })
}
