//! Takes profiles, and gives what each one's record adds to its first name.

use rayon::prelude::*;

use crate::base::ids::{ProfileId, ValueId};
use crate::base::seeded::hash_text;
use crate::prepare::field::clean::address;
use crate::prepare::field::{Field, Word};

/// Masks have a bit for each word of the name.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Setting {
    pub has_form: bool,
    pub in_brackets: u32,
    pub in_address: u32,
}

impl Setting {
    /// By profile.
    pub fn of_all(
        names: &Field,
        forms: &Field,
        bracketed: &Field,
        address: &[&Field],
    ) -> Vec<Self> {
        let words = names.words();
        let in_addresses = Vec::from_iter(words.texts().map(address::shortened));
        let signatures = Vec::from_iter(in_addresses.iter().map(|word| signature(word)));
        let parts = Vec::from_iter(address.iter().map(|&part| {
            let of_value = |value: ValueId| {
                part.values[value]
                    .split_ascii_whitespace()
                    .fold(0, |bits, word| bits | signature(word))
            };
            (part, ValueId::par_all(part.values.len()).map(of_value).collect::<Vec<u64>>())
        }));

        let setting = |profile| {
            let own = names.first(profile).map_or(&[][..], |name| &words.of_value[name]);
            let in_part = |(part, held): &(&Field, Vec<u64>)| {
                let value = part.first(profile)?;
                Some(mask(own, |word| {
                    let at = word.number as usize;
                    signatures[at] & !held[value] == 0
                        && holds(&part.values[value], in_addresses[at])
                }))
            };
            let in_brackets =
                |value| mask(own, |word| holds(&bracketed.values[value], words.text(word)));
            Self {
                has_form: forms.cell(profile).is_some(),
                in_brackets: bracketed.first(profile).map_or(0, in_brackets),
                in_address: parts.iter().filter_map(in_part).fold(0, |bits, more| bits | more),
            }
        };
        ProfileId::par_all(names.profiles().count()).map(setting).collect()
    }
}

/// A text lacks a word unless its own words' bits include these, which spares reading it. A word of
/// another script may lie within one of the text's, and has none.
fn signature(word: &str) -> u64 {
    let hash = hash_text(word);
    if word.is_ascii() { 1 << (hash % 64) | 1 << (hash / 64 % 64) } else { 0 }
}

/// A bit for each word that passes a test.
fn mask(words: &[Word], test: impl Fn(&Word) -> bool) -> u32 {
    words.iter().rev().fold(0, |bits, word| bits << 1 | u32::from(test(word)))
}

fn holds(text: &str, word: &str) -> bool {
    match word.is_ascii() {
        true => text.as_bytes().split(|&byte| byte == b' ').any(|own| own == word.as_bytes()),
        false => text.contains(word),
    }
}
