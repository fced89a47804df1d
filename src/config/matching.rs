//! The `[match]` section, which says when `onefold match` accepts a query's best entry.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MatchOptions {
    /// The probability from which a query's best entry is its match.
    pub threshold: f64,
    /// A query that is not matched is left for review if its probability of having any entry
    /// reaches this.
    pub review_threshold: f64,
    /// The register's columns of countries and regions. They are inferred unless given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub areas: Option<Vec<String>>,
}

impl Default for MatchOptions {
    fn default() -> Self {
        // An entry with an equal rival, or with another identifier, has a probability of up to a
        // half. The threshold is just clear of that.
        Self { threshold: 0.55, review_threshold: 0.2, areas: None }
    }
}

impl MatchOptions {
    pub fn check(&self) -> Result<()> {
        let thresholds =
            [("threshold", self.threshold), ("review_threshold", self.review_threshold)];
        match thresholds.into_iter().find(|(_, value)| !(*value > 0.0 && *value <= 1.0)) {
            Some((key, value)) => Err(Error::config(format!("`{key}` is {value}"))
                .at("[match]")
                .mend("give a probability above 0, up to 1")),
            None => Ok(()),
        }
    }
}
