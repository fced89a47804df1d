//! The ready-made comparisons, which a config chooses with `preset = "..."`.
//!
//! Each preset is one file, with its levels, how a pair falls on them, and what each class of pair
//! is assumed to show. A new one needs such a file, a variant of [`Preset`] and a line in
//! [`definition`]. A saved model names its levels, so a preset's levels keep their names and their
//! meaning.

mod attribute;
mod contact;
mod date;
mod email;
pub(super) mod group;
pub(super) mod identifier;
mod ladders;
mod legal_form;
mod meaning;
mod model_codes;
pub(super) mod organisation;
mod person;
mod place;
mod postcode;
mod specification;
mod street;
mod territory;
mod text;

use super::conditions::Conditions;
use super::ladder::Ladder;
use super::{Comparer, Order, Prior};
use crate::config::{Comparison, Config, Kind, Preset};
use crate::prepare::field::{Cleaner, Field, Owners, Profiles, Reading, Recipe, name_recipe};

/// What a preset must say: which fields it reads, how it compares them, and what training assumes.
trait Definition {
    /// Returns the fields that the preset reads. Most presets read one field, in which each column
    /// is cleaned according to its kind.
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        vec![stated.by_kind()]
    }

    /// Makes the preset's comparer. `fields` has one field for each of `recipes`, in the same
    /// order.
    fn bind<'a>(
        &self,
        fields: &[&'a Field],
        config: &Config,
        owners: &Owners,
    ) -> Box<dyn Comparer + 'a>;

    /// Returns what training assumes of the preset's levels. `chance` has each level's share of all
    /// pairs. Most presets assume only how often each class of pair agrees.
    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        stated.usual_prior(chance)
    }

    /// Returns which of the preset's `levels` are closer than which. In most presets, each level is
    /// closer than the next.
    fn order(&self, levels: &[String]) -> Order {
        Order::of_positions(&[(0..levels.len()).collect()])
    }
}

fn definition(preset: Preset) -> &'static dyn Definition {
    match preset {
        Preset::OrganisationName => &organisation::OrganisationName,
        Preset::LegalForm => &legal_form::LegalForm,
        Preset::Group => &group::Group,
        Preset::Place => &place::Place,
        Preset::Territory => &territory::Territory,
        Preset::Contact => &contact::Contact,
        Preset::Attribute => &attribute::Attribute,
        Preset::Identifier => &identifier::Identifier,
        Preset::PersonName => &person::PersonName,
        Preset::Email => &email::Email,
        Preset::Postcode => &postcode::Postcode,
        Preset::Street => &street::Street,
        Preset::Date => &date::Date,
        Preset::ModelCodes => &model_codes::Codes,
        Preset::Specifications => &specification::Specification,
        Preset::Semantic => &meaning::Meaning,
        Preset::Text => &text::Text,
        Preset::Phone => &ladders::PHONE,
        Preset::Code => &ladders::CODE,
        Preset::Category => &ladders::CATEGORY,
        Preset::Number => &ladders::NUMBER,
    }
}

/// Returns the fields that a comparison reads.
pub(crate) fn recipes(comparison: &Comparison, config: &Config) -> Vec<Recipe> {
    let stated = Stated { comparison, config };
    match comparison.preset {
        Some(preset) => definition(preset).recipes(stated),
        None if comparison.conditions.is_empty() => {
            let values = comparison.sql_levels().flat_map(|level| level.sql.tree().values());
            let computed = values.map(|value| vec![Reading::derived(value)]);
            [stated.of_ladder()].into_iter().chain(computed).collect()
        }
        None => {
            let values = comparison.conditions.iter().flat_map(|level| level.values());
            values.map(|value| vec![Reading::derived(&value)]).collect()
        }
    }
}

/// Makes a comparison's comparer, from its preset, its own levels or its imported conditions.
pub(super) fn bind<'a>(
    comparison: &Comparison,
    config: &Config,
    profiles: &'a Profiles,
    owners: &Owners,
) -> Box<dyn Comparer + 'a> {
    if !comparison.conditions.is_empty() {
        return Box::new(Conditions::imported(&comparison.conditions, profiles));
    }
    let fields: Vec<&Field> =
        recipes(comparison, config).iter().map(|recipe| &profiles[recipe]).collect();
    match comparison.preset {
        Some(preset) => definition(preset).bind(&fields, config, owners),
        None if comparison.sql_levels().next().is_some() => {
            Box::new(Conditions::of_ladder(comparison, fields[0], profiles))
        }
        None => Box::new(Ladder::new(fields[0], &comparison.tests())),
    }
}

/// Returns what training assumes of a comparison's levels. `chance` has each level's share of all
/// pairs.
pub(crate) fn prior(comparison: &Comparison, config: &Config, chance: &[f64]) -> Prior {
    let stated = Stated { comparison, config };
    match comparison.preset {
        Some(preset) => definition(preset).prior(stated, chance),
        None => stated.usual_prior(chance),
    }
}

