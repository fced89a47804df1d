//! Finds the legal body's own number, its root, inside the number of one of its establishments.
//!
//! Several registers number a firm's offices by extending the firm's number: a SIRET is a SIREN and
//! five more digits. Two such numbers with one root differ, yet name the same organisation.

use std::ops::Range;

use crate::config::passes_as;

/// How one register builds the number of an establishment from the number of its firm.
struct Layout {
    /// The check-digit scheme that the `checked` characters must pass, as the `stdnum` crate names
    /// it.
    scheme: &'static str,
    /// The pattern of the number: `9` stands for a digit, `a` for a letter and `?` for either.
    shape: &'static str,
    checked: Range<usize>,
    root: Range<usize>,
    /// Names that a column of schemes may give this register, other than those that start with the
    /// country's code.
    names: &'static [&'static str],
}

const fn layout(
    scheme: &'static str,
    shape: &'static str,
    checked: Range<usize>,
    root: Range<usize>,
    names: &'static [&'static str],
) -> Layout {
    Layout { scheme, shape, checked, root, names }
}

const LAYOUTS: [Layout; 13] = [
    layout("fr/siret", "99999999999999", 0..14, 0..9, &["siret", "siren"]),
    layout("br/cnpj", "????????????99", 0..14, 0..8, &["cnpj"]),
    layout("pl/regon", "99999999999999", 0..14, 0..9, &["regon"]),
    layout("au/abn", "99999999999999", 0..11, 0..11, &["abn"]),
    layout("ca/bn", "999999999aa9999", 0..15, 0..9, &[]),
    layout("in/gstin", "99aaaaa9999a?a?", 0..15, 2..12, &[]),
    layout("nl/btw", "999999999a99", 0..12, 0..9, &[]),
    layout("gb/vat", "999999999999", 0..9, 0..9, &[]),
    layout("se/orgnr", "999999999999", 0..10, 0..10, &[]),
    layout("bg/vat", "9999999999999", 0..9, 0..9, &["eik", "bulstat"]),
    layout("vn/mst", "9999999999999", 0..13, 0..10, &["mst"]),
    layout("ma/ice", "999999999999999", 0..15, 0..9, &["ice"]),
    // A Russian tax number, followed by the code of the office where it is registered.
    layout("ru/inn", "9999999999999999999", 0..10, 0..10, &["innkpp"]),
];

/// The fewest characters that an establishment's number can have, even after a spreadsheet has
/// dropped its leading zeros.
pub(crate) const SHORTEST: usize = 10;

impl Layout {
    /// Restores up to two lost leading zeros, or returns `None` if the number lacks this layout's
    /// shape.
    fn padded(&self, number: &str) -> Option<String> {
        let lost = self.shape.len().checked_sub(number.len())?;
        let fits = |(byte, class): (u8, u8)| match class {
            b'9' => byte.is_ascii_digit(),
            b'a' => byte.is_ascii_alphabetic(),
            _ => byte.is_ascii_alphanumeric(),
        };
        let has_shape = lost <= 2 && number.bytes().zip(self.shape.bytes().skip(lost)).all(fits);
        has_shape.then(|| "0".repeat(lost) + number)
    }

    fn root_of(&self, number: &str) -> Option<String> {
        let number = self.padded(number)?;
        let holds = passes_as(self.scheme, &number[self.checked.clone()]) == Some(true);
        // The root of Brazil's first firm is all zeros.
        let root = number[self.root.clone()].trim_start_matches('0');
        holds.then(|| if root.is_empty() { "0" } else { root }.to_owned())
    }

    /// Returns whether there is a reason beyond check digits to think that a number has this
    /// layout: the shape has telltale letters, or `register` names the layout or its country.
    fn is_meant(&self, register: &str) -> bool {
        self.shape.contains('a')
            || register.starts_with(&self.scheme[..2])
            || self.names.iter().any(|name| register.contains(name))
    }
}

/// Returns the firm's number inside an establishment's lower-case `number`, without leading zeros.
/// Up to a tenth of all long numbers pass some layout's check digits by chance, so one of
/// `registers` must name the layout or its country.
pub(crate) fn root(number: &str, registers: [&str; 3]) -> Option<String> {
    let is_meant = |layout: &&Layout| registers.iter().any(|register| layout.is_meant(register));
    let layouts = LAYOUTS.iter().filter(|_| number.len() >= SHORTEST);
    layouts.filter(is_meant).find_map(|layout| layout.root_of(number))
}

/// Returns the layouts whose check digits cover the whole number, and so seldom hold by chance.
fn self_evident() -> impl Iterator<Item = &'static Layout> {
    LAYOUTS.iter().filter(|layout| layout.checked.len() == layout.shape.len())
}

/// Guesses the firm's number inside an establishment's number whose register is unknown. The guess
/// is good enough for finding candidate pairs.
pub(crate) fn likely_root(number: &str) -> Option<String> {
    self_evident().filter(|_| number.len() >= SHORTEST).find_map(|layout| layout.root_of(number))
}

/// Returns whether two numbers of an unknown register both pass as establishments of one firm.
pub(crate) fn seem_of_one_body(a: &str, b: &str) -> bool {
    const SHORTEST_ROOT: usize = 6;
    let begin_alike = a.get(..SHORTEST_ROOT).is_some_and(|start| b.starts_with(start));
    let share_root =
        |layout: &Layout| layout.root_of(a).is_some_and(|root| Some(root) == layout.root_of(b));
    begin_alike && self_evident().any(share_root)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_layout_gives_its_root() {
        for (register, number, expected) in [
            ("fr/siret", "73282932000074", "732829320"),
            ("siret", "35600000049837", "356000000"),
            ("br/cnpj", "16727230000197", "16727230"),
            ("brcnpj", "360305000104", "360305"),
            ("cnpj", "00000000000191", "0"),
            ("br/cnpj", "12abc34501de35", "12abc345"),
            ("pl/nip", "12345678512347", "123456785"),
            ("abn", "51824753556002", "51824753556"),
            ("", "123026635rc0001", "123026635"),
            ("", "27aapfu0939f1zv", "aapfu0939f"),
            ("", "004495445b01", "4495445"),
            ("gb", "980780684001", "980780684"),
            ("se", "123456789701", "1234567897"),
            ("bg", "1750747520012", "175074752"),
            ("vn", "0314409058002", "314409058"),
            ("ice", "001561191000066", "1561191"),
            ("ru/inn", "7707083893773601001", "7707083893"),
        ] {
            assert_eq!(root(number, [register, "", ""]).as_deref(), Some(expected), "{number}");
        }
    }

    #[test]
    fn a_slip_or_another_register_has_no_root() {
        assert_eq!(root("73282932000075", ["fr/siret", "", ""]), None);
        assert_eq!(root("73282932000074", ["ua/edrpou", "", ""]), None);
    }
}
