//! The `text` preset, which compares free text, such as titles, by the cosine of its character
//! n-grams.

use super::{Definition, Stated};
use crate::config::{Config, Test};
use crate::prepare::field::{Field, Owners};
use crate::score::compare::ladder::Ladder;
use crate::score::compare::prior::{ByClass, NEVER};
use crate::score::compare::{Comparer, Prior};

/// The least cosine of each level between `exact` and `other`.
const COSINES: [f64; 9] = [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1];

/// Each class's assumed share of each level, from equal titles down to titles with nothing in
/// common. For products, the sisters are the other sizes of one product.
#[rustfmt::skip]
const TITLE: [ByClass; 11] = [
    [0.30, 0.01, 0.001, NEVER],
    [0.10, 0.10, 0.003, NEVER],
    [0.10, 0.15, 0.006, NEVER],
    [0.10, 0.15, 0.015, NEVER],
    [0.10, 0.15, 0.035, NEVER],
    [0.10, 0.15, 0.07,  NEVER],
    [0.08, 0.12, 0.15,  NEVER],
    [0.06, 0.08, 0.25,  0.001],
    [0.03, 0.05, 0.25,  0.009],
    [0.02, 0.03, 0.12,  0.04],
    [0.01, 0.01, 0.10,  0.95],
];

/// The assumed shares for a config that also uses embeddings. A user who asks for those expects
/// matches that are worded very differently, so more matches are on the low levels.
#[rustfmt::skip]
const REWORDED_TITLE: [ByClass; 11] = [
    [0.15, 0.01, 0.001, NEVER],
    [0.07, 0.10, 0.003, NEVER],
    [0.07, 0.13, 0.006, NEVER],
    [0.08, 0.13, 0.015, NEVER],
    [0.09, 0.13, 0.035, NEVER],
    [0.10, 0.12, 0.07,  NEVER],
    [0.10, 0.11, 0.14,  NEVER],
    [0.09, 0.09, 0.22,  0.001],
    [0.08, 0.07, 0.22,  0.009],
    [0.07, 0.05, 0.15,  0.04],
    [0.10, 0.06, 0.14,  0.95],
];

pub(super) struct Text;

impl Definition for Text {
    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(Ladder::after_exact(fields[0], &COSINES.map(|at_least| Test::Cosine { at_least })))
    }

    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        // The tables of starting values are for the main text, such as a product's title, which is
        // the first comparison. Any other text gets the usual prior.
        if *stated.comparison != stated.config.comparisons[0] {
            return stated.usual_prior(chance);
        }
        let assumed = if stated.config.semantic.is_some() { &REWORDED_TITLE } else { &TITLE };
        Prior::from_table(assumed, [0.5, 0.7, 0.5, 0.9])
    }
}
