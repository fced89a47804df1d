//! Cleans street addresses, so that "12 Foundry Road" and "12, FOUNDRY RD." are equal. An address
//! may be free text that also holds the town and the postcode.

use std::ops::Range;

use smallvec::SmallVec;

use super::fold::fold;
use super::placeholder::is_placeholder;
use super::postcode;
use crate::config::lexicon::LEXICON;

type Parts<'a> = SmallVec<[&'a str; 16]>;

/// Returns the address without its postcode, and with words such as "road" in their short forms.
pub(crate) fn clean(raw: &str) -> Option<String> {
    let folded = fold(raw);
    let mut words: Parts = folded.split_ascii_whitespace().collect();
    if let Some(postcode) = find_postcode(raw, &words) {
        words.drain(postcode);
    }
    let mut address = String::with_capacity(folded.len() + 2);
    for word in words {
        let mut endings = LEXICON.addresses.joined_endings.iter();
        let parted =
            endings.find_map(|(ending, short)| Some((word.strip_suffix(ending)?, short.as_str())));
        let (stem, ending) = parted.unwrap_or_else(|| ("", shortened(word)));
        for part in [stem, ending].into_iter().filter(|part| !part.is_empty()) {
            address.push_str(part);
            address.push(' ');
        }
    }
    address.pop();
    (!is_placeholder(&address)).then_some(address)
}

/// Returns the cleaned postcode that a free-text address contains, if it contains one.
pub(crate) fn postcode(raw: &str) -> Option<String> {
    // A quick test rules out most addresses: every postcode has a digit before a letter, or four
    // digits in a row.
    let mut digits = raw.as_bytes().split_inclusive(|byte| !byte.is_ascii_digit());
    if raw.is_ascii()
        && !digits.any(|run| {
            run.len() >= 4 && run[3].is_ascii_digit()
                || run.len() > 1 && run[run.len() - 1].is_ascii_alphabetic()
        })
    {
        return None;
    }
    let folded = fold(raw);
    let words: Parts = folded.split_ascii_whitespace().collect();
    postcode::clean(&words[find_postcode(raw, &words)?].concat())
}

/// Returns the positions of the words that make up an address's postcode.
///
/// UK and Canadian postcodes are known by their shape. A plain number counts as a postcode only
/// after a comma or a house number, and not where it numbers a box, a suite or a house.
fn find_postcode(raw: &str, words: &[&str]) -> Option<Range<usize>> {
    let has_digit = |word: &str| word.bytes().any(|byte| byte.is_ascii_digit());
    (0..words.len()).rev().filter(|&position| has_digit(words[position])).find_map(|position| {
        let word = words[position];
        if postcode::is_uk(word.as_bytes()) {
            return Some(position..position + 1);
        }
        let before = words[position.checked_sub(1)?];
        if word.len() == 3 && has_digit(before) {
            let code = [before, word].concat();
            return (postcode::is_uk(code.as_bytes()) || is_canadian(&code))
                .then(|| position - 1..position + 1);
        }
        let is_number = (4..=6).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_digit());
        let numbers_house =
            || words[position + 1..].iter().take(3).any(|word| is_street_word(word));
        let after_comma =
            || raw.split_once([',', '\n']).is_some_and(|(_, rest)| rest.contains(word));
        let after_house =
            || words[..position - 1].iter().any(|word| has_digit(word)) && words.len() > 4;
        let is_postcode =
            is_number && !LEXICON.addresses.before_numbers.contains(before) && !numbers_house();
        // The three letters of a Maltese postcode such as `SLM 1117` are part of the code. In other
        // countries such a word is a town with a short name, as in `Zug 6300`.
        let is_maltese = || {
            before.len() == 3
                && before.bytes().all(|byte| byte.is_ascii_alphabetic())
                && postcode::belong_to_code(before, word)
                && (!before.contains(['a', 'e', 'i', 'o', 'u', 'y']) && !is_street_word(before)
                    || words.contains(&"malta"))
        };
        (is_postcode && (after_comma() || after_house()))
            .then(|| position - usize::from(is_maltese())..position + 1)
    })
}

fn is_canadian(code: &str) -> bool {
    code.len() == 6
        && code.bytes().zip(0..).all(|(byte, at)| byte.is_ascii_digit() == (at % 2 == 1))
}

/// Returns whether a word such as "road" or "hofweg" names a kind of street. The word must have
/// been through [`fold`].
pub(crate) fn is_street_word(word: &str) -> bool {
    let addresses = &LEXICON.addresses;
    addresses.street_endings.iter().any(|ending| word.ends_with(ending))
        || addresses.street_words.contains(shortened(word))
}

/// Returns a word's short form, such as "rd" for "road", or the word itself if it has none.
pub(crate) fn shortened(word: &str) -> &str {
    LEXICON.addresses.abbreviations.get(word).map_or(word, String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_street_agree() {
        assert_eq!(clean("12 Foundry Road"), clean("12, FOUNDRY RD."));
        assert_eq!(clean("Invalidenstraße 17"), clean("Invaliden-Str. Nr. 17"));
    }

    #[test]
    fn a_postcode_is_lifted_out_of_free_text() {
        for (raw, street, code) in [
            ("4 Castle Wynd, Stirling, FK8 1EG", "4 castle wynd stirling", Some("fk8 1eg")),
            ("Hofweg 17, 10115 Berlin", "hofweg 17 berlin", Some("10115")),
            ("9 Elm St Springfield IL 62704", "9 elm st springfield il", Some("62704")),
            ("4 Triq il-Forn, Sliema SLM 1117", "4 triq il forn sliema", Some("slm1117")),
            ("Seeweg 4, Zug 6300", "seeweg 4 zug", Some("6300")),
            ("Acme House, PO Box 4021", "acme house po box 4021", None),
            ("Acme House, 1200 Elm Street", "acme house 1200 elm st", None),
        ] {
            assert_eq!(clean(raw).unwrap(), street);
            assert_eq!(postcode(raw).as_deref(), code, "{raw}");
        }
    }
}