/// Returns the order in which training must keep the weights of a comparison's `levels`. There is
/// none for levels that the user wrote, which may test anything, or where the user has fixed a u.
pub(crate) fn order(comparison: &Comparison, levels: &[String]) -> Order {
    let preset = comparison.preset.filter(|_| comparison.u.is_empty());
    preset.map_or_else(Order::default, |preset| definition(preset).order(levels))
}

/// A comparison as the config states it, together with that config.
#[derive(Clone, Copy)]
struct Stated<'a> {
    comparison: &'a Comparison,
    config: &'a Config,
}

impl<'a> Stated<'a> {
    fn columns(self) -> impl Iterator<Item = &'a String> {
        self.comparison.columns.iter()
    }

    fn columns_of(self, kind: Kind) -> impl Iterator<Item = &'a String> {
        self.columns().filter(move |column| self.config.kind_of(column) == kind)
    }

    /// Returns one field of all the comparison's columns, each cleaned according to its kind.
    fn by_kind(self) -> Recipe {
        self.columns()
            .map(|column| Reading::new(column, Cleaner::Of(self.config.kind_of(column))))
            .collect()
    }

    /// Returns the field that a ladder's tests read, and that says which records have nothing to
    /// compare. Where all levels are in SQL, a column of no known kind is left uncleaned, so that
    /// only NULL is missing and a value such as `0` is not taken for a placeholder.
    fn of_ladder(self) -> Recipe {
        let has_tests = !self.comparison.tests().is_empty();
        let reading = |column: &String| {
            let kind = match self.config.kind_of(column) {
                Kind::Text if !has_tests && !self.config.columns.contains_key(column) => {
                    Kind::Verbatim
                }
                kind => kind,
            };
            Reading::new(column, Cleaner::Of(kind))
        };
        self.columns().map(reading).collect()
    }

    /// Returns one field of the comparison's columns of names. A name may run on into the next
    /// column. A `cleaner` reads one part of each name, such as its legal form.
    fn names(self, cleaner: Option<Cleaner>) -> Recipe {
        name_recipe(&self.comparison.columns, self.config, cleaner)
    }

    /// Returns one field of all the comparison's columns, each put through `cleaner`.
    fn cleaned_by(self, cleaner: Cleaner) -> Recipe {
        self.columns().map(|column| Reading::new(column, cleaner)).collect()
    }

    /// Returns one field of the comparison's columns of one kind, each put through `cleaner`.
    fn read(self, kind: Kind, cleaner: Cleaner) -> Recipe {
        self.columns_of(kind).map(|column| Reading::new(column, cleaner)).collect()
    }

    /// Returns one field of the comparison's columns of one kind, cleaned as that kind.
    fn of_kind(self, kind: Kind) -> Recipe {
        self.read(kind, Cleaner::Of(kind))
    }

    /// Returns one field in which the comparison's street columns are joined into one text.
    fn address_lines(self, cleaner: Cleaner) -> Recipe {
        let columns: Vec<String> = self.columns_of(Kind::Street).cloned().collect();
        Recipe::from_iter((!columns.is_empty()).then_some(Reading::joined(columns, cleaner)))
    }

    /// Returns the fields of the config's first comparison with another preset, or none if it has
    /// no such comparison.
    fn fields_of(self, preset: Preset) -> Vec<Recipe> {
        let other = self.config.comparisons_with(preset).next();
        other.map_or(Vec::new(), |other| recipes(other, self.config))
    }

    fn is_about_organisations(self) -> bool {
        self.config.organisation_columns().is_some()
    }

    /// Returns the prior that the config's name model has learned for this preset, if it has one
    /// with as many levels as `chance`.
    fn learned_prior(self, chance: &[f64]) -> Option<Prior> {
        let learned = self.config.learned_priors()?.presets.get(&self.comparison.preset?)?;
        (learned.shares[0].len() == chance.len()).then(|| Prior::learned(learned))
    }

    /// Returns the prior for a comparison that has no table of its own. It assumes that sisters and
    /// neighbours share what goes with a place or a household, such as a phone number, and little
    /// else.
    fn usual_prior(self, chance: &[f64]) -> Prior {
        let kind = self.config.kind_of(&self.comparison.columns[0]);

        let prior = |agreement, pulls| Prior::from_agreement(agreement, pulls, chance);
        match (self.is_about_organisations(), kind.goes_with_a_place()) {
            (true, true) => prior([0.7, 0.6, 0.0, 0.4], [0.2, 0.3, 0.3, 0.1]),
            (true, false) => prior([0.5, 0.2, 0.0, 0.01], [0.1, 0.3, 0.5, 0.3]),
            (false, true) => prior([0.8, 0.6, 0.0, 0.7], [0.5, 0.3, 0.3, 0.3]),
            (false, false) => prior([0.9, 0.2, 0.0, 0.0], [0.5, 0.7, 0.5, 0.9]),
        }
    }
}
