//! Counts how many organisations' names begin with the same words. Many names that begin with
//! "Kestrel Valves" suggest a family of companies, or a common phrase.
//!
//! Only a name's **core** is counted. That is the name without any final numbers, directions or
//! words such as "holdings", so the core of "Kestrel Holdings II" is "Kestrel".

use super::clean::sibling_mark::SiblingMark;
use super::words::split;
use super::{Counted, Field, Word};
use crate::base::ids::ValueId;
use crate::base::packed::Lists;
use crate::base::seeded::{hash_text, mix};
use crate::config::lexicon::LEXICON;

/// A sequence of words that some names begin with.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub hash: u64,
    /// How many names begin with these words.
    pub names: u32,
    /// How many names consist of just these words, apart from endings such as "holdings".
    pub whole_names: u32,
}

pub(crate) struct Starts {
    /// For each name, the positions in `starts` of its first word, its first two words, and so on
    /// up to its whole core.
    of_value: Lists<u32>,
    starts: Vec<Start>,
}

impl Starts {
    pub fn of(names: &Field) -> Self {
        let words = names.words();
        let word_hashes = Vec::from_iter((0..words.len() as u32).map(|word| words.hash(word)));
        let is_ending = Vec::from_iter(words.texts().map(is_parent_word));
        let is_ending = |word: &Word| {
            is_ending[word.number as usize] || is_sibling_mark(word.mark, word.first_byte)
        };
        let mut hashes = Vec::new();
        // Names are sorted, so names that begin alike are consecutive. `path` holds each word of
        // the previous name, with the position of the start that ends at that word.
        let mut path: Vec<(u32, u32)> = Vec::new();
        let mut of_value = Lists::default();
        for name in words.of_value.iter() {
            let shared = path
                .iter()
                .zip(name)
                .take_while(|((number, _), word)| *number == word.number)
                .count();
            path.truncate(shared);
            for word in &name[shared..] {
                let before = path.last().map_or(0, |&(_, start)| hashes[start as usize]);
                path.push((word.number, hashes.len() as u32));
                hashes.push(extended(before, word_hashes[word.number as usize]));
            }
            of_value.push(path[..core_length(name, is_ending)].iter().map(|&(_, start)| start));
        }

        let count = |counted, skipped: usize| {
            let tally = || {
                let mut counts = vec![0; hashes.len()];
                let counting = of_value
                    .iter()
                    .flat_map(|starts: &[u32]| &starts[..starts.len().saturating_sub(skipped)]);
                counting.for_each(|&start| counts[start as usize] += 1);
                // Saved frequencies give 1 for whatever they lack, so no count here is lower
                // either.
                (counts.into_iter().map(|count: u32| count.max(1)).collect(), 0)
            };
            names.counts(counted, hashes.len(), |start| hashes[start as usize], tally).0
        };
        let counts =
            count(Counted::ValuesPerStart, 0).into_iter().zip(count(Counted::ValuesPastStart, 1));
        let start = |((names, longer), &hash): ((u32, u32), _)| Start {
            hash,
            names,
            whole_names: names.saturating_sub(longer),
        };
        Self { starts: counts.zip(&hashes).map(start).collect(), of_value }
    }

    /// Returns a name's starts, from its first word to its whole core. In the last of them,
    /// `whole_names` is not reliable.
    pub fn of_name(&self, name: ValueId) -> impl DoubleEndedIterator<Item = Start> {
        self.of_value[name].iter().map(|&start| self.starts[start as usize])
    }

    /// Computes the hashes of a name's starts from its text alone. They equal the hashes that
    /// [`Self::of_name`] gives.
    pub(super) fn hashes(value: &str) -> Vec<u64> {
        let mut words = Vec::new();
        split(value, |word| words.push(word));
        words.truncate(super::Words::MOST_PER_VALUE);
        let is_ending = |word: &&str| {
            is_parent_word(word) || is_sibling_mark(SiblingMark::of(word), word.as_bytes()[0])
        };
        let hash = |before: &mut u64, word: &&str| {
            *before = extended(*before, hash_text(word));
            Some(*before)
        };
        words[..core_length(&words, is_ending)].iter().scan(0, hash).collect()
    }
}

fn extended(start: u64, word: u64) -> u64 {
    mix(mix(start) ^ word)
}

/// Returns how many words are left once the endings are dropped. A name of nothing but endings
/// keeps them all.
fn core_length<W>(words: &[W], is_ending: impl Fn(&W) -> bool) -> usize {
    words.iter().rposition(|word| !is_ending(word)).map_or(words.len(), |last| last + 1)
}

fn is_parent_word(word: &str) -> bool {
    LEXICON.organisations.parent_words.contains(word)
}

/// Returns whether a word is a number or a direction. Words in scripts without spaces never count,
/// because there the mark is only one character of a pair.
fn is_sibling_mark(mark: SiblingMark, first_byte: u8) -> bool {
    mark != SiblingMark::NONE && first_byte.is_ascii()
}
