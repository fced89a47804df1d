//! Finds an address that was typed into a name's cell, as in "Brindle Bags, 429 Rainham Road".
//!
//! Left in the name, an address would part two spellings of one firm, and would make two tenants of
//! one building look alike.

use super::address::{self, is_street_word};
use super::fold::fold;
use super::legal_form::{self, ANY_LANGUAGE};
use crate::config::lexicon::LEXICON;

/// The first line of an address has at most this many words, unless it has a number.
const MOST_WORDS_WITHOUT_NUMBER: usize = 4;

/// Splits a cell into a name and the address after it, or returns `None` if it has no address.
pub(crate) fn split(raw: &str) -> Option<(&str, &str)> {
    splits(raw).find(|(name, rest)| starts_address(name, rest))
}

/// Splits a cell at the first comma that follows a whole name, whatever comes after it. This is for
/// files in which that is known to be an address, even if it is only "Rocester".
pub(crate) fn split_at_comma(raw: &str) -> Option<(&str, &str)> {
    splits(raw).find(|(name, rest)| {
        let [name, rest] = [*name, rest.split(',').next().unwrap_or_default()].map(fold);
        let [name, rest] = [&name, &rest].map(|text| Vec::from_iter(text.split_ascii_whitespace()));
        name.len() > 1
            && stands_alone(&name)
            && legal_form::at_end(&rest, 0, ANY_LANGUAGE).is_none()
    })
}

fn splits(raw: &str) -> impl Iterator<Item = (&str, &str)> {
    let breaks = raw.bytes().enumerate().filter(|(_, byte)| matches!(byte, b',' | b'\n'));
    breaks.map(|(at, _)| (&raw[..at], &raw[at + 1..]))
}

/// Returns the address in a name's cell, if it names a street. A floor or a building alone is too
/// little to compare.
pub(crate) fn street(raw: &str) -> Option<&str> {
    let (_, address) = split(raw)?;
    fold(address).split(' ').any(is_street_word).then_some(address)
}

fn starts_address(name: &str, rest: &str) -> bool {
    let mut lines = rest.split([',', '\n']).map(fold);
    let first_line = lines.next().unwrap_or_default();
    let has_digit = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let line = Vec::from_iter(first_line.split_ascii_whitespace());
    let is_premises =
        |word: &str| LEXICON.addresses.premises_words.contains(address::shortened(word));
    let is_of_address = |word: &&str| is_street_word(word) || is_premises(word);
    // A house number may have a line to itself, as in "Calle Mayor, 5".
    let has_number = has_digit(&first_line) || lines.next().is_some_and(|line| has_digit(&line));
    if line.len() < 2 || !line.iter().any(is_of_address) || has_legal_form(&line) {
        return false;
    }
    let name = fold(name);
    let name = Vec::from_iter(name.split_ascii_whitespace());
    let last = line[line.len() - 1];
    // Without a number, "Public Works" may be the rest of a name. It cannot be after a legal form.
    let is_plain_without_number = line.len() <= MOST_WORDS_WITHOUT_NUMBER
        && (is_street_word(last) || is_premises(last) && has_legal_form(&name));
    (has_number || is_plain_without_number) && stands_alone(&name)
}

fn has_legal_form(words: &[&str]) -> bool {
    legal_form::at_end(words, 1, ANY_LANGUAGE).is_some_and(|(form, _)| form.letters > 2)
}

/// Returns whether a name still tells its bearer from others once its address is gone. "Primary
/// School" does not, and nor does "Residents' Association".
pub(super) fn stands_alone(name: &[&str]) -> bool {
    let lists = &LEXICON.organisations;
    let is_general = |word: &&str| {
        [&lists.common_words, &lists.site_words, &lists.stop_words]
            .iter()
            .any(|list| list.contains(*word))
    };
    let is_site = name.last().is_some_and(|word| lists.site_words.contains(*word));
    let particular = name.iter().filter(|word| !is_general(word)).count();
    particular > usize::from(is_site) && !name.iter().any(|&w| lists.named_by_address.contains(w))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_split_from_the_name_before_it() {
        for (name, address) in [
            ("Orr Valves", " 6th Floor"),
            ("Orr Valves Ltd", " Time House"),
            ("Orr Valves, Inc.", " 429/431 Rainham Road, Leeds"),
            ("Orr Nurseries", " Mill Lane"),
            ("Weber Bau GmbH", " Hauptstraße 5"),
            ("Talleres Alcor SL", " Calle Mayor, 5"),
        ] {
            assert_eq!(split(&format!("{name},{address}")), Some((name, address)));
        }
        assert_eq!(street("Orr Valves, 6th Floor"), None);
    }

    #[test]
    fn the_rest_of_a_name_is_no_address() {
        for raw in [
            "Orr County, Public Works",
            "Orr, Tarn & Lane Ltd",
            "Parish of Orr, St Mary",
            "Orr Solar, Fund 3",
            "Primary School, Mill Lane",
            "Comunidad de Propietarios, Calle Mayor 5",
        ] {
            assert_eq!(split(raw), None, "{raw}");
        }
    }
}
