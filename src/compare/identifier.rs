//! Official identifiers. There is no level for typos: sister companies get consecutive numbers.

use super::level::levels;
use super::{Comparer, Level, Memo};
use crate::field::identifier::split;
use crate::field::{Field, Owners};

levels! {
    pub(super) enum IdentifierLevel {
        Same = "same",
        /// Different, and of one scheme. Identifiers of different schemes say nothing.
        Different = "different",
    }
}

const UNKNOWN: u8 = 2;

/// An identifier that more unrelated names share is a filler, or an agent's own.
const MOST_OWNERS: u32 = 7;

pub(super) struct Identifiers<'a> {
    field: &'a Field,
    is_junk: Vec<bool>,
}

impl<'a> Identifiers<'a> {
    pub fn new(field: &'a Field, owners: Option<&Owners>) -> Self {
        let is_junk = match owners {
            Some(owners) => owners.per_value(field).iter().map(|&owners| owners > MOST_OWNERS).collect(),
            None => vec![false; field.values.len()],
        };
        Self { field, is_junk }
    }

    fn judge(&self, a: u32, b: u32) -> u8 {
        let ((scheme_a, a), (scheme_b, b)) = (split(&self.field.values[a]), split(&self.field.values[b]));
        // A branch's number extends its firm's, and a VAT number may lack its country.
        let one_holds_other = a.len().min(b.len()) >= 6 && (a.contains(b) || b.contains(a));
        match scheme_a == scheme_b {
            false if a == b && (scheme_a.is_empty() || scheme_b.is_empty()) => {
                IdentifierLevel::Same.position()
            }
            true if !one_holds_other => IdentifierLevel::Different.position(),
            _ => UNKNOWN,
        }
    }
}

impl Comparer for Identifiers<'_> {
    fn levels(&self) -> Vec<String> {
        IdentifierLevel::labels()
    }

    fn level(&self, left: u32, right: u32, memo: &mut Memo) -> Option<u8> {
        self.field.cell(left).and(self.field.cell(right))?;
        let valid = |row| self.field.codes(row).iter().copied().filter(|&code| !self.is_junk[code as usize]);
        let pairs = valid(left).flat_map(|a| valid(right).map(move |b| (a, b)));
        let levels = pairs.map(|(a, b)| if a == b { 0 } else { memo.get(a, b, |a, b| self.judge(a, b)) });
        levels.min().filter(|&level| level != UNKNOWN)
    }

    fn field(&self) -> &Field {
        self.field
    }
}
