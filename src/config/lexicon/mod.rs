//! Takes the files in `languages`, and gives the words that cleaning and inference look up.
//!
//! Registries mix languages, so most lookups see all the files at once. Their order changes
//! nothing: lists are united, and two files that give one word different meanings fail this
//! module's tests. Nothing here knows of pairs or weights.
//!
//! To add a language, add a file with any of the [`sections`]. A store notices that the
//! files have changed, by their [`digest`], and makes its index again.

mod sections;

use std::sync::LazyLock;

use toml::{Table, Value};

pub(crate) use sections::{Lexicon, WordSet};

use crate::base::seeded::{hash_text, mix};

/// Each file's name and text, as `build.rs` lists them.
const LANGUAGES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

pub(crate) static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| unite(LANGUAGES).expect("the tests read the same files"));

/// Each language alone, in the order of their [`codes`].
pub(crate) static EACH_LANGUAGE: LazyLock<Vec<Lexicon>> = LazyLock::new(|| {
    LANGUAGES.iter().map(|&file| unite(&[file]).expect("the tests read the same files")).collect()
});

const _: () = assert!(LANGUAGES.len() <= u64::BITS as usize, "a set of languages is one number");

pub(crate) fn codes() -> impl Iterator<Item = &'static str> {
    LANGUAGES.iter().map(|(name, _)| name.trim_end_matches(".toml"))
}

/// Differs whenever any file does.
pub(crate) fn digest() -> u64 {
    // Line by line, since a checkout may end lines either way.
    let lines = LANGUAGES.iter().flat_map(|(_, text)| text.lines());
    lines.fold(0, |digest, line| mix(digest) ^ hash_text(line))
}

fn unite(files: &[(&str, &str)]) -> Result<Lexicon, String> {
    let mut all = Table::new();
    for (name, text) in files {
        let own = text.parse().map_err(|error| format!("{name}: {error}"))?;
        add(&mut all, own)
            .map_err(|key| format!("{name}: another language has another `{key}`"))?;
    }
    all.try_into().map_err(|error| error.to_string())
}

/// Fails with the key whose two values cannot both hold.
fn add(all: &mut Table, more: Table) -> Result<(), String> {
    for (key, value) in more {
        match (all.get_mut(&key), value) {
            (None, value) => drop(all.insert(key, value)),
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
