//! How a field is made: which columns, read by which cleaners.

use super::{address, date, email, identifier, number, organisation, person, phone, postcode, text, url};
use crate::config::{Comparison, Config, DateOrder, Kind, Preset};
use crate::table::{Dictionary, ITEM_SEPARATOR};

/// A field holds the union of its readings' values.
pub(crate) type Recipe = Vec<Reading>;

/// A column's own field. The first column of names or identifiers stands for all of them.
pub(crate) fn recipe_of(column: &str, config: &Config) -> Recipe {
    let own = |column: &str| Reading::new(column, Cleaner::Of(config.kind_of(column)));
    let pools = |comparison: &&Comparison| {
        matches!(comparison.preset, Some(Preset::OrganisationName | Preset::Identifier))
            && comparison.columns[0] == column
    };
    match config.comparisons.iter().find(pools) {
        Some(pool) => {
            let values =
                pool.columns.iter().filter(|column| config.kind_of(column) != Kind::IdentifierScheme);
            values.map(|column| own(column)).collect()
        }
        None => vec![own(column)],
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Reading {
    /// Several columns are read as one text, such as the lines of an address.
    pub columns: Vec<String>,
    pub cleaner: Cleaner,
}

impl Reading {
    pub fn new(column: &str, cleaner: Cleaner) -> Self {
        Self { columns: vec![column.to_owned()], cleaner }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cleaner {
    /// A column's own values.
    Of(Kind),
    /// Dates in a column whose order of day and month is known.
    Date(DateOrder),
    LegalForm,
    EmailDomain,
    PostcodeInAddress,
    /// An identifier column, then its scheme's if it has one.
    QualifiedIdentifier,
    ModelCodes,
}

impl Cleaner {
    /// Adds the values found in a dictionary entry. A blank or placeholder has none.
    pub fn clean(self, raw: &str, values: &mut Vec<String>) {
        if self == Self::QualifiedIdentifier {
            let (ids, schemes) = raw.split_once(Dictionary::COLUMN_SEPARATOR).unwrap_or((raw, ""));
            let schemes = schemes.split(ITEM_SEPARATOR).chain(std::iter::repeat(""));
            let qualified = ids.split(ITEM_SEPARATOR).zip(schemes);
            values.extend(qualified.filter_map(|(id, scheme)| identifier::qualified(id, scheme)));
        } else {
            raw.split(ITEM_SEPARATOR).for_each(|item| self.clean_item(item, values));
        }
    }

    fn clean_item(self, raw: &str, values: &mut Vec<String>) {
        match self {
            Self::Of(Kind::OrganisationName) => values.extend(organisation::parse(raw).names),
            Self::Of(Kind::PersonName | Kind::GivenName | Kind::FamilyName) => {
                values.extend(person::clean(raw));
            }
            Self::Of(Kind::Street) => values.extend(address::clean(raw)),
            Self::Of(Kind::Postcode) => values.extend(postcode::clean(raw)),
            Self::Of(Kind::Email) => values.extend(email::addresses(raw)),
            Self::Of(Kind::Phone) => values.extend(phone::numbers(raw)),
            Self::Of(Kind::Url) => values.extend(url::domains(raw)),
            Self::Of(Kind::Identifier) | Self::QualifiedIdentifier => {
                values.extend(identifier::clean(raw));
            }
            Self::Of(Kind::Date) => values.extend(date::clean(raw, DateOrder::Dmy)),
            Self::Date(order) => values.extend(date::clean(raw, order)),
            Self::Of(Kind::Number) => values.extend(number::parse(raw).map(|n| n.to_string())),
            Self::Of(Kind::Text | Kind::Town | Kind::IdentifierScheme) => {
                values.extend(text::clean(raw));
            }
            Self::Of(Kind::Verbatim) => values.extend((!raw.is_empty()).then(|| raw.to_owned())),
            Self::LegalForm => values.extend(organisation::parse(raw).forms.into_iter().map(Into::into)),
            Self::EmailDomain => {
                values.extend(email::addresses(raw).filter_map(|address| email::own_domain(&address)));
            }
            Self::PostcodeInAddress => values.extend(address::postcode(raw)),
            Self::ModelCodes => values.extend(text::model_codes(raw)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::property_config())]

        #[test]
        fn cleaners_take_any_text_and_never_give_an_empty_value(
            raw in r"(\PC|[0-9]{1,5}|[-/.,:@ &\x1e\x1f]|[a-z]{1,3}|ltd|t/a|&#0;|株式会社|é|𠀀|\x{301}){0,12}",
        ) {
            use Kind::*;
            let kinds = [OrganisationName, PersonName, Street, Postcode, Email, Phone, Url, Identifier, Date, Number, Text];
            let derived = [Cleaner::LegalForm, Cleaner::EmailDomain, Cleaner::PostcodeInAddress, Cleaner::QualifiedIdentifier, Cleaner::ModelCodes];
            for cleaner in kinds.map(Cleaner::Of).into_iter().chain(derived) {
                let mut values = Vec::new();
                cleaner.clean(&raw, &mut values);
                prop_assert!(values.iter().all(|value| !value.trim().is_empty()), "{:?}", cleaner);
            }
        }
    }
}
