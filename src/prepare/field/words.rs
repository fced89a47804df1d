//! Takes a field, and gives its values as words, each with what aligning them needs to know.

use super::clean::fold::is_unspaced;
use super::clean::sibling_mark::SiblingMark;
use super::{Counted, Field};
use crate::base::ids::ValueId;
use crate::base::packed::{Interner, Lists, Strings};
use crate::base::seeded::hash_text;

pub(crate) struct Words {
    /// Each value's words, in order.
    pub of_value: Lists<Word>,
    vocabulary: Strings,
    holders: Vec<u32>,
    /// How many values the holders are among.
    pub total: u64,
}

/// Stored with each value that holds it, so that most pairs are judged without reading any text.
#[derive(Clone, Copy)]
pub(crate) struct Word {
    pub number: u32,
    /// Its inverse document frequency, from 1 for a word of one value down towards 0.
    pub rarity: f32,
    /// A bit for each character that it holds.
    pub letters: u32,
    pub first_byte: u8,
    /// In characters, up to 255.
    pub length: u8,
    pub has_digit: bool,
    pub mark: SiblingMark,
}

impl Word {
    /// `holders` are among a `total` of values.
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

/// What aligning must look up of a word.
pub(crate) trait WordTexts {
    fn text(&self, word: &Word) -> &str;

    /// How many distinct values hold it.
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
    /// Alignments keep a bit per word, so they read no more.
    pub const MOST_PER_VALUE: usize = 32;

    /// A handful of values cannot show that a word is common, so they count as this many.
    pub const FEWEST_TO_COUNT: u64 = 300;

    /// On one thread: while it waited for others, it could take up work that waits for these words.
    pub(super) fn of(field: &Field) -> Self {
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
            if pending.len() >= 4096 {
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

    /// Those of a value's words, in order.
    pub(super) fn hashes(value: &str) -> Vec<u64> {
        let mut hashes = Vec::new();
        split(value, |word| hashes.push(hash_text(word)));
        hashes.truncate(Self::MOST_PER_VALUE);
        hashes
    }

    pub fn text(&self, word: &Word) -> &str {
        &self.vocabulary[word.number]
    }

    /// A word of some other text. If no value has it, its number must be past theirs.
    pub(super) fn describe(&self, text: &str, number: u32) -> Word {
        Word::new(text, number, self.holders.get(number as usize).map_or(1, |&own| own), self.total)
    }

    /// By their numbers.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.vocabulary.iter()
    }

    /// A word's hash, by its number.
    pub fn hash(&self, number: u32) -> u64 {
        hash_text(&self.vocabulary[number])
    }

    /// How many distinct values hold a word.
    pub fn holders(&self, word: &Word) -> u32 {
        self.holders[word.number as usize]
    }

    /// How many characters one value has and the other lacks, at the least.
    pub fn letters_apart(&self, a: ValueId, b: ValueId) -> u32 {
        let letters =
            |value: ValueId| self.of_value[value].iter().fold(0, |bits, word| bits | word.letters);
        (letters(a) ^ letters(b)).count_ones()
    }

    pub fn len(&self) -> usize {
        self.holders.len()
    }
}

/// A value's words. A script without spaces gives each two neighbouring characters as a word.
pub(super) fn split<'a>(value: &'a str, mut found: impl FnMut(&'a str)) {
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
