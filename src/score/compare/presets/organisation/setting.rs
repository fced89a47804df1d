//! What the rest of a record says about the words of its name. In "Kestrel Valves (Leeds) Ltd" at
//! an address in Leeds, "leeds" is both in brackets and in the address, which makes it less likely
//! to mark another company.

use rayon::prelude::*;

use crate::base::ids::{ProfileId, ValueId};
use crate::base::seeded::hash_text;
use crate::prepare::field::clean::address;
use crate::prepare::field::{Field, Word};

/// What a record says about its first name. Each mask has one bit for each word of that name.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Setting {
    /// Whether the name has a legal form, such as "Ltd".
    pub has_form: bool,
    pub in_brackets: u32,
    pub in_address: u32,
}

impl Setting {
    /// Returns the setting of every profile.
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
            let name_words = names.first(profile).map_or(&[][..], |name| &words.of_value[name]);
            let in_part = |(part, part_signatures): &(&Field, Vec<u64>)| {
                let value = part.first(profile)?;
                Some(mask(name_words, |word| {
                    let number = word.number as usize;
                    signatures[number] & !part_signatures[value] == 0
                        && holds(&part.values[value], in_addresses[number])
                }))
            };
            let in_brackets =
                |value| mask(name_words, |word| holds(&bracketed.values[value], words.text(word)));
            Self {
                has_form: forms.cell(profile).is_some(),
                in_brackets: bracketed.first(profile).map_or(0, in_brackets),
                in_address: parts.iter().filter_map(in_part).fold(0, |bits, more| bits | more),
            }
        };
        ProfileId::par_all(names.profiles().count()).map(setting).collect()
    }
}

/// Returns two bits that stand for a word, as in a Bloom filter. A text cannot hold the word unless
/// the signatures of its words include these bits, which saves reading most texts. A word that is
/// not ASCII gets no bits, because it may lie inside a longer word of the text.
fn signature(word: &str) -> u64 {
    let hash = hash_text(word);
    if word.is_ascii() { 1 << (hash % 64) | 1 << (hash / 64 % 64) } else { 0 }
}

/// Returns a mask with a bit set for each word that passes `test`.
fn mask(words: &[Word], test: impl Fn(&Word) -> bool) -> u32 {
    words.iter().rev().fold(0, |bits, word| bits << 1 | u32::from(test(word)))
}

/// Returns whether a text has a word. An ASCII word must be a whole word of the text, and any other
/// may be part of one.
fn holds(text: &str, word: &str) -> bool {
    match word.is_ascii() {
        true => text.as_bytes().split(|&byte| byte == b' ').any(|part| part == word.as_bytes()),
        false => text.contains(word),
    }
}
