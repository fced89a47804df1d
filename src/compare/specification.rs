//! Products by their numbers, units, colours and editions, to which embeddings are all but blind.

use super::level::levels;
use super::{Comparer, Level, Memo};
use crate::field::Field;
use crate::field::specification::{COLOUR, EDITION};

levels! {
    pub(crate) enum SpecificationLevel {
        /// The same numbers.
        Same = "same",
        /// They share a number, and one leaves out what the other states.
        Compatible = "compatible",
        /// Other colours, or one is a "Pro" or "Mini" and the other is not.
        OtherVariant = "other_variant",
        /// Other numbers of one unit, as 128 GB and 256 GB are.
        OtherQuantity = "other_quantity",
        /// Each has a number without a unit that the other lacks, as models of two years do.
        OtherNumber = "other_number",
    }
}

pub(super) struct Specifications<'a> {
    field: &'a Field,
    /// For each value, its kind and the rest.
    parts: Vec<(&'a str, &'a str)>,
}

impl<'a> Specifications<'a> {
    pub fn new(field: &'a Field) -> Self {
        Self {
            field,
            parts: field.values.iter().map(|value| value.split_once('=').unwrap_or_default()).collect(),
        }
    }

    fn judge(&self, left: u32, right: u32) -> Option<SpecificationLevel> {
        let all = |row: u32| self.field.codes(row).iter().map(|&code| self.parts[code as usize]);
        let is_number = |kind: &str| kind != COLOUR && kind != EDITION;
        // A number may be written without its unit.
        let has = |row: u32, (kind, value): (&str, &str)| {
            all(row).any(|own| own.1 == value && (own.0 == kind || own.0.is_empty() || kind.is_empty()))
        };
        let own =
            |row: u32, other: u32| all(row).filter(move |&part| !has(other, part)).map(|(kind, _)| kind);
        let shared = || all(left).filter(|&part| has(right, part)).map(|(kind, _)| kind);
        let mut clashes = own(left, right).filter(|&kind| own(right, left).any(|other| other == kind));
        let mut unshared = own(left, right).chain(own(right, left));

        Some(if clashes.clone().any(str::is_empty) {
            SpecificationLevel::OtherNumber
        } else if clashes.clone().any(is_number) {
            SpecificationLevel::OtherQuantity
        } else if unshared.clone().any(|kind| kind == EDITION)
            || clashes.next().is_some() && !shared().any(|kind| kind == COLOUR)
        {
            SpecificationLevel::OtherVariant
        } else {
            shared().find(|kind| is_number(kind))?;
            if unshared.any(is_number) { SpecificationLevel::Compatible } else { SpecificationLevel::Same }
        })
    }
}

impl Comparer for Specifications<'_> {
    fn levels(&self) -> Vec<String> {
        SpecificationLevel::labels()
    }

    fn level(&self, left: u32, right: u32, _: &mut Memo) -> Option<u8> {
        self.field.cell(left).and(self.field.cell(right))?;
        self.judge(left, right).map(Level::position)
    }

    fn field(&self) -> &Field {
        self.field
    }
}
