//! The `[cluster]` section, which says how scored pairs become entities.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

const USUAL_REVIEW_THRESHOLD: f64 = 0.1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ClusterOptions {
    pub method: Linkage,
    /// The match probability from which records merge.
    pub threshold: f64,
    /// The match probability from which records that stay apart are queued for review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_threshold: Option<f64>,
    /// Whether different identifiers of one scheme keep entities apart.
    pub identifiers_separate: bool,
    /// A column that sorts records into types, which may have different thresholds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub type_column: Option<String>,
    /// The thresholds of some types of record, keyed by their value in `type_column`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub types: IndexMap<String, TypeOptions>,
}

impl Default for ClusterOptions {
    fn default() -> Self {
        Self {
            method: Linkage::Average,
            threshold: 0.5,
            review_threshold: None,
            identifiers_separate: true,
            type_column: None,
            types: IndexMap::new(),
        }
    }
}

/// How scored pairs become clusters.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Linkage {
    /// Two clusters merge only if their pairs reach the threshold on average.
    Average,
    /// Two clusters merge if any one pair between them reaches the threshold.
    ConnectedComponents,
}

#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TypeOptions {
    pub threshold: Option<f64>,
    pub review_threshold: Option<f64>,
}

/// The probabilities between which a pair is left for a person to judge.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Band {
    pub review: f64,
    pub merge: f64,
}

impl ClusterOptions {
    /// Returns the thresholds of one type of record. Any that the type leaves unset comes from the
    /// `[cluster]` section.
    pub fn band(&self, of_type: TypeOptions) -> Band {
        let merge = of_type.threshold.unwrap_or(self.threshold);
        let review =
            of_type.review_threshold.or(self.review_threshold).unwrap_or(USUAL_REVIEW_THRESHOLD);
        Band { review: review.min(merge), merge }
    }

    /// Returns the thresholds of the `[cluster]` section itself, and then those of each type of
    /// record.
    pub fn bands(&self) -> impl Iterator<Item = Band> {
        [TypeOptions::default()]
            .into_iter()
            .chain(self.types.values().copied())
            .map(|of_type| self.band(of_type))
    }
}
