//! Splits a field's values into words, and works out once what comparing names word by word needs
//! to know of each: how rare it is, its letters, and whether it is a number or a direction.

use super::clean::fold::is_unspaced;
use super::clean::sibling_mark::SiblingMark;
use super::{Counted, Field};
use crate::base::ids::ValueId;
use crate::base::packed::{Interner, Lists, Strings};
use crate::base::seeded::hash_text;

pub(crate) struct Words {
    /// The words of each value, in order.
    pub of_value: Lists<Word>,
    vocabulary: Strings,
    /// For each word, how many distinct values hold it.
    holders: Vec<u32>,
    /// How many distinct values the words were counted in.
    pub total: u64,
}

/// A summary of one word. A copy is stored with each value that holds the word, so that most pairs
/// are judged without reading any text.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub number: u32,
    /// The word's inverse document frequency: near 1 if only one value holds the word, and near 0
    /// if all do.
    pub rarity: f32,
    /// A bit for each character in the word, by its code modulo 32.
    pub letters: u32,
    pub first_byte: u8,
    /// The word's length in characters, capped at 255.
    pub length: u8,
    pub has_digit: bool,
    pub mark: SiblingMark,
}

impl Word {
    /// Describes a word that occurs in `holders` values out of `total`.
    fn new(text: &str, number: u32, holders: u32, total: u64) -> Self {
        let among = total.max(Words::FEWEST_TO_COUNT) as f32 + 1.0;
        Self {
            number,
            rarity: (among / holders as f32).ln() / among.ln(),
            letters: text.chars().fold(0, |bits, c| bits | 1 << (c as u32 % 32)),
            first_byte: text.as_bytes()[0],
            length: text.chars().count().try_into().unwrap_or(u8::MAX),
            has_digit: text.bytes().any(|byte| byte.is_ascii_digit()),
            mark: SiblingMark::of(text),
        }
    }
}

/// Looks up the facts about a word that [`Word`] does not store.
pub(crate) trait WordTexts {
    fn text(&self, word: &Word) -> &str;

    /// Returns how many distinct values hold the word.
    fn holders(&self, word: &Word) -> u32;
}

impl WordTexts for Words {
    fn text(&self, word: &Word) -> &str {
        self.text(word)
    }

    fn holders(&self, word: &Word) -> u32 {
        self.holders(word)
    }
}

impl Words {
    /// A value's words past this many are ignored, because aligning two names keeps one bit for
    /// each word.
    pub const MOST_PER_VALUE: usize = 32;

    /// Rarity is computed as if there were at least this many values, because a handful of values
    /// cannot show that a word is common.
    pub const FEWEST_TO_COUNT: u64 = 300;

    /// Splits all of a field's values into words.
    ///
    /// This must stay on one thread. It runs inside a `OnceLock`, and a Rayon thread that waits for
    /// others may pick up a task that needs the same lock, which would deadlock.
    pub(super) fn of(field: &Field) -> Self {
        const WORDS_PER_BATCH: usize = 4096;
        let values = &field.values;
        let mut interner = Interner::default();
        let mut numbers = Vec::new();
        let mut starts = vec![0];
        let mut pending = Vec::new();
        for value in values.iter() {
            let before = pending.len();
            split(value, |word| pending.push(word));
            pending.truncate(before + Self::MOST_PER_VALUE);
            starts.push(numbers.len() + pending.len());
            if pending.len() >= WORDS_PER_BATCH {
                interner.intern(pending.drain(..), &mut numbers);
            }
        }
        interner.intern(pending, &mut numbers);
        let numbers = Lists::from_parts(starts, numbers);
        let vocabulary = interner.finish();

        let count = || {
            let mut holders = vec![0_u32; vocabulary.len()];
            for words in numbers.iter() {
                let distinct =
                    words.iter().enumerate().filter(|&(at, word)| !words[..at].contains(word));
                distinct.for_each(|(_, &word)| holders[word as usize] += 1);
            }
            (holders, values.len() as u64)
        };
        let hash = |word| hash_text(&vocabulary[word]);
        let (holders, total) = field.counts(Counted::ValuesPerWord, vocabulary.len(), hash, count);

        let describe = |((text, &holders), number)| Word::new(text, number, holders, total);
        let words: Vec<Word> = vocabulary.iter().zip(&holders).zip(0..).map(describe).collect();
        Self { of_value: numbers.map(|&number| words[number as usize]), vocabulary, holders, total }
    }

    /// Returns the hashes of a value's words, in order.
    pub(super) fn hashes(value: &str) -> Vec<u64> {
        let mut hashes = Vec::new();
        split(value, |word| hashes.push(hash_text(word)));
        hashes.truncate(Self::MOST_PER_VALUE);
        hashes
    }

    pub fn text(&self, word: &Word) -> &str {
        &self.vocabulary[word.number]
    }

    /// Describes a word from outside the field, such as a query's. If no value holds the word,
    /// `number` must be at least [`Self::len`].
    pub(super) fn describe(&self, text: &str, number: u32) -> Word {
        Word::new(
            text,
            number,
            self.holders.get(number as usize).map_or(1, |&holders| holders),
            self.total,
        )
    }

    /// Returns the text of every distinct word, in the order of the words' numbers.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.vocabulary.iter()
    }

    /// Returns the hash of the word with this number.
    pub fn hash(&self, number: u32) -> u64 {
        hash_text(&self.vocabulary[number])
    }

    /// Returns how many distinct values hold a word.
    pub fn holders(&self, word: &Word) -> u32 {
        self.holders[word.number as usize]
    }

    /// Returns a lower bound on how many different characters occur in only one of two values.
    pub fn letters_apart(&self, a: ValueId, b: ValueId) -> u32 {
        let letters =
            |value: ValueId| self.of_value[value].iter().fold(0, |bits, word| bits | word.letters);
        (letters(a) ^ letters(b)).count_ones()
    }

    pub fn len(&self) -> usize {
        self.holders.len()
    }
}

/// Calls `found` with each word of a value. In a script without spaces, every two neighbouring
/// characters count as a word.
pub(crate) fn split<'a>(value: &'a str, mut found: impl FnMut(&'a str)) {
    for word in value.split_ascii_whitespace() {
        if word.starts_with(is_unspaced) && word.chars().nth(2).is_some() {
            let starts = word.char_indices().map(|(start, _)| start);
            let ends = starts.clone().chain([word.len()]).skip(2);
            starts.zip(ends).for_each(|(start, end)| found(&word[start..end]));
        } else {
            found(word);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unspaced_scripts_split_into_pairs() {
        let mut words = Vec::new();
        split("abc 山田製作 東京", |word| words.push(word));
        assert_eq!(words, ["abc", "山田", "田製", "製作", "東京"]);
    }
}
