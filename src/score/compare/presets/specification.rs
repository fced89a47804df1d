//! The `specifications` preset, which compares the model codes, numbers, units, colours and
//! editions in products' titles. Embeddings are all but blind to these, and see little difference
//! between a phone with 128 GB and one with 256 GB.

use smallvec::SmallVec;

use super::model_codes::{CodesLevel, ModelCodes};
use super::{Definition, Stated};
use crate::base::ids::ProfileId;
use crate::config::Config;
use crate::prepare::field::clean::specification::{COLOUR, EDITION};
use crate::prepare::field::{Cleaner, Field, Owners, Recipe};
use crate::score::compare::level::levels;
use crate::score::compare::prior::ByClass;
use crate::score::compare::{Comparer, Level, LevelName, Memo, Order, Prior};

levels! {
    pub(super) enum SpecificationLevel {
        SameCode = "same_code": "the same model code",
        /// One title's model code holds the other's.
        SimilarCode = "similar_code": "one model code within the other",
        /// The titles share a number without a unit, and nothing in them conflicts.
        SameNumber = "same_number": "a number in common",
        /// The titles share only a quantity, such as "128 GB".
        SameQuantity = "same_quantity": "only a size or quantity in common",
        /// The model codes differ, but the titles share a number.
        RelatedCode = "related_code": "different model codes, but a number in common",
        /// The colours differ, or one product is a "Pro" or "Mini" and the other is not.
        OtherVariant = "other_variant": "different colours or editions",
        /// The titles have different amounts of one unit, such as 128 GB and 256 GB.
        OtherQuantity = "other_quantity": "different sizes or quantities",
        /// Each title has a number that the other lacks, as the models of two years do.
        OtherNumber = "other_number": "different numbers",
        OtherCode = "other_code": "different model codes",
    }
}

/// Returns the share of each class of pair that is assumed to be on a level.
#[rustfmt::skip]
fn assumed(level: SpecificationLevel) -> ByClass {
    match level {
        SpecificationLevel::SameCode      => [0.35,  0.01,  0.001, 0.001],
        SpecificationLevel::SimilarCode   => [0.15,  0.06,  0.01,  0.001],
        SpecificationLevel::SameNumber    => [0.30,  0.015, 0.009, 0.005],
        SpecificationLevel::SameQuantity  => [0.08,  0.06,  0.06,  0.04],
        SpecificationLevel::RelatedCode   => [0.04,  0.10,  0.03,  0.005],
        SpecificationLevel::OtherVariant  => [0.015, 0.17,  0.04,  0.02],
        SpecificationLevel::OtherQuantity => [0.015, 0.24,  0.20,  0.10],
        SpecificationLevel::OtherNumber   => [0.015, 0.195, 0.35,  0.428],
        SpecificationLevel::OtherCode     => [0.035, 0.15,  0.30,  0.40],
    }
}

pub(super) struct Specification;

impl Definition for Specification {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        vec![stated.cleaned_by(Cleaner::Specifications), stated.cleaned_by(Cleaner::ModelCodes)]
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(Specifications::new(fields[0], fields[1]))
    }

    fn prior(&self, _: Stated, _: &[f64]) -> Prior {
        Prior::by_level(assumed, [0.6, 0.7, 0.5, 0.9])
    }

    fn order(&self, _: &[String]) -> Order {
        use SpecificationLevel::*;
        Order::of(&[
            &[SameCode, SimilarCode, RelatedCode, OtherCode],
            &[SameNumber, OtherNumber],
            &[SameQuantity, OtherQuantity],
        ])
    }
}

pub(super) struct Specifications<'a> {
    field: &'a Field,
    codes: ModelCodes<'a>,
    /// The parsed form of each of the field's values.
    facts: Vec<Fact<'a>>,
}

