//! The `person_name` preset, which compares people's names, either whole or one part at a time.

use super::{Definition, Stated};
use crate::base::ids::{ProfileId, ValueId};
use crate::config::{Config, Kind};
use crate::prepare::field::{Field, Owners, Recipe, recipe_of};
use crate::score::compare::alignment::Alignment;
use crate::score::compare::distance::{jaro_winkler, within_typos};
use crate::score::compare::level::levels;
use crate::score::compare::{Comparer, Level, LevelName, Memo, Order, Prior};

levels! {
    enum PersonLevel {
        Equal = "equal": "the same name",
        /// The names are equal but for a typo or the order of words.
        Spelling = "spelling": "one name, spelt differently",
        /// Given and family name have changed places.
        Swapped = "swapped": "given and family name swapped",
        /// One name shortens the other, or leaves out a word such as a middle name.
        Shortened = "shortened": "one name is short for the other",
        Similar = "similar": "similar names",
        Faint = "faint": "faintly similar names",
        Other = "other": "different names",
    }
}

pub(super) struct PersonName;

impl Definition for PersonName {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        stated.columns().map(|column| recipe_of(column, stated.config)).collect()
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(PersonNames::new(fields[0], fields.get(1).copied()))
    }

    /// Returns the usual prior, but for a first name or a surname it also holds unrelated pairs
    /// near their chance rate of agreement. Far more people share a first name than are one person.
    /// With few other columns, EM would count those pairs as matches and conclude that strangers
    /// never share a name.
    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        let is_part = matches!(
            stated.config.kind_of(&stated.comparison.columns[0]),
            Kind::GivenName | Kind::FamilyName
        );
        let chance_pull = if is_part && !stated.is_about_organisations() { 0.6 } else { 0.0 };
        Prior { chance_pull, ..stated.usual_prior(chance) }
    }

    fn order(&self, _: &[String]) -> Order {
        use PersonLevel::*;
        Order::of(&[&[Equal, Spelling, Shortened, Similar, Faint, Other], &[Equal, Swapped, Other]])
    }
}

pub(super) struct PersonNames<'a> {
    names: &'a Field,
    /// The field that may have been swapped with `names`, such as the surname if `names` holds
    /// first names.
    other_part: Option<&'a Field>,
}

impl<'a> PersonNames<'a> {
    pub fn new(names: &'a Field, other_part: Option<&'a Field>) -> Self {
        // The words are built here, once. Otherwise every comparing thread would wait while the
        // first one built them.
        names.words();
        Self { names, other_part }
    }

    fn judge(&self, a: ValueId, b: ValueId) -> PersonLevel {
        let words = self.names.words();
        let texts = || (&self.names.values[a], &self.names.values[b]);
        let is_slip = |(a, b): (&str, &str)| a.len().min(b.len()) >= 3 && within_typos(a, b, 1);
        if words.letters_apart(a, b) <= 2 && is_slip(texts()) {
            return PersonLevel::Spelling;
        }
        if words.of_value[a].len() == 1 && words.of_value[b].len() == 1 {
            let (text_a, text_b) = texts();
            return match jaro_winkler(text_a, text_b) {
                _ if text_a.starts_with(text_b) || text_b.starts_with(text_a) => {
                    PersonLevel::Shortened
                }
                0.85.. => PersonLevel::Similar,
                0.7.. => PersonLevel::Faint,
                _ => PersonLevel::Other,
            };
        }
        let alignment = Alignment::of(words, a, b);
        let [side_a, side_b] = alignment.sides;
        match (side_a.has_extras(), side_b.has_extras()) {
            _ if alignment.solid == 0 => PersonLevel::Other,
            (false, false) if alignment.loose == 0 => PersonLevel::Spelling,
            (true, true) if alignment.solid >= 2 => PersonLevel::Similar,
            (true, true) => PersonLevel::Faint,
            _ => PersonLevel::Shortened,
        }
    }

    /// Returns whether the two parts of one profile's name are the other's in reverse, as in "Ada
    /// Orr" and "Orr Ada". If a part is missing, one crossed pair is enough.
    fn is_swapped(&self, left: ProfileId, right: ProfileId) -> bool {
        let crosses = |profile: ProfileId, other: ProfileId| {
            let part = self.other_part?;
            let name = &self.names.values[self.names.first(profile)?];
            let other = &part.values[part.first(other)?];
            Some(within_typos(name, other, usize::from(name.len().min(other.len()) >= 4)))
        };
        match crosses(left, right) {
            Some(true) => crosses(right, left) != Some(false),
            Some(false) => false,
            None => crosses(right, left) == Some(true),
        }
    }
}

impl Comparer for PersonNames<'_> {
    fn levels(&self) -> Vec<LevelName> {
        PersonLevel::names()
    }

    fn level(&self, left: ProfileId, right: ProfileId, memo: &mut Memo) -> Option<u8> {
        let level = memo.closest(self.names, left, right, |a, b| self.judge(a, b).position())?;
        let swapped = PersonLevel::Swapped.position();
        Some(if level > swapped && self.is_swapped(left, right) { swapped } else { level })
    }

    fn prefetch_values(&self, profiles: &[ProfileId]) {
        self.names.prefetch_words(profiles);
    }

    fn field(&self) -> &Field {
        self.names
    }
}
