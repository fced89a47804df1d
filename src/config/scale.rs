//! The sizes from which a run works differently, to stay quick on large inputs.
//!
//! Tests lower them in a `[scale]` section, so that a small input takes the same paths as a large
//! one. The section is no part of the documented config, and may change in any release.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scale {
    /// From this many distinct values, the search for near values reads fewer postings.
    pub many_values: usize,
    /// From this many records, inference chooses narrower blocking rules.
    pub many_records: usize,
    /// A sync that touches more profiles than this adds sure matches to their clusters, without
    /// clustering those again.
    pub most_reclustered: usize,
}

impl Default for Scale {
    fn default() -> Self {
        Self { many_values: 100_000, many_records: 300_000, most_reclustered: 20_000 }
    }
}