#[derive(Clone, Copy)]
enum Fact<'a> {
    /// A number without a unit.
    Number(f64),
    Quantity(&'a str, f64),
    Colour(&'a str),
    Edition(&'a str),
}

impl<'a> Fact<'a> {
    fn of(text: &'a str) -> Self {
        let (kind, value) = text.split_once('=').unwrap_or_default();
        match (kind, value.parse().unwrap_or(f64::NAN)) {
            (COLOUR, _) => Self::Colour(value),
            (EDITION, _) => Self::Edition(value),
            ("", number) => Self::Number(number),
            (unit, number) => Self::Quantity(unit, number),
        }
    }

    /// Returns whether two facts may say the same thing. A number may be written without its unit,
    /// and a quantity from 10 up without its fraction, so 15 inches agrees with 15.6 inches.
    fn agrees(self, other: Self) -> bool {
        match (self, other) {
            (Self::Quantity(unit, a), Self::Quantity(other, b)) => {
                unit == other
                    && (a == b
                        || a.min(b) >= 10.0
                            && (a - b).abs() < 1.0
                            && a.fract().min(b.fract()) == 0.0)
            }
            (Self::Number(a) | Self::Quantity(_, a), Self::Number(b) | Self::Quantity(_, b)) => {
                a == b
            }
            (Self::Colour(a), Self::Colour(b)) | (Self::Edition(a), Self::Edition(b)) => a == b,
            _ => false,
        }
    }
}

impl<'a> Specifications<'a> {
    pub fn new(field: &'a Field, codes: &'a Field) -> Self {
        Self { field, codes: ModelCodes(codes), facts: field.values.iter().map(Fact::of).collect() }
    }

    /// Divides the facts of `profile` into those that `other` has too and those that it lacks.
    fn divide(
        &self,
        profile: ProfileId,
        other: ProfileId,
    ) -> (SmallVec<[Fact<'a>; 8]>, SmallVec<[Fact<'a>; 8]>) {
        let facts = |profile| self.field.values_of(profile).iter().map(|&code| self.facts[code]);
        facts(profile).partition(|fact| facts(other).any(|theirs| fact.agrees(theirs)))
    }

    fn judge(&self, left: ProfileId, right: ProfileId) -> Option<SpecificationLevel> {
        let (mut shared, lefts) = self.divide(left, right);
        let (also_shared, rights) = self.divide(right, left);
        shared.extend(also_shared);
        let shares = |test: fn(&Fact) -> bool| shared.iter().any(test);
        let clashes = |test: fn(Fact, Fact) -> bool| {
            lefts.iter().any(|&a| rights.iter().any(|&b| test(a, b)))
        };
        let has_other_quantity = clashes(
            |a, b| matches!((a, b), (Fact::Quantity(a, _), Fact::Quantity(b, _)) if a == b),
        );
        let has_other_colour = clashes(|a, b| matches!((a, b), (Fact::Colour(_), Fact::Colour(_))))
            && !shares(|fact| matches!(fact, Fact::Colour(_)));
        // In a title that has a model code, a bare number is as likely to be a size or a shop's
        // stock number, so it is no conflict.
        let has_other_number = clashes(|a, b| matches!((a, b), (Fact::Number(_), Fact::Number(_))))
            && !self.codes.has_code(left)
            && !self.codes.has_code(right);

        Some(match self.codes.judge(left, right) {
            Some(CodesLevel::Conflict) if shares(|fact| matches!(fact, Fact::Number(50.0..))) => {
                SpecificationLevel::RelatedCode
            }
            Some(CodesLevel::Conflict) => SpecificationLevel::OtherCode,
            _ if has_other_quantity => SpecificationLevel::OtherQuantity,
            Some(CodesLevel::Same) => SpecificationLevel::SameCode,
            Some(CodesLevel::Variant) => SpecificationLevel::SimilarCode,
            _ if has_other_number => SpecificationLevel::OtherNumber,
            _ if has_other_colour
                || lefts.iter().chain(&rights).any(|fact| matches!(fact, Fact::Edition(_))) =>
            {
                SpecificationLevel::OtherVariant
            }
            _ if shares(|fact| matches!(fact, Fact::Number(_))) => SpecificationLevel::SameNumber,
            _ => shares(|fact| matches!(fact, Fact::Quantity(..)))
                .then_some(SpecificationLevel::SameQuantity)?,
        })
    }
}

impl Comparer for Specifications<'_> {
    fn levels(&self) -> Vec<LevelName> {
        SpecificationLevel::names()
    }

    fn level(&self, left: ProfileId, right: ProfileId, _: &mut Memo) -> Option<u8> {
        self.field.cell(left).and(self.field.cell(right))?;
        self.judge(left, right).map(Level::position)
    }

    fn field(&self) -> &Field {
        self.field
    }
}
