//! The `[columns]` and `[[comparisons]]` sections.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::ConditionalLevel;

/// What a column holds, which decides how it is cleaned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    OrganisationName,
    PersonName,
    GivenName,
    FamilyName,
    Street,
    Town,
    Postcode,
    Email,
    Phone,
    Url,
    Identifier,
    IdentifierScheme,
    Date,
    Number,
    Text,
    /// Not cleaned at all.
    Verbatim,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Comparison {
    pub name: Option<String>,
    pub columns: Vec<String>,
    pub preset: Option<Preset>,
    /// The user's own ladder, in place of a preset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<Test>,
    /// An imported model's ladder, in place of either.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<ConditionalLevel>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub term_frequency: bool,
    /// Pinned probabilities, by level.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub m: IndexMap<String, f64>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub u: IndexMap<String, f64>,
}

impl Comparison {
    pub fn name(&self) -> &str {
        self.name.as_deref().or(self.columns.first().map(String::as_str)).unwrap_or_default()
    }
}

/// A ready-made ladder of levels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Preset {
    OrganisationName,
    LegalForm,
    Place,
    Contact,
    Identifier,
    PersonName,
    Email,
    Postcode,
    Street,
    Phone,
    Code,
    Date,
    Number,
    Category,
    Text,
    ModelCodes,
    Specifications,
    Semantic,
}

impl Preset {
    /// The kind of column that the preset is made for; none if it draws on several.
    pub fn kind(self) -> Option<Kind> {
        Some(match self {
            Self::OrganisationName | Self::LegalForm => Kind::OrganisationName,
            Self::Identifier | Self::Code => Kind::Identifier,
            Self::PersonName => Kind::PersonName,
            Self::Email => Kind::Email,
            Self::Postcode => Kind::Postcode,
            Self::Street => Kind::Street,
            Self::Phone => Kind::Phone,
            Self::Date => Kind::Date,
            Self::Number => Kind::Number,
            Self::Category | Self::Text | Self::ModelCodes | Self::Specifications => Kind::Text,
            Self::Place | Self::Contact | Self::Semantic => return None,
        })
    }
}

/// One rung of a ladder. A pair stops at the first test that it passes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "test", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Test {
    Exact {},
    Prefix {
        length: usize,
    },
    Levenshtein {
        at_most: usize,
    },
    DamerauLevenshtein {
        at_most: usize,
    },
    JaroWinkler {
        at_least: f64,
    },
    /// The Jaccard index of the two sets of words.
    TokenOverlap {
        at_least: f64,
    },
    /// The cosine of character n-gram TF-IDF vectors.
    Cosine {
        at_least: f64,
    },
    ListIntersection {
        at_least: usize,
    },
    NumberDistance {
        at_most: f64,
    },
    /// The distance as a share of the larger number.
    RelativeDistance {
        at_most: f64,
    },
    /// In days.
    DateDistance {
        at_most: u32,
    },
}

impl Test {
    /// The level's name in the model and in pins.
    pub fn label(self) -> String {
        match self {
            Self::Exact {} => "exact".into(),
            Self::Prefix { length } => format!("prefix_{length}"),
            Self::Levenshtein { at_most } => format!("levenshtein_{at_most}"),
            Self::DamerauLevenshtein { at_most } => format!("damerau_levenshtein_{at_most}"),
            Self::JaroWinkler { at_least } => format!("jaro_winkler_{at_least}"),
            Self::TokenOverlap { at_least } => format!("token_overlap_{at_least}"),
            Self::Cosine { at_least } => format!("cosine_{at_least}"),
            Self::ListIntersection { at_least } => format!("list_intersection_{at_least}"),
            Self::NumberDistance { at_most } => format!("number_distance_{at_most}"),
            Self::RelativeDistance { at_most } => format!("relative_distance_{at_most}"),
            Self::DateDistance { at_most } => format!("date_distance_{at_most}"),
        }
    }
}
