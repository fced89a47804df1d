//! The `[model]` section.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Training {
    /// The kinds of non-match to learn beside unrelated pairs. Unset, organisations get all three.
    pub classes: Option<Vec<Class>>,
    /// Pins the probability that two random records match.
    pub prior: Option<f64>,
    /// A column whose equal values mark records known to match.
    pub label_column: Option<String>,
    /// A file of pairs known to match or not.
    pub labels: Option<PathBuf>,
    pub seed: u64,
    /// How many random pairs estimate u.
    pub sample_pairs: usize,
    pub max_iterations: usize,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            classes: None,
            prior: None,
            label_column: None,
            labels: None,
            seed: 1,
            sample_pairs: 100_000,
            max_iterations: 500,
        }
    }
}

/// A kind of non-match that agrees on more than chance would have it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Class {
    /// A related name, often at the same place.
    Sister,
    /// A similar name at an unrelated place.
    LookAlike,
    /// The same place under an unrelated name.
    Neighbour,
}

impl Class {
    pub const ALL: [Self; 3] = [Self::Sister, Self::LookAlike, Self::Neighbour];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sister => "sister",
            Self::LookAlike => "look_alike",
            Self::Neighbour => "neighbour",
        }
    }
}
