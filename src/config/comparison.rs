//! The `[columns]` and `[[comparisons]]` sections, which say what each column holds and how pairs
//! of records are compared.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{CheckDigits, ConditionalLevel};

/// What a column holds, which decides how it is cleaned.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// An organisation's name. Its legal form is set aside, and it is split at "trading as" and the
    /// like.
    OrganisationName,
    /// The rest of the name in the column before it, as in SAP's `NAME2`.
    NameContinuation,
    /// Several names in one cell, between semicolons or bars.
    NameList,
    /// A person's whole name. Titles are dropped.
    PersonName,
    /// A first name.
    GivenName,
    /// A surname.
    FamilyName,
    /// A line of an address.
    Street,
    /// A town or city.
    Town,
    /// A state, province or county. The names and codes of many are known to agree.
    Region,
    /// A country, as a name in any of the main languages or as an ISO 3166 code.
    Country,
    /// A postcode of any country.
    Postcode,
    /// One or more email addresses.
    Email,
    /// One or more phone numbers.
    Phone,
    /// A web address. Only its registered domain is kept.
    Url,
    /// An official number, such as a company or tax number.
    Identifier,
    /// The name of the register that issued the identifier in the column listed before this one.
    IdentifierScheme,
    /// A date, in any of the usual spellings.
    Date,
    /// A number. Currencies and thousands separators are dropped.
    Number,
    /// Any other text. Only case, accents and punctuation are folded.
    Text,
    /// Text that is not cleaned at all.
    Verbatim,
}

impl Kind {
    /// Returns the kind's name as a config spells it.
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    /// Returns whether few records share any one value of this kind, so that it can be a blocking
    /// key by itself.
    pub(crate) fn is_selective(self) -> bool {
        use Kind::*;
        match self {
            Identifier | Email | Phone | Url | Postcode | Street | Date => true,
            OrganisationName | NameContinuation | NameList | PersonName | GivenName
            | FamilyName | Town | Region | Country | IdentifierScheme | Number | Text
            | Verbatim => false,
        }
    }

    /// Returns whether a column of this kind, listed after a column of identifiers, says within
    /// what those identifiers are unique.
    pub(crate) fn scopes_identifiers(self) -> bool {
        matches!(self, Self::IdentifierScheme | Self::Town | Self::Region | Self::Country)
    }

    /// Returns whether values of this kind go with a place or a household, so that sister companies
    /// and neighbours often share them.
    pub(crate) fn goes_with_a_place(self) -> bool {
        use Kind::*;
        match self {
            Street | Postcode | Town | Region | Country | Phone | Email | Url | FamilyName => true,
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
    /// The tests that the user listed in place of a preset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) levels: Vec<Test>,
    /// The levels of an imported Splink model, in place of a preset or tests.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) conditions: Vec<ConditionalLevel>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) term_frequency: bool,
    /// Names such as "Various suppliers" that stand in for many organisations, beside those in the
    /// lexicon. Only the preset `organisation_name` takes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) stand_ins: Vec<String>,
    /// The scheme whose check digits a number must pass before it can match another. Only the
    /// preset `identifier` takes one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) check_digits: Option<CheckDigits>,
    /// The m that the user fixed for some levels, by level name. A level's m is its share of the
    /// matches.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) m: IndexMap<String, f64>,
    /// The u that the user fixed for some levels, by level name. A level's u is its share of the
    /// non-matches.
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
    /// Compares organisations' names. The first column is the main name, and any others hold
    /// further names.
    OrganisationName,
    /// Compares the legal forms in organisations' names, such as "Ltd" and "LLP".
    LegalForm,
    /// Compares street, postcode and town together.
    Place,
    /// Compares region and country where the place differs, and keeps apart the legal bodies of
    /// different countries.
    Territory,
    /// Compares email address, phone number, web domain and contact person together.
    Contact,
    /// Compares any other fact about an organisation, such as its sector or its founding year.
    Attribute,
    /// Compares official numbers. Different numbers of one scheme keep entities apart.
    Identifier,
    /// Compares people's names. A second column is the part that the first may be swapped with,
    /// such as the surname.
    PersonName,
    /// Compares email addresses alone.
    Email,
    /// Compares postcodes alone.
    Postcode,
    /// Compares the street lines of addresses alone.
    Street,
    /// Compares phone numbers alone.
    Phone,
    /// Compares codes that may have typos.
    Code,
    /// Compares dates, by typos and by how far apart they are.
    Date,
    /// Compares numbers by their relative distance.
    Number,
    /// Compares values that come from a short list.
    Category,
    /// Compares free text by the cosine of its character n-grams.
    Text,
    /// Compares the model codes in products' titles.
    ModelCodes,
    /// Compares the numbers, units, colours and editions in products' titles.
    Specifications,
    /// Compares texts by the cosine of their embeddings.
    Semantic,
    /// Tests whether two organisations are of one corporate group. If they are, they match whatever
    /// else differs.
    Group,
}

impl Preset {
    /// Returns the kind of column that the preset is made for, or `None` if it reads several kinds.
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
            Self::Place | Self::Territory | Self::Contact | Self::Attribute | Self::Semantic => {
                return None;
            }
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
    /// The values begin with the same characters.
    Prefix {
        /// How many characters must agree.
        length: usize,
    },
    /// The values are within some edits of each other.
    Levenshtein {
        /// The most edits that pass.
        at_most: usize,
    },
    /// The values are within some edits, where a swap of two characters is one edit.
    DamerauLevenshtein {
        /// The most edits that pass.
        at_most: usize,
    },
    /// The values' Jaro-Winkler similarity, from 0 to 1, reaches a bound.
    JaroWinkler {
        /// The lowest similarity that passes.
        at_least: f64,
    },
    /// The Jaccard index of the values' sets of words reaches a bound.
    TokenOverlap {
        /// The lowest similarity that passes.
        at_least: f64,
    },
    /// The cosine of the values' character n-gram TF-IDF vectors reaches a bound.
    Cosine {
        /// The lowest similarity that passes.
        at_least: f64,
    },
    /// Two lists share enough items.
    ListIntersection {
        /// The fewest shared items that pass.
        at_least: usize,
    },
    /// Two numbers are close.
    NumberDistance {
        /// The greatest distance that passes.
        at_most: f64,
    },
    /// Two numbers are close, with their distance taken as a share of the larger.
    RelativeDistance {
        /// The greatest distance that passes.
        at_most: f64,
    },
    /// Two dates are close.
    DateDistance {
        /// The most days apart that pass.
        at_most: u32,
    },
}

impl Test {
    /// Returns the level's name in a saved model and in a comparison's `m` and `u`.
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
