//! The `[columns]` and `[[comparisons]]` sections.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{CheckDigits, ConditionalLevel};

/// What a column holds, which decides how it is cleaned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// Its legal form is set aside, and it is split at "trading as" and the like.
    OrganisationName,
    /// The rest of the name in the column before it, as in SAP's `NAME2`.
    NameContinuation,
    /// Several names in one cell, between semicolons or bars.
    NameList,
    /// A whole name. Titles are dropped.
    PersonName,
    /// A first name.
    GivenName,
    /// A surname.
    FamilyName,
    /// A line of an address.
    Street,
    /// A town or city.
    Town,
    /// Of any country.
    Postcode,
    /// One address, or several.
    Email,
    /// One number, or several.
    Phone,
    /// Only its registered domain is kept.
    Url,
    /// Such as a company or tax number.
    Identifier,
    /// The register that the identifier before it is from.
    IdentifierScheme,
    /// In any of the usual spellings.
    Date,
    /// Currencies and thousands separators are dropped.
    Number,
    /// Only case, accents and punctuation are folded.
    Text,
    /// Not cleaned at all.
    Verbatim,
}

impl Kind {
    /// As a config spells it.
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    /// Whether few records share any one value, so that it makes a blocking key on its own.
    pub(crate) fn is_selective(self) -> bool {
        use Kind::*;
        match self {
            Identifier | Email | Phone | Url | Postcode | Street | Date => true,
            OrganisationName | NameContinuation | NameList | PersonName | GivenName
            | FamilyName | Town | IdentifierScheme | Number | Text | Verbatim => false,
        }
    }

    /// Whether it goes with a place or a household, and so is shared by sisters and neighbours.
    pub(crate) fn goes_with_a_place(self) -> bool {
        use Kind::*;
        match self {
            Street | Postcode | Town | Phone | Email | Url | FamilyName => true,
            OrganisationName | NameContinuation | NameList | PersonName | GivenName
            | Identifier | IdentifierScheme | Date | Number | Text | Verbatim => false,
        }
    }
}

/// Some columns, and the levels of agreement that a pair can have in them.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
#[non_exhaustive]
pub struct Comparison {
    pub(crate) name: Option<String>,
    pub(crate) columns: Vec<String>,
    pub(crate) preset: Option<Preset>,
    /// The user's own ladder, in place of a preset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) levels: Vec<Test>,
    /// An imported model's ladder, in place of either.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) conditions: Vec<ConditionalLevel>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) term_frequency: bool,
    /// For `organisation_name`, the names that stand in for many, beside the lexicon's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) stand_ins: Vec<String>,
    /// For `identifier`, the scheme whose check digits a number must pass to match another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) check_digits: Option<CheckDigits>,
    /// Pinned probabilities, by level.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) m: IndexMap<String, f64>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) u: IndexMap<String, f64>,
}

impl Comparison {
    pub(crate) fn name(&self) -> &str {
        self.name.as_deref().or(self.columns.first().map(String::as_str)).unwrap_or_default()
    }
}

/// A ready-made ladder of levels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Preset {
    /// The name, then any other names.
    OrganisationName,
    /// Whether two names have the same kind of legal form.
    LegalForm,
    /// Street, postcode and town together.
    Place,
    /// Email, phone and web domain together.
    Contact,
    /// Official numbers, which are the same or keep entities apart.
    Identifier,
    /// A name, then the part that it may be swapped with.
    PersonName,
    /// An email address on its own.
    Email,
    /// A postcode on its own.
    Postcode,
    /// The lines of an address on their own.
    Street,
    /// A phone number on its own.
    Phone,
    /// A code that may have typos.
    Code,
    /// By slips of the pen, and by distance.
    Date,
    /// By relative distance.
    Number,
    /// One of a few values.
    Category,
    /// Free text, by the cosine of its character n-grams.
    Text,
    /// The codes in products' titles.
    ModelCodes,
    /// The numbers, units, colours and editions in products' titles.
    Specifications,
    /// By the cosine of embeddings.
    Semantic,
    /// Whether two organisations are of one corporate group, which settles the pair.
    Group,
}

impl Preset {
    /// The kind of column that the preset is made for; none if it draws on several.
    pub(crate) fn kind(self) -> Option<Kind> {
        Some(match self {
            Self::OrganisationName | Self::LegalForm | Self::Group => Kind::OrganisationName,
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

/// One level of a ladder. A pair stops at the first test that it passes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "test", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Test {
    /// The values are equal.
    Exact {},
    /// They begin alike.
    Prefix {
        /// In characters.
        length: usize,
    },
    /// Their edit distance.
    Levenshtein {
        /// The greatest that passes.
        at_most: usize,
    },
    /// The same, where a swap of two characters is one edit.
    DamerauLevenshtein {
        /// The greatest that passes.
        at_most: usize,
    },
    /// Their Jaro-Winkler similarity, up to 1.
    JaroWinkler {
        /// The least that passes.
        at_least: f64,
    },
    /// The Jaccard index of the two sets of words.
    TokenOverlap {
        /// The least that passes.
        at_least: f64,
    },
    /// The cosine of character n-gram TF-IDF vectors.
    Cosine {
        /// The least that passes.
        at_least: f64,
    },
    /// How many items two lists share.
    ListIntersection {
        /// The least that passes.
        at_least: usize,
    },
    /// The difference of two numbers.
    NumberDistance {
        /// The greatest that passes.
        at_most: f64,
    },
    /// The distance as a share of the larger number.
    RelativeDistance {
        /// The greatest that passes.
        at_most: f64,
    },
    /// In days.
    DateDistance {
        /// The greatest that passes.
        at_most: u32,
    },
}

impl Test {
    /// The level's name in the model and in pins.
    pub(crate) fn label(self) -> String {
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
