//! Finds the characters that an earlier system put in place of letters, as the "Ð" of "ESPAÐA".
//!
//! No rule can undo that, because the damage depends on two code pages and "Ð" is a sound letter in
//! Iceland. But a file that has "ESPAÐA" and "NIÐOS" mostly has "ESPAÑA" and "NIÑOS" too.

use foldhash::HashSet;
use indexmap::IndexMap;

use crate::prepare::field::clean::fold::fold;

/// So many different words must show what a character stands for.
const FEWEST_WORDS: usize = 4;
/// Shorter words turn into other words too easily.
const SHORTEST_WORD: usize = 5;

/// Returns each character that stands for a letter in some names as they were typed, with that
/// letter.
pub(super) fn misread<'a>(names: impl Iterator<Item = &'a str>) -> IndexMap<char, char> {
    let is_suspect = |c: char| c == '?' || !c.is_ascii();
    let words = names.flat_map(|name| name.split([' ', ',', '.', '-', '(', ')', '"']));
    let words = HashSet::from_iter(words.filter(|word| word.len() >= SHORTEST_WORD));
    // A word in another script has many such characters, and a damaged word seldom has two.
    let mut suspects = Vec::from_iter(words.iter().filter_map(|&word| {
        let mut characters = word.chars().filter(|&c| is_suspect(c));
        characters.next().filter(|_| characters.next().is_none()).map(|c| (c, word))
    }));
    suspects.sort_unstable();
    let by_character = suspects.chunk_by(|a, b| a.0 == b.0);
    let by_character = Vec::from_iter(by_character.filter(|words| words.len() >= FEWEST_WORDS));
    if by_character.is_empty() {
        return IndexMap::new();
    }
    let spellings = Vec::from_iter(words.iter().map(|&word| (fold(word), word)));
    let meant = |damaged: &[(char, &str)]| {
        let character = damaged[0].0;
        let sound = spellings.iter().filter(|(_, word)| !word.contains(character));
        let sound = HashSet::from_iter(sound.map(|(folded, _)| folded.as_str()));
        let damaged = Vec::from_iter(damaged.iter().map(|(_, word)| {
            let (before, after) = word.split_once(character).unwrap_or_default();
            (fold(before), fold(after))
        }));
        let found_with = |letter: &str| {
            let mended = damaged.iter().map(|(before, after)| format!("{before}{letter}{after}"));
            HashSet::from_iter(mended.filter(|word| sound.contains(word.as_str()))).len()
        };
        let (found, letter) =
            ('a'..='z').map(|letter| (found_with(&letter.to_string()), letter)).max()?;
        let as_it_is = found_with(&fold(&character.to_string()));
        let is_clear = found >= FEWEST_WORDS.max(damaged.len() / 10) && found > 3 * as_it_is;
        is_clear.then_some((found, character, letter))
    };
    let mut findings = Vec::from_iter(by_character.into_iter().filter_map(meant));
    findings.sort_unstable_by(|a, b| b.cmp(a));
    // If "Ð" seems to stand for "n", then "Ñ" seems to stand for "d". The better shown one holds.
    let folds_to = |character: char, letter: char| fold(&character.to_string()).starts_with(letter);
    let mut letters = IndexMap::new();
    for (_, character, letter) in findings {
        let is_converse =
            |(&other, &its_letter)| folds_to(other, letter) && folds_to(character, its_letter);
        if !letters.iter().any(is_converse) {
            letters.insert(character, letter);
        }
    }
    letters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_is_misread_only_if_the_sound_spellings_are_there_too() {
        let damaged = "ESPAÐA NIÐOS, DISEÐO MONTAÐA";
        let found = misread([damaged, "España niños diseno MONTAÑA"].into_iter());
        assert_eq!(Vec::from_iter(found), [('Ð', 'n')]);
        assert!(misread([damaged, "ESPADA NIDOS DISEDO MONTADA"].into_iter()).is_empty());
        let found = misread([damaged, "ESPAÑA NIÑOS DISEÑO MONTAÑA"].into_iter());
        assert_eq!(found.len(), 1);
        assert!(misread([damaged].into_iter()).is_empty());
    }
}
