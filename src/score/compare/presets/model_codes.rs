//! The `model_codes` preset, which compares the model codes and numbers in products' titles, such
//! as "WH1000XM4".

use super::{Definition, Stated};
use crate::base::ids::ProfileId;
use crate::config::Config;
use crate::prepare::field::{Cleaner, Field, Owners, Recipe};
use crate::score::compare::level::levels;
use crate::score::compare::{Comparer, Level, LevelName, Memo, Order};

levels! {
    pub(super) enum CodesLevel {
        /// The titles share a code of letters and digits, or a long number.
        Same = "same": "the same model code",
        /// One title's code holds the other's, as when a letter for the colour is added.
        Variant = "variant": "one model code within the other",
        /// At most one title has a code, and every number of one title is in the other.
        Numbers = "numbers": "matching numbers, with no codes to compare",
        Other = "other": "different numbers, with no codes to compare",
        /// Each title has a code, and the codes differ.
        Conflict = "conflict": "different model codes",
    }
}

pub(super) struct Codes;

impl Definition for Codes {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        vec![stated.cleaned_by(Cleaner::ModelCodes)]
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(ModelCodes(fields[0]))
    }

    fn order(&self, _: &[String]) -> Order {
        use CodesLevel::*;
        Order::of(&[&[Same, Variant, Conflict], &[Numbers, Other]])
    }
}

/// Compares all the codes and numbers of one title with all of the other's. Taking the closest two
/// would not do, because sharing "2" says little and having "64gb" for "128gb" says much.
pub(super) struct ModelCodes<'a>(pub &'a Field);

impl ModelCodes<'_> {
    /// Returns a profile's values that look like model codes. A short number with a unit, such as
    /// "128gb", does not.
    fn codes(&self, profile: ProfileId) -> impl Iterator<Item = &str> {
        const SHORTEST_CODE: usize = 4;
        const SHORTEST_BARE_NUMBER: usize = 5;
        let is_code = |text: &&str| {
            let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
            text.len() >= SHORTEST_CODE
                && (unit.bytes().any(|b| b.is_ascii_digit())
                    || text.len() - unit.len() >= SHORTEST_BARE_NUMBER)
        };
        self.0.values_of(profile).iter().map(|&code| &self.0.values[code]).filter(is_code)
    }

    pub fn has_code(&self, profile: ProfileId) -> bool {
        self.codes(profile).next().is_some()
    }

    pub fn judge(&self, left: ProfileId, right: ProfileId) -> Option<CodesLevel> {
        let Self(field) = self;
        field.cell(left).and(field.cell(right))?;
        let pairs = || self.codes(left).flat_map(|a| self.codes(right).map(move |b| (a, b)));
        let level = if pairs().any(|(a, b)| a == b) {
            CodesLevel::Same
        } else if pairs().any(|(a, b)| a.contains(b) || b.contains(a)) {
            CodesLevel::Variant
        } else if pairs().next().is_some() {
            CodesLevel::Conflict
        } else if field.shared(left, right).count()
            == field.values_of(left).len().min(field.values_of(right).len())
        {
            CodesLevel::Numbers
        } else {
            CodesLevel::Other
        };
        Some(level)
    }
}

impl Comparer for ModelCodes<'_> {
    fn levels(&self) -> Vec<LevelName> {
        CodesLevel::names()
    }

    fn level(&self, left: ProfileId, right: ProfileId, _: &mut Memo) -> Option<u8> {
        self.judge(left, right).map(Level::position)
    }

    fn field(&self) -> &Field {
        self.0
    }
}
