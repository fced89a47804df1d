//! Which fields each preset reads, and which comparer reads them.

pub(super) mod contact;
pub(super) mod identifier;
pub(super) mod meaning;
pub(super) mod organisation;
pub(super) mod person;
pub(super) mod place;
pub(super) mod simple;
pub(super) mod specification;
pub(super) mod street;

use super::Comparer;
use super::conditions::Conditions;
use super::ladder::Ladder;
use super::presets::contact::Contacts;
use super::presets::identifier::Identifiers;
use super::presets::organisation::Names;
use super::presets::person::PersonNames;
use super::presets::place::Places;
use super::presets::simple::{ByValue, ModelCodes};
use super::presets::specification::Specifications;
use crate::config::{Comparison, Config, Kind, Preset, Test};
use crate::field::{Cleaner, Field, Owners, Profiles, Reading, Recipe, meaning_recipe, recipe_of};

/// The fields that a comparison reads, in the order that [`bind`] takes them.
pub(crate) fn recipes(comparison: &Comparison, config: &Config) -> Vec<Recipe> {
    let columns = || comparison.columns.iter();
    let all = |cleaner| columns().map(|column| Reading::new(column, cleaner)).collect::<Recipe>();
    let own = || columns().map(|column| Reading::new(column, Cleaner::Of(config.kind_of(column)))).collect();
    let of_kind = |kind| columns().filter(move |column| config.kind_of(column) == kind);
    let read = |kind, cleaner| of_kind(kind).map(|column| Reading::new(column, cleaner)).collect::<Recipe>();
    let plain = |kind| read(kind, Cleaner::Of(kind));
    // The lines of an address are one text.
    let lines = |cleaner| {
        let columns: Vec<String> = of_kind(Kind::Street).cloned().collect();
        Recipe::from_iter((!columns.is_empty()).then_some(Reading::joined(columns, cleaner)))
    };

    match comparison.preset {
        Some(Preset::OrganisationName) => {
            let place = config.comparisons.iter().find(|other| other.preset == Some(Preset::Place));
            let address = place.map_or(Vec::new(), |place| recipes(place, config));
            [vec![own(), all(Cleaner::LegalForm)], address].concat()
        }
        Some(Preset::LegalForm) => vec![all(Cleaner::LegalForm)],
        Some(Preset::Place) => vec![
            lines(Cleaner::Of(Kind::Street)),
            [plain(Kind::Postcode), lines(Cleaner::PostcodeInAddress)].concat(),
            plain(Kind::Town),
        ],
        Some(Preset::Contact) => vec![
            plain(Kind::Email),
            plain(Kind::Phone),
            [read(Kind::Email, Cleaner::EmailDomain), plain(Kind::Url)].concat(),
        ],
        Some(Preset::Identifier) => {
            let with_scheme = |_: &String, next: &String| config.kind_of(next) == Kind::IdentifierScheme;
            let qualified =
                |columns: &[String]| Reading::joined(columns.to_vec(), Cleaner::QualifiedIdentifier);
            vec![comparison.columns.chunk_by(with_scheme).map(qualified).collect()]
        }
        Some(Preset::Street) if of_kind(Kind::Street).next().is_some() => {
            vec![lines(Cleaner::Of(Kind::Street))]
        }
        Some(Preset::PersonName) => columns().map(|column| recipe_of(column, config)).collect(),
        Some(Preset::ModelCodes) => vec![all(Cleaner::ModelCodes)],
        Some(Preset::Specifications) => vec![all(Cleaner::Specifications), all(Cleaner::ModelCodes)],
        Some(Preset::Semantic) => Vec::from_iter(meaning_recipe(config)),
        None if !comparison.conditions.is_empty() => {
            let values = comparison.conditions.iter().flat_map(|level| level.values());
            values.map(|value| vec![Reading::derived(&value)]).collect()
        }
        _ => vec![own()],
    }
}

pub(super) fn bind<'a>(
    comparison: &Comparison,
    config: &Config,
    profiles: &'a Profiles,
    owners: &Owners,
) -> Box<dyn Comparer + 'a> {
    if !comparison.conditions.is_empty() {
        return Box::new(Conditions::new(&comparison.conditions, profiles));
    }
    let fields: Vec<&Field> = recipes(comparison, config).iter().map(|recipe| &profiles[recipe]).collect();
    let field = fields[0];
    let ladder = |rest: &[Test]| Box::new(Ladder::new(field, &[&[Test::Exact {}], rest].concat()));
    let edits = |at_most| Test::DamerauLevenshtein { at_most };
    let Some(preset) = comparison.preset else {
        return Box::new(Ladder::new(field, &comparison.levels));
    };
    if matches!(preset, Preset::OrganisationName | Preset::Street) {
        // A census must have the words, even if no pair needs them yet.
        field.words();
    }
    match preset {
        Preset::OrganisationName => {
            Box::new(Names { names: field, forms: fields[1], address: fields[2..].to_vec() })
        }
        Preset::LegalForm => ladder(&[]),
        Preset::Place => Box::new(Places::new([field, fields[1], fields[2]], owners)),
        Preset::Contact => Box::new(Contacts::new([field, fields[1], fields[2]], owners)),
        Preset::Identifier => {
            Box::new(Identifiers::new(field, config.organisation_columns().and(Some(owners))))
        }
        Preset::PersonName => Box::new(PersonNames::new(field, fields.get(1).copied())),
        Preset::Email => Box::new(ByValue { field, judge: simple::email }),
        Preset::Postcode => Box::new(ByValue { field, judge: simple::postcode }),
        Preset::Street => Box::new(ByValue { field, judge: street::judge }),
        Preset::Date => Box::new(ByValue { field, judge: simple::date }),
        Preset::ModelCodes => Box::new(ModelCodes(field)),
        Preset::Specifications => Box::new(Specifications::new(field, fields[1])),
        Preset::Semantic => Box::new(ByValue { field, judge: meaning::judge }),
        Preset::Phone => ladder(&[edits(1)]),
        Preset::Code => ladder(&[edits(1), edits(2)]),
        Preset::Category => ladder(&[Test::JaroWinkler { at_least: 0.9 }]),
        Preset::Number => ladder(&[0.05, 0.2, 0.5].map(|at_most| Test::RelativeDistance { at_most })),
        Preset::Text => {
            ladder(&[0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1].map(|at_least| Test::Cosine { at_least }))
        }
    }
}
