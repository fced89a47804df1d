//! The `[infer]` section, with which a config adds to what is inferred, or takes from it.

use serde::{Deserialize, Serialize};

use super::Config;

/// Inference obeys these options and then clears them, since a complete config lists everything.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct InferOptions {
    /// Whether comparisons are inferred even though some are listed.
    pub comparisons: bool,
    /// Whether blocking rules are inferred even though some are listed.
    pub blocking: bool,
    /// The columns that no inferred comparison may read.
    pub ignore: Vec<String>,
}

impl Config {
    pub(crate) fn infers_comparisons(&self) -> bool {
        (self.comparisons.is_empty() || self.infer.comparisons) && !self.exact.alone
    }

    pub(crate) fn infers_blocking(&self) -> bool {
        self.blocking.is_empty() || self.infer.blocking
    }
}
