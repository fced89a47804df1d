//! A field's values as words, each with what aligning them needs to know.

use super::fold::is_unspaced;
use crate::packed::{Interner, Lists, Strings};

pub(crate) struct Words {
    /// Each value's words, in order.
    pub of_value: Lists<u32>,
    vocabulary: Strings,
    facts: Vec<Word>,
}

#[derive(Clone, Copy)]
pub(crate) struct Word {
    /// How many distinct values hold the word.
    pub values: u32,
    /// Its inverse document frequency, from 1 for a word of one value down towards 0.
    pub rarity: f32,
    /// A bit for each character that it holds, to rule out most pairs of words at once.
    pub letters: u32,
    pub has_digit: bool,
}

impl Words {
    /// Alignments keep a bit per word, so they read no more.
    pub const MOST_PER_VALUE: usize = 32;

    pub(super) fn of(values: &Strings) -> Self {
        let mut interner = Interner::default();
        let mut of_value = Lists::default();
        for value in values.iter() {
            of_value.push(split(value).take(Self::MOST_PER_VALUE).map(|word| interner.intern(word)));
        }
        let vocabulary = interner.finish();

        let mut holders = vec![0_u32; vocabulary.len()];
        for words in of_value.iter() {
            let distinct = words.iter().enumerate().filter(|&(at, word)| !words[..at].contains(word));
            distinct.for_each(|(_, &word)| holders[word as usize] += 1);
        }
        // A handful of values cannot show that a word is common, so they count as a few hundred.
        let total = values.len().max(300) as f32 + 1.0;
        let describe = |(text, &values): (&str, &u32)| Word {
            values,
            rarity: (total / values as f32).ln() / total.ln(),
            letters: text.chars().fold(0, |bits, c| bits | 1 << (c as u32 % 32)),
            has_digit: text.bytes().any(|byte| byte.is_ascii_digit()),
        };
        let facts = vocabulary.iter().zip(&holders).map(describe).collect();
        Self { of_value, vocabulary, facts }
    }

    pub fn text(&self, word: u32) -> &str {
        &self.vocabulary[word]
    }

    pub fn facts(&self, word: u32) -> &Word {
        &self.facts[word as usize]
    }

    pub fn len(&self) -> usize {
        self.facts.len()
    }
}

/// A value's words. A script without spaces gives each two neighbouring characters as a word.
fn split(value: &str) -> impl Iterator<Item = &str> {
    value.split_ascii_whitespace().flat_map(|word| {
        let paired = word.starts_with(is_unspaced) && word.chars().nth(2).is_some();
        let starts = word.char_indices().map(|(start, _)| start);
        let ends = starts.clone().chain([word.len()]).skip(2);
        let pairs = paired.then(|| starts.zip(ends).map(|(start, end)| &word[start..end]));
        pairs.into_iter().flatten().chain((!paired).then_some(word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unspaced_scripts_split_into_pairs() {
        assert_eq!(split("abc 山田製作 東京").collect::<Vec<_>>(), ["abc", "山田", "田製", "製作", "東京"]);
    }
}
