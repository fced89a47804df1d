//! The `identifier` preset, which compares official numbers such as company numbers. They are the
//! only evidence that can keep two records apart whatever else agrees.
//!
//! There is no level for typos, because sister companies get consecutive numbers. An
//! establishment's number comes with its firm's part of the number (its root) as a second value, so
//! two offices of one firm agree in that.

use super::{Definition, Stated};
use crate::base::ids::{ProfileId, ValueId};
use crate::config::Config;
use crate::prepare::field::clean::establishment;
use crate::prepare::field::clean::identifier::{is_failed, split, split_country};
use crate::prepare::field::{Field, Owners, Recipe, compares_roots, identifier_recipe};
use crate::score::compare::distance::within_typos;
use crate::score::compare::level::levels;
use crate::score::compare::prior::NEVER;
use crate::score::compare::{Comparer, Level, LevelName, Memo, Prior};

levels! {
    pub(in crate::score::compare) enum IdentifierLevel {
        Same = "same": "the same identifier",
        /// The identifiers differ and are of one scheme. Identifiers of different schemes get no
        /// level.
        Different = "different": "different identifiers",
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

/// An identifier that more unrelated names than this share is ignored. It is a filler, or the
/// number of an agent that acts for them all.
const MOST_OWNERS: u32 = 7;

/// Two mistyped copies of one number are at most this many typos apart.
const MOST_SLIPS: usize = 2;

pub(in crate::score::compare) struct Identifiers<'a> {
    field: &'a Field,
    shapes: Vec<Shape>,
    compares_roots: bool,
}

/// A summary of one identifier, from which most pairs can be judged without reading their text.
#[derive(Clone, Copy)]
struct Shape {
    /// A number that identifiers of one scheme share.
    scheme: u32,
    length: u16,
    /// Whether more than [`MOST_OWNERS`] unrelated names have the identifier.
    is_junk: bool,
    /// Whether the identifier's check digits are wrong.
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

    /// Returns the level of two identifiers, or `None` if they are evidence neither way.
    fn judge(&self, a: ValueId, b: ValueId) -> Option<IdentifierLevel> {
        let shape_a = self.shapes[a];
        let shape_b = self.shapes[b];
        if shape_a.is_junk || shape_b.is_junk {
            return None;
        } else if shape_a.fails_check || shape_b.fails_check {
            // A number with wrong check digits may be mistyped, so it says nothing against a valid
            // one. But two such numbers that are far apart cannot be typos of one number, and are
            // probably different numbers of a register that is not known.
            let differ = shape_a.scheme == shape_b.scheme
                && shape_a.length.abs_diff(shape_b.length) <= 1
                && !within_typos(&self.field.values[a], &self.field.values[b], MOST_SLIPS);
            return differ.then_some(IdentifierLevel::Different);
        } else if a == b {
            return Some(IdentifierLevel::Same);
        } else if (shape_a.scheme, shape_a.length) == (shape_b.scheme, shape_b.length) {
            // Two numbers with the same leading part may be two offices of one firm. If the
            // register is not known, that is too doubtful to count as agreement, but it is no
            // conflict either.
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
        // A country's VAT numbers have about one length. So a number with no country prefix and
        // quite another length is from another register.
        let is_other_register =
            country_a.is_empty() != country_b.is_empty() && a.len().abs_diff(b.len()) >= 2;
        // A branch's number is often its firm's number with more digits, which is no conflict.
        const SHORTEST_FIRM_NUMBER: usize = 6;
        let one_holds_other = a != b
            && a.len().min(b.len()) >= SHORTEST_FIRM_NUMBER
            && (a.contains(b) || b.contains(a));
        (!one_holds_other && !is_other_register).then_some(IdentifierLevel::Different)
    }
}

impl Comparer for Identifiers<'_> {
    fn levels(&self) -> Vec<LevelName> {
        IdentifierLevel::names()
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
