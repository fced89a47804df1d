//! Says which of the kept answers a run may obey: those of a judge that was believed, on records that
//! are still as the judge saw them.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::trust::{Belief, Trust};
use super::{Answer, Exhibits};
use crate::Result;
use crate::io::table::Directory;
use crate::resolve::labels::Judged;

/// What a judge contributed to a run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JudgeSummary {
    /// How many questions this run put to the judge. It is zero if kept answers were enough.
    pub asked: usize,
    /// How many model-labelled answers the run obeyed, including those of earlier runs.
    pub obeyed: usize,
    /// How many pairs whose answer is sure the judge has been asked about, for these records.
    pub checks: usize,
    /// How many of those it answered wrongly.
    pub checks_failed: usize,
    /// Whether the judge passed its checks. It is `None` if it has had none for these records.
    pub believed: Option<bool>,
}

/// Returns the answers that stand, oldest first. People's decisions may still overrule them.
pub(crate) fn standing(answers: &[Answer], exhibits: &Exhibits) -> Result<Vec<Judged>> {
    if answers.is_empty() {
        return Ok(Vec::new());
    }
    let mut trust = IndexMap::<_, Trust>::new();
    for answer in answers {
        let sitting = trust.entry((&answer.reviewer, &answer.edition)).or_default();
        sitting.note(answer.expected, answer.is_same);
    }
    let directory = Directory::of(exhibits.table)?;
    let judged = |answer: &Answer| {
        let is_believed = trust[&(&answer.reviewer, &answer.edition)].belief == Belief::Believed;
        let is_same = answer.is_same.filter(|_| is_believed && answer.expected.is_none())?;
        let [a, b] =
            answer.records.each_ref().map(|[source, id]| directory.find(Some(source), id).ok());
        let rows = a.zip(b).filter(|&rows| exhibits.question(rows) == answer.question)?;
        let (reviewer, reason) = (answer.reviewer.clone(), answer.reason.clone());
        Some(Judged { rows, is_same, reviewer, reason })
    };
    Ok(answers.iter().filter_map(judged).collect())
}
