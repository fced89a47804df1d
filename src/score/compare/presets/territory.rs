//! The `territory` preset, which carries on where `place` ends: it compares the region and the
//! country of two records, and the countries that their legal forms belong to.
//!
//! Records with one postcode are of course in one region, and counting that too would count their
//! address twice. So a pair whose places agree has no level here.
//!
//! A legal body exists under one country's law. "ABB Oy" and "ABB A/S" are sisters however alike
//! their names are, and so are an "Orr Ltd" in Leeds and an "Orr Ltd" in Cork. Only a shared
//! identifier overrules that.

use super::{Definition, Stated};
use crate::base::ids::{ProfileId, ValueId};
use crate::config::{Config, EntityLevel, Kind, Preset};
use crate::prepare::field::clean::legal_form;
use crate::prepare::field::{Cleaner, Field, Owners, Recipe, name_recipe, recipe_of};
use crate::score::compare::level::levels;
use crate::score::compare::prior::ByClass;
use crate::score::compare::{Comparer, Level, LevelName, Memo, Order, Prior};

levels! {
    pub(super) enum TerritoryLevel {
        SameRegion = "same_region": "the same region",
        /// The country is the same, and the regions cannot be compared.
        SameCountry = "same_country": "the same country",
        OtherRegion = "other_region": "different regions",
        /// The countries differ, and neither name has a legal form.
        OtherCountry = "other_country": "different countries",
        /// The countries differ and a name has a legal form, or the forms are of two countries.
        ForeignBody = "foreign_body": "legal bodies of different countries",
    }
}

/// The m of `foreign_body`. It is small enough to outweigh two equal and rare names.
const M_FOREIGN_BODY: f64 = 1e-9;

/// Returns how likely each class of pair is assumed to be on a level. Each class's numbers are
/// scaled to sum to 1 over the levels that the file's columns allow.
#[rustfmt::skip]
fn assumed(level: TerritoryLevel) -> ByClass {
    match level {
        TerritoryLevel::SameRegion   => [0.60,  0.50, 0.20, 0.60],
        TerritoryLevel::SameCountry  => [0.60,  0.55, 1.00, 0.60],
        TerritoryLevel::OtherRegion  => [0.30,  0.35, 0.30, 0.30],
        TerritoryLevel::OtherCountry => [0.004, 0.05, 0.05, 0.02],
        TerritoryLevel::ForeignBody  => [0.004, 0.10, 0.05, 0.02],
    }
}

pub(super) struct Territory;

impl Definition for Territory {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let config = stated.config;
        let names = config.organisation_columns().unwrap_or_default();
        let mut recipes = vec![
            stated.of_kind(Kind::Region),
            stated.of_kind(Kind::Country),
            name_recipe(names, config, Some(Cleaner::LegalForm)),
        ];
        let place = stated.fields_of(Preset::Place);
        recipes.extend((0..3).map(|part| place.get(part).cloned().unwrap_or_default()));
        let identifiers = config.comparisons_with(Preset::Identifier);
        recipes.extend(identifiers.map(|identifier| recipe_of(&identifier.columns[0], config)));
        recipes
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(Territories::new(fields))
    }

    fn prior(&self, stated: Stated, _: &[f64]) -> Prior {
        use TerritoryLevel::*;
        const IMPOSSIBLE: f64 = 1e-4;
        let has = |kind| stated.columns_of(kind).next().is_some();
        let can_occur = |level| match level {
            SameRegion | OtherRegion => has(Kind::Region),
            SameCountry | OtherCountry => has(Kind::Country),
            ForeignBody => true,
        };
        let row = |&level: &_| if can_occur(level) { assumed(level) } else { [IMPOSSIBLE; 4] };
        let rows = Vec::from_iter(TerritoryLevel::ALL.iter().map(row));
        // Matches are held firmly, or a list without duplicates would have its look-alikes taken
        // for firms that move abroad. So are look-alikes: the closest of them share a language and
        // a country, which EM would not learn from the many faint ones.
        let mut prior = Prior::from_table(&rows, [0.6, 0.1, 0.6, 0.1]);
        for shares in &mut prior.shares {
            let total: f64 = shares.iter().sum();
            shares.iter_mut().for_each(|share| *share /= total);
        }
        if stated.config.level() != EntityLevel::Group {
            prior.pinned_m = vec![(ForeignBody.position().into(), M_FOREIGN_BODY)];
        }
        prior
    }

    fn order(&self, _: &[String]) -> Order {
        use TerritoryLevel::*;
        Order::of(&[
            &[SameRegion, OtherRegion, OtherCountry, ForeignBody],
            &[SameCountry, OtherCountry],
        ])
    }
}

struct Territories<'a> {
    regions: &'a Field,
    countries: &'a Field,
    forms: &'a Field,
    streets: &'a Field,
    postcodes: &'a Field,
    towns: &'a Field,
    identifiers: Vec<&'a Field>,
    /// For each legal form, a bit for each language that has it.
    languages: Vec<u64>,
}

