//! The `[columns]` and `[[comparisons]]` sections, which say what each column holds and how pairs
//! of records are compared.

use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Deserializer, Serialize};

use super::sql::Tree;
use super::{
    CheckDigits, Condition, ConditionalLevel, Derived, Level, SqlLevel, Test, same_column,
};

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
    #[serde(default)]
    pub(crate) columns: Vec<String>,
    pub(crate) preset: Option<Preset>,
    /// The levels that the user listed in place of a preset.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) levels: Vec<Level>,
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

    /// Names the comparison for an error. One without columns goes by its `position` in the config,
    /// which counts from zero.
    pub(super) fn place(&self, position: usize) -> String {
        match self.name() {
            "" => format!("comparison {}", position + 1),
            name => format!("comparison `{name}`"),
        }
    }

    pub(crate) fn tests(&self) -> Vec<Test> {
        self.levels.iter().filter_map(Level::test).collect()
    }

    pub(crate) fn sql_levels(&self) -> impl Iterator<Item = &SqlLevel> {
        self.levels.iter().filter_map(Level::sql)
    }

    /// Lists the comparison's `columns`, and then any others that its SQL reads.
    pub(crate) fn read_columns(&self) -> Vec<&str> {
        let mut columns = Vec::from_iter(self.columns.iter().map(String::as_str));
        let in_sql = self.sql_levels().flat_map(|level| level.sql.tree().columns());
        for column in in_sql.collect::<IndexSet<_>>() {
            if !columns.iter().any(|listed| same_column(listed, column)) {
                columns.push(column);
            }
        }
        columns
    }

    /// Fills in the `columns` from the SQL, if they are left out and no test needs them.
    pub(super) fn with_columns_of_sql(mut self) -> Self {
        if self.columns.is_empty() && self.tests().is_empty() {
            self.columns = self.read_columns().into_iter().map(String::from).collect();
        }
        self
    }

    /// Returns the closest level, if it is in SQL.
    pub(crate) fn first_sql_level(&self) -> Option<&SqlLevel> {
        self.levels.iter().find(|level| !level.is_null_level())?.sql()
    }

    /// Returns the value whose term frequencies count, if the closest level is SQL that has exactly
    /// one value equal in both records.
    pub(crate) fn counted_value(&self) -> Option<&Derived> {
        match self.first_sql_level()?.sql.tree() {
            Condition::All(parts) => {
                let mut equal = parts.iter().filter_map(Condition::equal_value);
                equal.next().filter(|_| equal.next().is_none())
            }
            only => only.equal_value(),
        }
    }
}

/// Reads the list of a config's comparisons.
pub(super) fn listed<'de, D: Deserializer<'de>>(given: D) -> Result<Vec<Comparison>, D::Error> {
    Ok(Vec::deserialize(given)?.into_iter().map(Comparison::with_columns_of_sql).collect())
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
