//! The `[cluster]` section.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

const USUAL_REVIEW_THRESHOLD: f64 = 0.1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ClusterOptions {
    pub method: Linkage,
    /// The match probability from which records merge.
    pub threshold: f64,
    /// The one from which records that stay apart are queued for review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_threshold: Option<f64>,
    /// Whether different identifiers of one scheme keep entities apart.
    pub identifiers_separate: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub type_column: Option<String>,
    /// Other thresholds for some values of that column.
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
    /// One pair that reaches it is enough.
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
    /// The band of a type, which takes what it leaves unsaid from the section.
    pub fn band(&self, own: TypeOptions) -> Band {
        let merge = own.threshold.unwrap_or(self.threshold);
        let review =
            own.review_threshold.or(self.review_threshold).unwrap_or(USUAL_REVIEW_THRESHOLD);
        Band { review: review.min(merge), merge }
    }

    /// The section's own band, then each type's.
    pub fn bands(&self) -> impl Iterator<Item = Band> {
        [TypeOptions::default()]
            .into_iter()
            .chain(self.types.values().copied())
            .map(|own| self.band(own))
    }
}
