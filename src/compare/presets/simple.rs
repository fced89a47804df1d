//! The presets that need only two values of one field.

use crate::compare::distance::within_typos;
use crate::compare::level::levels;
use crate::compare::{Comparer, Level, Memo};
use crate::field::Field;
use crate::field::clean::{date, email, postcode};
use crate::lexicon::LEXICON;

/// Equal values have the first level; `judge` sees the rest.
pub(crate) struct ByValue<'a, L> {
    pub field: &'a Field,
    pub judge: fn(&Field, u32, u32) -> L,
}

impl<L: Level> Comparer for ByValue<'_, L> {
    fn levels(&self) -> Vec<String> {
        L::labels()
    }

    fn level(&self, left: u32, right: u32, memo: &mut Memo) -> Option<u8> {
        memo.closest(self.field, left, right, |a, b| (self.judge)(self.field, a, b).position())
    }

    fn field(&self) -> &Field {
        self.field
    }
}

levels! {
    pub(crate) enum EmailLevel {
        Equal = "equal",
        /// The same domain, and not a free-mail provider's.
        Domain = "domain",
        /// The same mailbox elsewhere, and not a generic one such as `info`.
        Mailbox = "mailbox",
        Other = "other",
    }
}

pub(crate) fn email(field: &Field, a: u32, b: u32) -> EmailLevel {
    let (a, b) = (&field.values[a], &field.values[b]);
    let mailbox = |address| {
        str::split(address, '@').next().filter(|name| !LEXICON.email.generic_mailboxes.contains(*name))
    };
    if email::own_domain(a).is_some_and(|domain| Some(domain) == email::own_domain(b)) {
        EmailLevel::Domain
    } else if mailbox(a).is_some() && mailbox(a) == mailbox(b) {
        EmailLevel::Mailbox
    } else {
        EmailLevel::Other
    }
}

levels! {
    pub(crate) enum PostcodeLevel {
        Equal = "equal",
        Sector = "sector",
        Typo = "typo",
        District = "district",
        Area = "area",
        Other = "other",
    }
}

pub(crate) fn postcode(field: &Field, a: u32, b: u32) -> PostcodeLevel {
    let (a, b) = (&field.values[a], &field.values[b]);
    match postcode::regions(a).iter().zip(postcode::regions(b)).position(|(a, b)| *a == b) {
        Some(0) => PostcodeLevel::Sector,
        _ if within_typos(a, b, 1) => PostcodeLevel::Typo,
        Some(1) => PostcodeLevel::District,
        Some(_) => PostcodeLevel::Area,
        None => PostcodeLevel::Other,
    }
}

levels! {
    pub(crate) enum DateLevel {
        Equal = "equal",
        /// One slip, or day and month swapped.
        Typo = "typo",
        WithinYear = "within_year",
        WithinDecade = "within_decade",
        Other = "other",
    }
}

pub(crate) fn date(field: &Field, a: u32, b: u32) -> DateLevel {
    let (a, b) = (&field.values[a], &field.values[b]);
    let whole = a.len() == 8 && b.len() == 8;
    if whole && (within_typos(a, b, 1) || a[..4] == b[..4] && a[4..6] == b[6..] && a[6..] == b[4..6]) {
        return DateLevel::Typo;
    }
    match date::day_number(a).zip(date::day_number(b)).map(|(a, b)| a.abs_diff(b)) {
        Some(..=366) => DateLevel::WithinYear,
        Some(..=3653) => DateLevel::WithinDecade,
        _ => DateLevel::Other,
    }
}

levels! {
    pub(crate) enum CodesLevel {
        /// The same code of letters and digits, or the same long number.
        Same = "same",
        /// One code holds the other, as when a letter for the colour is added.
        Variant = "variant",
        /// Only short numbers are shared, and all that one side has.
        Numbers = "numbers",
        Other = "other",
        /// Each has a code, and they differ.
        Conflict = "conflict",
    }
}

/// Compares whole sets, because sharing "2" says little and having "64gb" for "128gb" says much.
pub(crate) struct ModelCodes<'a>(pub &'a Field);

impl ModelCodes<'_> {
    fn codes(&self, row: u32) -> impl Iterator<Item = &str> {
        let is_code = |text: &&str| {
            let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
            text.len() >= 4 && (unit.bytes().any(|b| b.is_ascii_digit()) || text.len() - unit.len() >= 5)
        };
        self.0.codes(row).iter().map(|&code| &self.0.values[code]).filter(is_code)
    }

    pub fn has_code(&self, row: u32) -> bool {
        self.codes(row).next().is_some()
    }

    pub fn judge(&self, left: u32, right: u32) -> Option<CodesLevel> {
        let Self(field) = self;
        field.cell(left).and(field.cell(right))?;
        let pairs = || self.codes(left).flat_map(|a| self.codes(right).map(move |b| (a, b)));
        let level = if pairs().any(|(a, b)| a == b) {
            CodesLevel::Same
        } else if pairs().any(|(a, b)| a.contains(b) || b.contains(a)) {
            CodesLevel::Variant
        } else if pairs().next().is_some() {
            CodesLevel::Conflict
        } else if field.shared(left, right).count() == field.codes(left).len().min(field.codes(right).len()) {
            CodesLevel::Numbers
        } else {
            CodesLevel::Other
        };
        Some(level)
    }
}

impl Comparer for ModelCodes<'_> {
    fn levels(&self) -> Vec<String> {
        CodesLevel::labels()
    }

    fn level(&self, left: u32, right: u32, _: &mut Memo) -> Option<u8> {
        self.judge(left, right).map(Level::position)
    }

    fn field(&self) -> &Field {
        self.0
    }
}
