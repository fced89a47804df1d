//! The `legal_form` preset, which asks whether two organisations' names have the same family of
//! legal form. "Ltd" and "Limited" agree, and "Ltd" and "LLP" do not.

use super::{Definition, Stated};
use crate::config::Config;
use crate::prepare::field::{Cleaner, Field, Owners, Recipe};
use crate::score::compare::ladder::Ladder;
use crate::score::compare::{Comparer, Prior};

pub(super) struct LegalForm;

impl Definition for LegalForm {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        vec![stated.names(Some(Cleaner::LegalForm))]
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(Ladder::after_exact(fields[0], &[]))
    }

    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        stated
            .learned_prior(chance)
            .unwrap_or_else(|| Prior::from_sameness([0.95, 0.75, 0.6, 0.6], [0.5, 0.2, 0.05, 0.05]))
    }
}
