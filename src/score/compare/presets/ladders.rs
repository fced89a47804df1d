//! The presets that are only a short ladder of tests, with the usual prior.

use super::Definition;
use crate::config::Test::{DamerauLevenshtein, JaroWinkler, RelativeDistance};
use crate::config::{Config, Test};
use crate::prepare::field::{Field, Owners};
use crate::score::compare::Comparer;
use crate::score::compare::ladder::Ladder;

/// A preset whose levels are an exact test and then these tests.
pub(super) struct Tests(&'static [Test]);

pub(super) const PHONE: Tests = Tests(&[DamerauLevenshtein { at_most: 1 }]);
pub(super) const CODE: Tests =
    Tests(&[DamerauLevenshtein { at_most: 1 }, DamerauLevenshtein { at_most: 2 }]);
pub(super) const CATEGORY: Tests = Tests(&[JaroWinkler { at_least: 0.9 }]);
pub(super) const NUMBER: Tests = Tests(&[
    RelativeDistance { at_most: 0.05 },
    RelativeDistance { at_most: 0.2 },
    RelativeDistance { at_most: 0.5 },
]);

impl Definition for Tests {
    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(Ladder::after_exact(fields[0], self.0))
    }
}
