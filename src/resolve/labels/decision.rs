//! An answer to the question of whether two records are the same.
//!
//! A **split** is one decision about groups of records, and is kept as several labels. Those that say
//! "same" hold each group together, and those that say "different" keep the groups apart. They all
//! have one reviewer and one time.

use serde::{Deserialize, Serialize};

use crate::base::ids::{RecordPair, ordered};

/// Two records, and whether they are the same entity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Label {
    pub rows: RecordPair,
    pub is_same: bool,
    pub origin: Origin,
}

/// How a label came to be given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    /// A person answered on this very pair.
    #[default]
    Pair,
    /// A person split a cluster into groups.
    Split,
    /// A language model answered on this pair.
    Judge,
}

impl Origin {
    pub fn is_pair(&self) -> bool {
        *self == Self::Pair
    }
}

impl Label {
    pub fn new(rows: RecordPair, is_same: bool) -> Self {
        Self { rows, is_same, origin: Origin::Pair }
    }

    /// Returns the label as it is spelt in files and messages.
    pub fn word(self) -> &'static str {
        match (self.origin, self.is_same) {
            (Origin::Split, true) => "grouped",
            (Origin::Split, false) => "split",
            (_, true) => "same",
            (_, false) => "different",
        }
    }

    /// Returns the two rows with the lower first, so that labels on one pair can be compared.
    pub fn pair(self) -> RecordPair {
        ordered(self.rows.0, self.rows.1)
    }

    /// Whether this label holds one of a split's groups together.
    pub fn is_grouping(self) -> bool {
        self.origin == Origin::Split && self.is_same
    }
}

/// A label, together with who gave it and when, if those are known.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Decision {
    pub label: Label,
    pub reviewer: Option<String>,
    /// When the decision was made, in seconds since 1970.
    pub time: Option<i64>,
    /// Where the decision is saved: its row in a file, from 0, or its number in a store. The value
    /// means nothing until the decision has been saved.
    pub place: usize,
}

/// Divides a list of decisions into the answers that people gave. An answer is one decision, or all
/// those of one split.
pub(crate) fn answers_in(decisions: &[Decision]) -> impl DoubleEndedIterator<Item = &[Decision]> {
    decisions.chunk_by(|a, b| {
        [a.label.origin, b.label.origin] == [Origin::Split; 2]
            && (&a.reviewer, a.time) == (&b.reviewer, b.time)
    })
}
