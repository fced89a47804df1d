//! Finds a name's own acronym beside it, as in "Bureau of Marine Science (BMS)".
//!
//! The acronym is another name of the same body. As a word of the name, it would look like the rare
//! word by which a sister differs.

use super::legal_form::{self, Scope};
use super::vocabulary::Vocabulary;

/// A name of one word has too few initials to be sure of.
const FEWEST_WORDS: usize = 2;

/// Returns the position of the first or last of some folded words, if it is the others' initials.
pub(super) fn position(words: &[&str], scope: Scope, vocabulary: &Vocabulary) -> Option<usize> {
    if words.len() <= FEWEST_WORDS {
        return None;
    }
    let is_stop_word = |word: &str| vocabulary.stop_words.contains(word);
    let abbreviates = |acronym: &str, name: &[&str]| {
        let starts_alike = name[..2].iter().any(|word| word.as_bytes()[0] == acronym.as_bytes()[0]);
        if !starts_alike || !acronym.is_ascii() || acronym.len() < FEWEST_WORDS {
            return false;
        }
        // The initials of stop words and of the legal form may be in the acronym or not.
        let form_length = legal_form::at_end(name, 1, scope).map_or(0, |(_, length)| length);
        let mut rest = acronym.as_bytes();
        let mut initials = 0;
        for (position, word) in name.iter().enumerate() {
            let is_optional = position + form_length >= name.len() || is_stop_word(word);
            match rest.strip_prefix(&word.as_bytes()[..1]) {
                Some(after) => rest = after,
                None if is_optional => {}
                None => return false,
            }
            initials += usize::from(!is_optional && word.len() > 1);
        }
        let is_form = || legal_form::at_end(&[acronym], 0, scope).is_some();
        rest.is_empty() && initials >= FEWEST_WORDS && !is_form() && !is_stop_word(acronym)
    };
    let last = words.len() - 1;
    if abbreviates(words[last], &words[..last]) {
        return Some(last);
    }
    abbreviates(words[0], &words[1..]).then_some(0)
}
