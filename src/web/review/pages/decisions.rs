//! The page that lists the skipped pairs, everyone's decisions and a judge's answers.

use askama::Template;
use foldhash::HashSet;

use super::Frame;
use crate::Result;
use crate::base::clock;
use crate::base::ids::RecordPair;
use crate::base::numbers;
use crate::io::table::RecordName;
use crate::present::pages;
use crate::resolve::labels::{Decision, Judged, Origin, answers_in};
use crate::web::review::session::Session;

const PER_PAGE: usize = 100;

#[derive(Template)]
#[template(path = "review/decisions.html")]
struct Page {
    frame: Frame,
    skipped: Vec<Pair>,
    decided: Vec<Decided>,
    judged: Vec<(Pair, Judged)>,
    /// The offset at which the page of older decisions starts, if there are any more.
    older: Option<usize>,
}

struct Pair {
    rows: RecordPair,
    /// The source and id of each of the two records, with the name to show for it.
    records: Vec<(RecordName, String)>,
}

struct Decided {
    pair: Pair,
    label: &'static str,
    by: String,
    /// Whether the present reviewer made this decision, and so may withdraw it.
    is_own: bool,
    split: Option<Split>,
}

struct Split {
    /// The time that tells this split from the reviewer's others.
    time: Option<i64>,
    groups: String,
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
    let decided = |answer: &[Decision]| {
        // A split is shown by its last label, which parts two of its groups.
        let decision = &answer[answer.len() - 1];
        let by = decision.reviewer.iter().cloned().chain(decision.time.map(clock::spelt));
        let parted = answer.iter().map(|decision| decision.label).filter(|label| !label.is_same);
        let groups = HashSet::from_iter(parted.flat_map(|label| [label.rows.0, label.rows.1]));
        let split = Split { time: decision.time, groups: numbers::counted(groups.len(), "group") };
        Ok(Decided {
            pair: pair(&decision.label.rows)?,
            label: decision.label.word(),
            by: Vec::from_iter(by).join(", "),
            is_own: log.is_by_reviewer(decision),
            split: (decision.label.origin == Origin::Split).then_some(split),
        })
    };
    let judged = log.judged_beside(&log.decisions);
    let longest = answers_in(&log.decisions).count().max(judged.len());
    let judged = judged.into_iter().rev().skip(from).take(PER_PAGE);
    pages::render(&Page {
        frame,
        judged: judged
            .map(|judged| Ok((pair(&judged.rows)?, judged.clone())))
            .collect::<Result<_>>()?,
        skipped: skipped.iter().map(pair).collect::<Result<_>>()?,
        decided: answers_in(&log.decisions)
            .rev()
            .skip(from)
            .take(PER_PAGE)
            .map(decided)
            .collect::<Result<_>>()?,
        older: Some(from.saturating_add(PER_PAGE)).filter(|&next| next < longest),
    })
}
