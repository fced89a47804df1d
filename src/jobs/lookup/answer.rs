//! The answer to one query, as the library returns it and as `onefold serve` sends it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::score::matcher::Step;

/// Whether a query was matched with an entry of the register.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// One entry is likely enough to be taken as the query's match.
    Match,
    /// The query may well have an entry, but a person should say which.
    Review,
    /// The query is unlikely to be in the register.
    None,
}

impl Status {
    /// Returns the status as it is written in `matches.parquet`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Match => "match",
            Self::Review => "review",
            Self::None => "none",
        }
    }
}

/// The answer to one query: which entry it is, if any, and which entries it might be. The JSON form
/// is what `onefold serve` responds with.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Whether the query is matched, is left for review, or has no entry.
    pub status: Status,
    /// The id of the matched entry. It is `None` unless the status is [`Status::Match`].
    pub match_id: Option<String>,
    /// The probability of the best candidate, whatever the status. It is 0 if there are no
    /// candidates.
    pub match_probability: f64,
    /// The entries that the query may be, the likeliest first.
    pub candidates: Vec<Candidate>,
}

/// An entry that a query may be. The JSON form also has `steps`, which are the parts that add up to
/// the match weight.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The entry's id. If the register is a store, this is the entity's `cluster_id`.
    pub id: String,
    /// The entry's name.
    pub name: String,
    /// If the register is a store, the ids of the entry's records in each source. Records that have
    /// gone missing from their source are left out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub source_ids: BTreeMap<String, Vec<String>>,
    /// The log2 odds that the query is this entry, rather than another or none.
    pub match_weight: f64,
    /// The probability that the query is this entry.
    pub match_probability: f64,
    pub(super) steps: Vec<Step>,
}
