//! A person's answer to the question of whether two records are the same.

use crate::base::ids::{RecordPair, ordered};

/// Two records, and whether they are the same entity.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Label {
    pub rows: RecordPair,
    pub is_same: bool,
}

impl Label {
    /// Returns the answer as it is spelt in files and messages.
    pub fn word(self) -> &'static str {
        if self.is_same { "same" } else { "different" }
    }

    /// Returns the two rows with the lower first, so that labels on one pair can be compared.
    pub fn pair(self) -> RecordPair {
        ordered(self.rows.0, self.rows.1)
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
