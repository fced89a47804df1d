//! The `attribute` preset, for any fact about an organisation that has no preset of its own: its
//! sector, its founding year or its account number. Two values are equal or they are not.
//!
//! Nothing is known of such a column in advance, so EM is only weakly pulled towards the assumed
//! shares. What a value is worth comes from the file.

use super::{Definition, Stated};
use crate::config::Config;
use crate::prepare::field::{Field, Owners};
use crate::score::compare::ladder::Ladder;
use crate::score::compare::{Comparer, Prior};

pub(super) struct Attribute;

impl Definition for Attribute {
    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(Ladder::after_exact(fields[0], &[]))
    }

    fn prior(&self, _: Stated, chance: &[f64]) -> Prior {
        Prior::from_agreement([0.75, 0.3, 0.02, 0.1], [0.2, 0.3, 0.1, 0.1], chance)
    }
}
