//! Recipes say how a field is made: which columns it reads, and with which cleaners. Comparisons
//! and blocking rules that ask for the same recipe share one field.
//!
//! No cleaner gives an empty value.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::clean::alias::CleanName;
use super::clean::organisation::{self, Organisation};
use super::clean::placeholder::is_spreadsheet_error;
use super::clean::vocabulary::{GENERAL, Vocabulary};
use super::clean::{
    address, address_in_name, area, date, email, identifier, name_suffix, number, person, phone,
    postcode, specification, text, url,
};
use super::whole::Whole;
use crate::config::{
    CheckDigits, ClusterOptions, Comparison, Config, DateOrder, Derived, EntityLevel, ExactKey,
    Kind, Preset, Step,
};
use crate::io::table::{Dictionary, ITEM_SEPARATOR};

/// The readings that make up one field. The field holds the union of their values.
pub(crate) type Recipe = Vec<Reading>;

/// Returns the recipe for a column's field. If the column is the first in a comparison of
/// organisations' names or of identifiers, the field pools all the columns of that comparison.
pub(crate) fn recipe_of(column: &str, config: &Config) -> Recipe {
    let plain = |column: &str| Reading::new(column, Cleaner::Of(config.kind_of(column)));
    let pools = |comparison: &&Comparison| {
        matches!(comparison.preset, Some(Preset::OrganisationName | Preset::Identifier))
            && comparison.columns[0] == column
    };
    match config.comparisons.iter().find(pools) {
        Some(pool) if pool.preset == Some(Preset::OrganisationName) => {
            name_recipe(&pool.columns, config, None)
        }
        Some(pool) => {
            let values =
                pool.columns.iter().filter(|column| !config.kind_of(column).scopes_identifiers());
            let reading = |column: &String| match config.kind_of(column) {
                Kind::Identifier if compares_roots(config) => {
                    Reading::new(column, Cleaner::IdentifierWithRoot)
                }
                _ => plain(column),
            };
            values.map(reading).collect()
        }
        None => vec![plain(column)],
    }
}

/// Returns whether two establishments of one firm count as having the same identifier. They do
/// unless the run is to tell sites apart.
pub(crate) fn compares_roots(config: &Config) -> bool {
    config.level() != EntityLevel::Site
}

/// Returns the recipe for the preset `identifier`. Each column of identifiers is read together with
/// the column after it, if that column names their registers or the areas that keep them.
pub(crate) fn identifier_recipe(comparison: &Comparison, config: &Config) -> Recipe {
    let reading = |columns: &[String]| {
        let cleaner = Cleaner::QualifiedIdentifier {
            scope: columns.get(1).map_or(Kind::IdentifierScheme, |scope| config.kind_of(scope)),
            check: comparison.check_digits,
            with_root: compares_roots(config),
        };
        Reading::joined(columns.to_vec(), cleaner)
    };
    let is_scope = |_: &String, next: &String| config.kind_of(next).scopes_identifiers();
    comparison.columns.chunk_by(is_scope).map(reading).collect()
}

/// Returns the recipe for columns of names. Each column is joined with any that continue it, as
/// `NAME2` continues `NAME1`. Without a `cleaner`, each column is cleaned according to its kind.
pub(crate) fn name_recipe(columns: &[String], config: &Config, cleaner: Option<Cleaner>) -> Recipe {
    let names = columns.chunk_by(|_, next| config.kind_of(next) == Kind::NameContinuation);
    let has_aliases = cleaner.is_none()
        && config.rules.aliases.is_some()
        && config.organisation_columns() == Some(columns);
    let further = names.clone().next().filter(|_| has_aliases);
    let further = further.map(|parts| Reading::joined(parts.to_vec(), Cleaner::NamesOfAlias));
    let cleaner = |first| cleaner.unwrap_or(Cleaner::Of(config.kind_of(first)));
    names.map(|parts| Reading::joined(parts.to_vec(), cleaner(&parts[0]))).chain(further).collect()
}

/// Returns a recipe for each of the config's keys for exact matching.
pub(crate) fn key_recipes(config: &Config) -> impl Iterator<Item = Recipe> {
    config.exact.keys.iter().map(|exact| {
        let key = match exact {
            ExactKey::Url(_) => Whole::UrlKey { tracking: config.exact.tracking.clone() },
            ExactKey::Content(_) => Whole::ContentKey,
        };
        vec![Reading::whole(exact.columns(), key)]
    })
}

