//! The `[exact]` section, which joins records by keys that must agree exactly, such as a page's
//! URL.

use serde::{Deserialize, Serialize};

/// The keys that join records without any scoring. Two records are duplicates when any one key
/// agrees.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ExactOptions {
    pub keys: Vec<ExactKey>,
    /// The query parameters that a URL key drops. A final `*` stands for any ending.
    pub tracking: Vec<String>,
    /// Whether records are matched by these keys alone, with no probabilistic matching.
    pub alone: bool,
}

impl Default for ExactOptions {
    fn default() -> Self {
        Self {
            keys: Vec::new(),
            tracking: ["utm_*", "gclid", "fbclid"].map(String::from).into(),
            alone: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ExactKey {
    Url(String),
    Content(Vec<String>),
}

impl ExactKey {
    pub fn columns(&self) -> &[String] {
        match self {
            Self::Url(column) => std::slice::from_ref(column),
            Self::Content(columns) => columns,
        }
    }
}
