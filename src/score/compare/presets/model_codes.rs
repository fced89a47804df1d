//! Takes two products' titles, and gives a level by the model codes and numbers in them.

use super::{Definition, Stated};
use crate::base::ids::ProfileId;
use crate::config::Config;
use crate::prepare::field::{Cleaner, Field, Owners, Recipe};
use crate::score::compare::level::levels;
use crate::score::compare::{Comparer, Level, Memo};

levels! {
    pub(super) enum CodesLevel {
        /// The same code of letters and digits, or the same long number.
        Same = "same",
        /// One code holds the other, as when a letter for the colour is added.
        Variant = "variant",
        /// Only short numbers are shared, and all that one side has.
        Numbers = "numbers",
        Other = "other",
        /// Each has a code, and they differ.
        Conflict = "conflict",
    }
}

pub(super) struct Codes;

impl Definition for Codes {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        vec![stated.all(Cleaner::ModelCodes)]
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(ModelCodes(fields[0]))
    }
}

/// Compares whole sets, because sharing "2" says little and having "64gb" for "128gb" says much.
pub(super) struct ModelCodes<'a>(pub &'a Field);

impl ModelCodes<'_> {
    fn codes(&self, row: ProfileId) -> impl Iterator<Item = &str> {
        let is_code = |text: &&str| {
            let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
            text.len() >= 4
                && (unit.bytes().any(|b| b.is_ascii_digit()) || text.len() - unit.len() >= 5)
        };
        self.0.values_of(row).iter().map(|&code| &self.0.values[code]).filter(is_code)
    }

    pub fn has_code(&self, row: ProfileId) -> bool {
        self.codes(row).next().is_some()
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
    fn levels(&self) -> Vec<String> {
        CodesLevel::labels()
    }

    fn level(&self, left: ProfileId, right: ProfileId, _: &mut Memo) -> Option<u8> {
        self.judge(left, right).map(Level::position)
    }

    fn field(&self) -> &Field {
        self.0
    }
}