/// Returns the recipe for the column of record types, if the config sets thresholds by type.
pub(crate) fn type_recipe(options: &ClusterOptions) -> Option<Recipe> {
    options.type_column.as_ref().map(|column| vec![Reading::new(column, Cleaner::Of(Kind::Text))])
}

/// Returns the recipe for the field whose values have embeddings, if the config has `[semantic]`.
pub(crate) fn meaning_recipe(config: &Config) -> Option<Recipe> {
    let options = config.semantic.as_ref()?;
    let replacements = options
        .replacements
        .iter()
        .map(|(word, other)| (word.to_lowercase(), other.clone()))
        .collect();
    let whole =
        if options.vectors.is_some() { Whole::Vector } else { Whole::Meaning { replacements } };
    Some(vec![Reading::whole(options.read_columns(), whole)])
}

/// One way of getting values from a record: some columns, and how to clean them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    /// The columns to read. Several are joined into one text, as the lines of an address are.
    pub columns: Vec<String>,
    pub cleaner: Cleaner,
    /// The steps that SQL applies to the first column, which may read the others. If given, they
    /// replace the cleaner, and placeholders such as "N/A" stay as values.
    pub steps: Option<Vec<Step>>,
    /// If given, this replaces the cleaner and makes one value of all the columns together.
    pub whole: Option<Whole>,
}

impl Reading {
    pub fn new(column: &str, cleaner: Cleaner) -> Self {
        Self::joined(vec![column.to_owned()], cleaner)
    }

    pub fn joined(columns: Vec<String>, cleaner: Cleaner) -> Self {
        Self { columns, cleaner, steps: None, whole: None }
    }

    pub(super) fn whole(columns: &[String], whole: Whole) -> Self {
        Self { whole: Some(whole), ..Self::joined(columns.to_vec(), Cleaner::Of(Kind::Verbatim)) }
    }

