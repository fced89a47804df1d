//! One reply of a judge, in the form in which a file or a store keeps it.

use crate::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) struct Answer {
    /// The source and id of each of the two records.
    pub records: [[String; 2]; 2],
    /// Whether the records are the same, or `None` if the judge was unsure.
    pub is_same: Option<bool>,
    pub reason: String,
    pub reviewer: String,
    pub asked_at: String,
    /// The right answer, if the question was a check on the judge.
    pub expected: Option<bool>,
    /// A digest of what the judge was shown. The answer lapses if a record's values change.
    pub question: String,
    /// A digest of all the records of the run that asked. A judge is checked, and its questions are
    /// counted, afresh for each.
    pub edition: String,
}

/// The three labels, as replies and files spell them.
pub(super) const LABELS: [(&str, Option<bool>); 3] =
    [("same", Some(true)), ("different", Some(false)), ("unsure", None)];

pub(super) fn parse_label(word: &str) -> Option<Option<bool>> {
    let found = LABELS.iter().find(|(known, _)| word.trim().eq_ignore_ascii_case(known));
    found.map(|&(_, label)| label)
}

fn word_for(label: Option<bool>) -> &'static str {
    LABELS.iter().find(|(_, known)| *known == label).map_or("", |&(word, _)| word)
}

impl Answer {
    pub const COLUMNS: [&str; 11] = [
        "source_l", "id_l", "source_r", "id_r", "label", "reason", "reviewer", "asked_at",
        "expected", "question", "edition",
    ];

    /// Returns the answer's text for each of the [`Self::COLUMNS`].
    pub fn cells(&self) -> [&str; 11] {
        let [[source_l, id_l], [source_r, id_r]] = &self.records;
        let label = word_for(self.is_same);
        let expected = self.expected.map_or("", |is_same| word_for(Some(is_same)));
        let Self { reason, reviewer, asked_at, question, edition, .. } = self;
        [
            source_l, id_l, source_r, id_r, label, reason, reviewer, asked_at, expected, question,
            edition,
        ]
    }

    pub fn of_cells(cells: [&str; 11]) -> Result<Self> {
        let [
            source_l,
            id_l,
            source_r,
            id_r,
            label,
            reason,
            reviewer,
            asked_at,
            expected,
            question,
            edition,
        ] = cells.map(String::from);
        let parse = |word: &str| {
            let unknown = || Error::input(format!("the label {word:?} is not understood"));
            parse_label(word).ok_or_else(unknown)
        };
        Ok(Self {
            records: [[source_l, id_l], [source_r, id_r]],
            is_same: parse(&label)?,
            expected: if expected.is_empty() { None } else { parse(&expected)? },
            reason,
            reviewer,
            asked_at,
            question,
            edition,
        })
    }
}
