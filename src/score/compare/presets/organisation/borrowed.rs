//! Finds the further names that unrelated organisations share, such as the name of a franchise or
//! of a pub. Two licensees who both trade as "Railway Hotel" are not thereby one company.
//!
//! Such a name still counts between two records that also share a street, a postcode or a town.

use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::{Field, Owners};

pub(super) struct BorrowedNames<'a> {
    names: &'a Field,
    /// The legal forms in the first column of names, and those in all the columns.
    forms: [&'a Field; 2],
    address: Vec<&'a Field>,
    /// For each name, how many parties with unlike main names go by it.
    owners: Vec<u8>,
}

impl<'a> BorrowedNames<'a> {
    pub fn new(
        names: &'a Field,
        forms: [&'a Field; 2],
        address: &[&'a Field],
        owners: &Owners,
    ) -> Self {
        Self { names, forms, address: address.to_vec(), owners: owners.few_per_value(names) }
    }

    /// Returns whether two profiles with the same names may still compare differently with a third,
    /// because one of those names may be borrowed and their addresses differ.
    pub fn tell_apart(&self, a: ProfileId, b: ProfileId) -> bool {
        let may_be_borrowed =
            |&name: &ValueId| self.owners[name] > 1 || !self.is_legal_name(a, name);
        self.address.iter().any(|part| part.cell(a) != part.cell(b))
            && self.names.values_of(a).iter().any(may_be_borrowed)
    }

    /// Returns whether borrowing explains why two names, one of each profile, are alike.
    pub fn explain(&self, profiles: [ProfileId; 2], names: [ValueId; 2]) -> bool {
        let [left, right] = profiles;
        let is_borrowed = match [0, 1].map(|side| self.is_legal_name(profiles[side], names[side])) {
            [true, true] => false,
            // This needs no count, so it holds too for records that a store gets after training.
            [false, false] => Owners::stem(self.names, left) != Owners::stem(self.names, right),
            // A name that one party bears and just one other trades under joins the two.
            _ => names.iter().all(|&name| self.owners[name] > 2),
        };
        is_borrowed && !self.address.iter().any(|part| part.agree(left, right) == Some(true))
    }

    /// Returns whether a name seems to be what the profile is called, and not only what it trades
    /// as. That is so of the start of its main name, as "Orr" in "Orr t/a Speedy Print". It is also
    /// so of a further name that has the profile's only legal form.
    fn is_legal_name(&self, profile: ProfileId, name: ValueId) -> bool {
        let starts = |main: ValueId| self.names.values[main].starts_with(&self.names.values[name]);
        let [main_form, any_form] = self.forms.map(|forms| forms.cell(profile));
        self.names.first(profile).is_some_and(starts) || main_form.is_none() && any_form.is_some()
    }
}