    pub fn derived(value: &Derived) -> Self {
        let columns = value.columns().into_iter().map(String::from).collect();
        Self {
            steps: Some(value.steps.clone()),
            ..Self::joined(columns, Cleaner::Of(Kind::Verbatim))
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cleaner {
    /// The usual cleaning for a column of this kind.
    Of(Kind),
    /// Dates in a column whose order of day and month is known.
    Date(DateOrder),
    LegalForm,
    /// The text that a name has in brackets.
    Bracketed,
    EmailDomain,
    /// The host of an email address, if it is a subdomain.
    EmailSubdomain,
    /// The subdomain or the first folder of a web address.
    Subsite,
    PostcodeInAddress,
    /// The street address that was typed after a name.
    StreetInName,
    PostcodeInName,
    /// An identifier's number. If that seems to be an establishment's, its firm's number is a value
    /// too.
    IdentifierWithRoot,
    /// An identifier with its register, as `scheme:number`. It reads a column of identifiers and,
    /// if there is one, a column that names their registers.
    QualifiedIdentifier {
        /// The kind of the column that names the registers.
        scope: Kind,
        check: Option<CheckDigits>,
        with_root: bool,
    },
    ModelCodes,
    Specifications,
    /// The usual cleaning for this kind, in a column that a rule reads. A value that the kind does
    /// not know, such as an unlisted country, is kept as text, since it is no blank.
    Mark(Kind),
    /// The entity that the user's aliases say a name is.
    Alias,
    /// The cleaned names of that entity, by which a misspelling of any of them finds the record.
    NamesOfAlias,
}

impl Cleaner {
    /// Whether the cleaner reads dates, and must first be told the order of day and month.
    pub fn is_of_dates(self) -> bool {
        matches!(self, Self::Of(Kind::Date) | Self::Mark(Kind::Date))
    }

    /// Cleans one raw value and appends the results to `values`. A blank or a placeholder adds
    /// nothing.
    pub fn clean(self, raw: &str, values: &mut Vec<String>) {
        Entry::new(raw, true, &GENERAL).clean(self, values);
    }
}

/// One distinct raw value of a column. It caches the parses that several cleaners share, so that a
/// name is parsed once for both its words and its legal form.
pub(super) struct Entry<'a> {
    raw: &'a str,
    /// Whether the column has any lists. Most have none, and so need no search for separators.
    may_be_list: bool,
    vocabulary: &'a Vocabulary,
    organisations: OnceCell<SmallVec<[Organisation<'a>; 1]>>,
    emails: OnceCell<SmallVec<[String; 1]>>,
    alias: OnceCell<Option<u32>>,
}

impl<'a> Entry<'a> {
    pub fn new(raw: &'a str, may_be_list: bool, vocabulary: &'a Vocabulary) -> Self {
        Self {
            raw,
            may_be_list,
            vocabulary,
            organisations: OnceCell::new(),
            emails: OnceCell::new(),
            alias: OnceCell::new(),
        }
    }

    pub fn clean(&self, cleaner: Cleaner, values: &mut Vec<String>) {
        use Cleaner::Of;
        let items = || items(self.raw, self.may_be_list).filter(|item| !is_spreadsheet_error(item));
        let organisations = || {
            self.organisations.get_or_init(|| {
                let mut parsed_names: SmallVec<[Organisation; 1]> =
                    items().map(|item| organisation::parse(item, self.vocabulary)).collect();
                // The first name in a list stands for the record, so acronyms and blanks go last.
                parsed_names.sort_by_key(|parsed| {
                    parsed.names.first().is_none_or(|name| organisation::is_acronym(name))
                });
                parsed_names
            })
        };
        let emails = || self.emails.get_or_init(|| items().flat_map(email::addresses).collect());
        let aliases = &self.vocabulary.aliases;
        let alias = || {
            *self.alias.get_or_init(|| {
                let clean = || {
                    let [only] = &organisations()[..] else { return None };
                    Some(CleanName::new(self.raw, only.names.first()?, &only.forms))
                };
                items().find_map(|item| aliases.find(item, clean))
            })
        };
        match cleaner {
            Cleaner::Alias => values.extend(alias().map(|entity| aliases.name_of(entity).into())),
            Cleaner::NamesOfAlias => values
                .extend_from_slice(alias().map_or(&[], |entity| aliases.further_names_of(entity))),
            Cleaner::Mark(kind) => {
                let before = values.len();
                self.clean(Of(kind), values);
                if values.len() == before {
                    values.extend(items().filter_map(text::clean));
                }
            }
            Of(Kind::NameList) => {
                values.extend(
                    items()
                        .flat_map(organisation::listed)
                        .flat_map(|name| organisation::parse(name, self.vocabulary).names),
                );
            }
            Of(Kind::OrganisationName | Kind::NameContinuation) => {
                organisations().iter().for_each(|parsed| values.extend_from_slice(&parsed.names));
            }
            Cleaner::LegalForm => {
                values.extend(
                    organisations()
                        .iter()
                        .flat_map(|parsed| &parsed.forms)
                        .map(|&form| form.into()),
                );
            }
            Cleaner::Bracketed => values.extend(items().next().and_then(name_suffix::bracketed)),
            Of(Kind::Email) => values.extend_from_slice(emails()),
            Cleaner::EmailDomain => {
                values.extend(emails().iter().filter_map(|address| email::own_domain(address)))
            }
            Cleaner::EmailSubdomain => {
                values.extend(emails().iter().filter_map(|address| email::subdomain(address)))
            }
            Cleaner::Subsite => values.extend(items().flat_map(url::subsites)),
            Cleaner::StreetInName => values
                .extend(items().filter_map(address_in_name::street).filter_map(address::clean)),
            Cleaner::PostcodeInName => values
                .extend(items().filter_map(address_in_name::street).filter_map(address::postcode)),
            Of(Kind::Region) => values.extend(items().filter_map(area::region)),
            Of(Kind::Country) => values.extend(items().filter_map(area::country).map(String::from)),
            Of(Kind::PersonName | Kind::GivenName | Kind::FamilyName) => {
                values.extend(items().filter_map(person::clean));
            }
            Of(Kind::Street) => values.extend(items().filter_map(address::clean)),
            Cleaner::PostcodeInAddress => values.extend(items().filter_map(address::postcode)),
            Of(Kind::Postcode) => values.extend(items().filter_map(postcode::clean)),
            Of(Kind::Phone) => values.extend(items().flat_map(phone::numbers)),
            Of(Kind::Url) => values.extend(items().flat_map(url::domains)),
            Of(Kind::Identifier) => values.extend(
                items().filter(|id| !self.vocabulary.is_dummy(id)).filter_map(identifier::clean),
            ),
            Cleaner::IdentifierWithRoot => values.extend(
                items()
                    .filter(|id| !self.vocabulary.is_dummy(id))
                    .flat_map(identifier::clean_with_root),
            ),
            Cleaner::QualifiedIdentifier { scope, check, with_root } => {
                for (id, scheme) in with_schemes(self.raw, self.vocabulary) {
                    let scheme = match scope {
                        Kind::Country => area::country(scheme).unwrap_or_default(),
                        Kind::Region => area::known_region(scheme).unwrap_or(scheme),
                        _ => scheme,
                    };
                    identifier::add_qualified(id, scheme, check, with_root, values);
                }
            }
            Of(Kind::Date) => self.clean(Cleaner::Date(DateOrder::Dmy), values),
            Cleaner::Date(order) => {
                values.extend(items().filter_map(|item| date::clean(item, order)))
            }
            Of(Kind::Number) => {
                values.extend(items().filter_map(number::parse).map(|n| n.to_string()))
            }
            Of(Kind::Text | Kind::Town | Kind::IdentifierScheme) => {
                values.extend(items().filter_map(text::clean));
            }
            Of(Kind::Verbatim) => {
                values.extend(items().filter(|item| !item.is_empty()).map(String::from))
            }
            Cleaner::ModelCodes => values.extend(items().flat_map(text::model_codes)),
            Cleaner::Specifications => values.extend(items().flat_map(specification::all)),
        }
    }
}

/// Splits a raw value into the items of its list. For texts this short, a plain loop is quicker
/// than the search that `str::split` sets up.
fn items(raw: &str, may_be_list: bool) -> impl Iterator<Item = &str> {
    let mut rest = Some(raw);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = may_be_list
            .then(|| text.bytes().position(|byte| byte == ITEM_SEPARATOR as u8))
            .flatten();
        rest = end.map(|end| &text[end + 1..]);
        Some(end.map_or(text, |end| &text[..end]))
    })
}

/// Pairs each identifier in a raw value with its scheme, which may be empty. Dummy identifiers and
/// spreadsheet errors are left out.
fn with_schemes<'a>(
    raw: &'a str,
    vocabulary: &Vocabulary,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let (ids, schemes) = raw.split_once(Dictionary::COLUMN_SEPARATOR).unwrap_or((raw, ""));
    let schemes = items(schemes, true).chain(std::iter::repeat(""));
    items(ids, true)
        .zip(schemes)
        .filter(|(id, _)| !is_spreadsheet_error(id) && !vocabulary.is_dummy(id))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn cleaners_take_any_text_and_never_give_an_empty_value(
            raw in r"(\PC|[0-9]{1,5}|[-/.,:@ &\x1e\x1f]|[a-z]{1,3}|ltd|t/a|&#0;|株式会社|é|𠀀|\x{301}){0,12}",
        ) {
            use Kind::*;
            let kinds = [OrganisationName, NameList,
                PersonName, Street, Region, Country, Postcode, Email, Phone, Url, Identifier, Date, Number, Text];
            let derived = [Cleaner::LegalForm, Cleaner::Bracketed, Cleaner::EmailDomain, Cleaner::PostcodeInAddress, Cleaner::IdentifierWithRoot,
                Cleaner::Subsite, Cleaner::EmailSubdomain, Cleaner::StreetInName, Cleaner::PostcodeInName,
                Cleaner::QualifiedIdentifier { scope: Country, check: None, with_root: true },
                Cleaner::ModelCodes];
            for cleaner in kinds.map(Cleaner::Of).into_iter().chain(derived) {
                let mut values = Vec::new();
                cleaner.clean(&raw, &mut values);
                prop_assert!(values.iter().all(|value| !value.trim().is_empty()), "{:?}", cleaner);
            }
        }
    }
}