impl<'a> Territories<'a> {
    fn new(fields: &[&'a Field]) -> Self {
        let [regions, countries, forms, streets, postcodes, towns] =
            std::array::from_fn(|at| fields[at]);
        let languages = forms.values.iter().map(legal_form::languages_of).collect();
        let identifiers = fields[6..].to_vec();
        Self { regions, countries, forms, streets, postcodes, towns, identifiers, languages }
    }

    fn territory_level(&self, left: ProfileId, right: ProfileId) -> Option<TerritoryLevel> {
        use TerritoryLevel::*;
        let agree = |field: &Field| field.agree(left, right) == Some(true);
        let share_identifier = || self.identifiers.iter().any(|field| agree(field));
        let country = self.countries.agree(left, right);
        if country == Some(false) {
            // Two countries may have the same postcode. With the same street or town too, one of
            // the countries was mistyped.
            let is_one_place = agree(self.postcodes) && (agree(self.streets) || agree(self.towns));
            let has_form = self.forms.cell(left).or(self.forms.cell(right)).is_some();
            let level = if has_form { ForeignBody } else { OtherCountry };
            return (!is_one_place && !share_identifier()).then_some(level);
        } else if agree(self.postcodes) || agree(self.streets) {
            return None;
        }
        let is_one_town = agree(self.towns);
        if country.is_none() && !is_one_town && self.have_foreign_forms(left, right) {
            return (!share_identifier()).then_some(ForeignBody);
        }
        match self.share_region(left, right) {
            Some(false) => Some(OtherRegion),
            _ if is_one_town => None,
            Some(true) => Some(SameRegion),
            None => country.map(|_| SameCountry),
        }
    }

    /// Returns whether both names have legal forms, and no language has a form of each.
    fn have_foreign_forms(&self, left: ProfileId, right: ProfileId) -> bool {
        let languages = |profile| {
            self.forms.values_of(profile).iter().fold(0, |bits, &form| bits | self.languages[form])
        };
        let [a, b] = [left, right].map(languages);
        a != 0 && b != 0 && a & b == 0
    }

    /// Returns whether two records are in one region, or `None` if their regions do not show it.
    fn share_region(&self, left: ProfileId, right: ProfileId) -> Option<bool> {
        if self.regions.agree(left, right)? {
            return Some(true);
        }
        let text = |region: ValueId| &self.regions.values[region];
        let (a, b) = (text(self.regions.first(left)?), text(self.regions.first(right)?));
        // "DE9" holds "DE912", and "Veracruz" is short for "Veracruz de Ignacio de la Llave".
        let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
        (!longer.starts_with(shorter)).then_some(false)
    }
}

impl Comparer for Territories<'_> {
    fn levels(&self) -> Vec<LevelName> {
        TerritoryLevel::names()
    }

    fn level(&self, left: ProfileId, right: ProfileId, _: &mut Memo) -> Option<u8> {
        self.territory_level(left, right).map(Level::position)
    }

    fn prefetch_cells(&self, profiles: &[ProfileId]) {
        for field in [self.regions, self.countries] {
            field.prefetch(profiles);
        }
    }

    fn field(&self) -> &Field {
        self.regions
    }
}

#[cfg(test)]
mod tests {
    use super::TerritoryLevel::*;
    use super::*;

    /// Returns the level of two records, each written as
    /// `name|region|country|postcode|town|number`.
    fn level(records: [&str; 2]) -> Option<TerritoryLevel> {
        let field = |part: usize, cleaner| {
            Field::sample(cleaner, &records.map(|record| record.split('|').nth(part).unwrap_or("")))
        };
        let fields = [
            field(1, Cleaner::Of(Kind::Region)),
            field(2, Cleaner::Of(Kind::Country)),
            field(0, Cleaner::LegalForm),
            field(9, Cleaner::Of(Kind::Street)),
            field(3, Cleaner::Of(Kind::Postcode)),
            field(4, Cleaner::Of(Kind::Town)),
            field(5, Cleaner::Of(Kind::Identifier)),
        ];
        Territories::new(&fields.each_ref()).territory_level(ProfileId(0), ProfileId(1))
    }

    #[test]
    fn records_fall_on_their_levels() {
        for (records, expected) in [
            (["Orr|Texas", "Orr|TX"], Some(SameRegion)),
            (["Orr|IL|||Springfield", "Orr|MO|||Springfield"], Some(OtherRegion)),
            (["Orr|IL|||Springfield", "Orr|IL|||Springfield"], None),
            (["Orr|DE9|DE", "Orr|DE912|Germany"], Some(SameCountry)),
            (["Orr||UK", "Orr||France"], Some(OtherCountry)),
            (["Orr Ltd||UK", "Orr Ltd||Ireland"], Some(ForeignBody)),
            (["Orr Ltd||UK|||4417702", "Orr Ltd||Ireland|||4417702"], None),
            (["Orr GmbH", "Orr Ltd"], Some(ForeignBody)),
            (["Orr GmbH||CH", "Orr Ltd||Switzerland"], Some(SameCountry)),
            (["Orr GmbH|||8001", "Orr Ltd|||8001"], None),
            (["Orr LLP", "Orr Ltd"], None),
        ] {
            assert_eq!(level(records), expected, "{records:?}");
        }
    }
}
