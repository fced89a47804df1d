//! The sizes from which a run works differently, to stay quick on large inputs.
//!
//! Tests lower them in a `[scale]` section, so that a small input takes the same paths as a large
//! one. The section is no part of the documented config, and may change in any release.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scale {
    /// Among more distinct values than this, the search for similar values takes short cuts. It
    /// uses longer n-grams, and indexes each value under only its rarest features.
    pub many_values: usize,
    /// With fewer records than this, inference chooses its widest blocking rules.
    pub few_records: usize,
    /// From this many records, inference chooses its narrowest blocking rules.
    pub many_records: usize,
    /// A sync that touches more profiles than this adds sure matches to their clusters, without
    /// clustering those again.
    pub most_reclustered: usize,
}

impl Default for Scale {
    fn default() -> Self {
        Self {
            many_values: 100_000,
            few_records: 60_000,
            many_records: 300_000,
            most_reclustered: 20_000,
        }
    }
}

impl Scale {
    /// Whether a search among this many distinct values takes the short cuts of a large one.
    pub fn has_many_values(self, values: usize) -> bool {
        values > self.many_values
    }
}
