//! The words that cleaning and inference look up: legal forms, stop words, abbreviations, header
//! words and more. They are data, with one TOML file for each language in `languages`.
//!
//! Registries mix languages, so most lookups see all the files at once. The order of the files
//! changes nothing: lists are united, and if two files give one word different meanings, this
//! module's tests fail. Nothing here knows of pairs or weights.
//!
//! To add a language, add a file with any of the [`sections`]. A store notices that the
//! files have changed, by their [`digest`], and makes its index again.

#[cfg(test)]
mod gaps;
mod sections;

use std::sync::LazyLock;

use toml::{Table, Value};

pub(crate) use sections::{Lexicon, WordSet};

use crate::base::seeded::{hash_text, mix};

/// Each file's name and text, as `build.rs` lists them.
const LANGUAGES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

/// The words of all languages together.
pub(crate) static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| unite(LANGUAGES).expect("the tests read the same files"));

/// A separate lexicon for each language, in the order of [`codes`].
pub(crate) static EACH_LANGUAGE: LazyLock<Vec<Lexicon>> = LazyLock::new(|| {
    LANGUAGES.iter().map(|&file| unite(&[file]).expect("the tests read the same files")).collect()
});

const _: () = assert!(LANGUAGES.len() <= u64::BITS as usize, "a set of languages is one number");

/// Returns the code of each language, such as `en`, which is the name of its file.
pub(crate) fn codes() -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().map(|(name, _)| name.trim_end_matches(".toml"))
}

/// Returns a hash of all the language files, which changes whenever any file does.
pub(crate) fn digest() -> u64 {
    // The text is hashed line by line, because a checkout may end lines with LF or with CRLF.
    let lines = LANGUAGES.iter().flat_map(|(_, text)| text.lines());
    lines.fold(0, |digest, line| mix(digest) ^ hash_text(line))
}

/// Parses language files, given as names and texts, and merges them into one lexicon.
fn unite(files: &[(&str, &str)]) -> Result<Lexicon, String> {
    let mut united = Table::new();
    for (name, text) in files {
        let language = text.parse().map_err(|error| format!("{name}: {error}"))?;
        add(&mut united, language)
            .map_err(|key| format!("{name}: another language has another `{key}`"))?;
    }
    united.try_into().map_err(|error| error.to_string())
}

/// Merges the TOML table `more` into `united`, joining lists of words. If the two tables give one
/// key different values that cannot be joined, the error is that key.
fn add(united: &mut Table, more: Table) -> Result<(), String> {
    for (key, value) in more {
        match (united.get_mut(&key), value) {
            (None, value) => drop(united.insert(key, value)),
            (Some(known), value) if *known == value => {}
            (Some(Value::Table(known)), Value::Table(more)) => add(known, more)?,
            (Some(Value::Array(known)), Value::Array(more)) if more.iter().all(Value::is_str) => {
                known.extend(more)
            }
            _ => return Err(key),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_is_sound_alone_and_with_the_others() {
        for file in LANGUAGES {
            assert_eq!(unite(&[*file]).err(), None, "{}", file.0);
        }
        let stop_words = unite(LANGUAGES).unwrap().organisations.stop_words;
        assert!(["and", "und", "et"].iter().all(|&word| stop_words.contains(word)));
    }

    #[test]
    fn a_misspelt_section_and_a_word_with_two_meanings_are_named() {
        let error = |files| unite(files).err().unwrap();
        assert!(error(&[("a", "people.title = []")]).contains("unknown field `title`"));
        let months = [("a", "values.months.lis = 10"), ("b", "values.months.lis = 11")];
        assert_eq!(error(&months), "b: another language has another `lis`");
    }
}
