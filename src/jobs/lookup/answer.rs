//! Takes one query's ranked entries, and gives its answer.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::score::matcher::Step;

/// What became of a query.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// One entry is likely enough.
    Match,
    /// It may well have an entry, but a person should say which.
    Review,
    /// It is unlikely to be in the register.
    None,
}

impl Status {
    /// As `matches.parquet` has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::Review => "review",
            Self::None => "none",
        }
    }
}

/// Which entry a query is. It serialises as `onefold serve` answers.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Whether it has a match.
    pub status: Status,
    /// The entry's id, if it has.
    pub match_id: Option<String>,
    /// That of the best candidate, whatever the status, and 0 without any.
    pub match_probability: f64,
    /// The best first.
    pub candidates: Vec<Candidate>,
}

/// An entry that a query may be. It serialises with the `steps` that its weight is the sum of.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The entry's id, which in a store is its `cluster_id`.
    pub id: String,
    /// What the entry is called.
    pub name: String,
    /// For an entry of a store, the ids of its records in each source, without the missing ones.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub source_ids: BTreeMap<String, Vec<String>>,
    /// The log2 odds that the query is this entry, rather than another or none.
    pub match_weight: f64,
    /// The same, as a probability.
    pub match_probability: f64,
    pub(super) steps: Vec<Step>,
}
