//! Compares official identifiers, the only evidence that can keep two records apart for good.
//!
//! There is no level for typos: sister companies get consecutive numbers. An establishment's number
//! comes with its root as a second value, so two offices of one firm agree in that.

use super::{Definition, Stated};
use crate::base::ids::{ProfileId, ValueId};
use crate::config::Config;
use crate::prepare::field::clean::establishment;
use crate::prepare::field::clean::identifier::{is_failed, split, split_country};
use crate::prepare::field::{Field, Owners, Recipe, compares_roots, identifier_recipe};
use crate::score::compare::distance::within_typos;
use crate::score::compare::level::levels;
use crate::score::compare::prior::NEVER;
use crate::score::compare::{Comparer, Level, Memo, Prior};

levels! {
    pub(in crate::score::compare) enum IdentifierLevel {
        Same = "same",
        /// Different, and of one scheme. Identifiers of different schemes say nothing.
        Different = "different",
    }
}

pub(super) struct Identifier;

impl Definition for Identifier {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        vec![identifier_recipe(stated.comparison, stated.config)]
    }

    fn bind<'a>(
        &self,
        fields: &[&'a Field],
        config: &Config,
        owners: &Owners,
    ) -> Box<dyn Comparer + 'a> {
        let owners = config.organisation_columns().and(Some(owners));
        Box::new(Identifiers::new(fields[0], owners, compares_roots(config)))
    }

    fn prior(&self, _: Stated, _: &[f64]) -> Prior {
        Prior::from_sameness([0.98, 0.001, NEVER, NEVER], [0.9, 1.0, 1.0, 1.0])
    }
}

/// An identifier that more unrelated names share is a filler, or an agent's own.
const MOST_OWNERS: u32 = 7;

/// Two mistyped copies of one number are no further apart than this.
const MOST_SLIPS: usize = 2;

pub(in crate::score::compare) struct Identifiers<'a> {
    field: &'a Field,
    shapes: Vec<Shape>,
    compares_roots: bool,
}

/// Enough of a value to judge most pairs without reading it.
#[derive(Clone, Copy)]
struct Shape {
    scheme: u32,
    length: u16,
    is_junk: bool,
    fails_check: bool,
}

impl<'a> Identifiers<'a> {
    pub fn new(field: &'a Field, owners: Option<&Owners>, compares_roots: bool) -> Self {
        let owners =
            owners.map_or_else(|| vec![1; field.values.len()], |owners| owners.per_value(field));
        // Values are sorted, so those of one scheme are consecutive.
        let mut number = 0;
        let mut last = "";
        let shape = |((scheme, id), owners): ((&'a str, &str), u32)| {
            number += u32::from(std::mem::replace(&mut last, scheme) != scheme);
            Shape {
                scheme: number,
                length: id.len() as u16,
                is_junk: owners > MOST_OWNERS,
                fails_check: is_failed(scheme),
            }
        };
        Self {
            field,
            shapes: field.values.iter().map(split).zip(owners).map(shape).collect(),
            compares_roots,
        }
    }

    fn judge(&self, a: ValueId, b: ValueId) -> Option<IdentifierLevel> {
        let shape_a = self.shapes[a];
        let shape_b = self.shapes[b];
        if shape_a.is_junk || shape_b.is_junk {
            return None;
        } else if shape_a.fails_check || shape_b.fails_check {
            // Such a number may be a slip, so it says nothing beside a sound one. Two that are far
            // apart cannot be slips of one number, and are likely of a register that is not known.
            let differ = shape_a.scheme == shape_b.scheme
                && shape_a.length.abs_diff(shape_b.length) <= 1
                && !within_typos(&self.field.values[a], &self.field.values[b], MOST_SLIPS);
            return differ.then_some(IdentifierLevel::Different);
        } else if a == b {
            return Some(IdentifierLevel::Same);
        } else if (shape_a.scheme, shape_a.length) == (shape_b.scheme, shape_b.length) {
            // Where nothing names the register, a shared root is too doubtful to agree by, but the
            // numbers do not conflict.
            let number = |value: ValueId| split_country(split(&self.field.values[value]).1).1;
            let may_be_offices = self.compares_roots
                && usize::from(shape_a.length) >= establishment::SHORTEST
                && establishment::seem_of_one_body(number(a), number(b));
            return (!may_be_offices).then_some(IdentifierLevel::Different);
        }
        let (scheme_a, a) = split(&self.field.values[a]);
        let (scheme_b, b) = split(&self.field.values[b]);
        let (country_a, a) = split_country(a);
        let (country_b, b) = split_country(b);
        let fit = |a: &str, b: &str| a == b || a.is_empty() || b.is_empty();
        if a == b && fit(scheme_a, scheme_b) && fit(country_a, country_b) {
            return Some(IdentifierLevel::Same);
        } else if scheme_a != scheme_b {
            return None;
        }
        // A VAT number has its country's length, so a number of quite another is of another
        // register.
        let is_other_register =
            country_a.is_empty() != country_b.is_empty() && a.len().abs_diff(b.len()) >= 2;
        // A branch's number extends its firm's.
        let one_holds_other =
            a != b && a.len().min(b.len()) >= 6 && (a.contains(b) || b.contains(a));
        (!one_holds_other && !is_other_register).then_some(IdentifierLevel::Different)
    }
}

impl Comparer for Identifiers<'_> {
    fn levels(&self) -> Vec<String> {
        IdentifierLevel::labels()
    }

    fn level(&self, left: ProfileId, right: ProfileId, _: &mut Memo) -> Option<u8> {
        let a = self.field.cell(left)?;
        let b = self.field.cell(right)?;
        if !self.field.is_set(a.max(b)) {
            return self.judge(a, b).map(Level::position);
        }
        let lefts = self.field.values_of(left);
        let rights = self.field.values_of(right);
        lefts
            .iter()
            .flat_map(|&a| rights.iter().filter_map(move |&b| self.judge(a, b)))
            .min()
            .map(Level::position)
    }

    fn prefetch_values(&self, profiles: &[ProfileId]) {
        self.field.prefetch_from(&self.shapes, profiles);
    }

    fn field(&self) -> &Field {
        self.field
    }
}
