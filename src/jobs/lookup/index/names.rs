//! Takes a query, and gives the register's names that it may mention.
//!
//! Three searches find them: for runs of its words that are a name, for names that share its rare
//! words, and for names that are spelt like it.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::ids::{EntityId, ProfileId, ValueId};
use crate::base::packed::Lists;
use crate::prepare::field::{
    Field, GramNumbers, Query, Vectors, Word, WordNumbers, WordTexts, phrase_hash,
};
use crate::score::block::search::gram_length;
use crate::score::block::search::resident::{Resident, Scratch};

/// A longer name is still found by its words.
const LONGEST_PHRASE: usize = 12;

pub(in crate::jobs::lookup) struct Names {
    pub word_numbers: WordNumbers,
    /// By name, the profiles that have it, and of how many entries those are.
    pub holders: Lists<ProfileId>,
    pub namesakes: Vec<u32>,
    /// By word, the share of its names that, without it at one end, are another entry's.
    pub telling: Vec<f32>,
    /// By their hashes. The other searches find one that differs from another only by spaces.
    phrases: HashMap<u64, ValueId>,
    by_words: Resident,
    by_grams: Resident,
    gram_numbers: GramNumbers,
}

impl Names {
    pub fn new(field: &Field, entry_of: &[EntityId]) -> Self {
        let by_grams = || {
            let (vectors, numbers) =
                Vectors::of_grams_for_queries(field, gram_length(field.values.len()));
            (Resident::new(vectors, 4), numbers)
        };
        let by_words = || Resident::new(Vectors::of_words_for_queries(field.words()), 7);
        let ((by_grams, gram_numbers), by_words) = rayon::join(by_grams, by_words);
        let holders = field.profiles_by_value();
        let mut entries = Vec::new();
        let namesakes = holders.iter().map(|profiles| {
            entries.clear();
            entries.extend(profiles.iter().map(|&profile| entry_of[profile]));
            entries.sort_unstable();
            entries.chunk_by(|a, b| a == b).count() as u32
        });
        let phrases =
            ValueId::each(field.values.iter()).map(|(name, text)| (phrase_hash(text), name));
        let phrases = phrases.collect();
        Self {
            word_numbers: WordNumbers::of(field.words()),
            namesakes: namesakes.collect(),
            telling: telling_words(field, &phrases, |name| {
                holders[name].first().map(|&profile| entry_of[profile])
            }),
            holders,
            phrases,
            by_words,
            by_grams,
            gram_numbers,
        }
    }

    /// The names that a query has letter for letter, with where.
    pub fn within(&self, query: &Query) -> impl Iterator<Item = (Range<usize>, ValueId)> {
        let phrases = query.phrases(LONGEST_PHRASE);
        phrases.filter_map(|(positions, hash)| Some((positions, *self.phrases.get(&hash)?)))
    }

    /// Each once, in order.
    pub fn search(&self, query: &Query, field: &Field, scratch: &mut Scratch) -> Vec<ValueId> {
        let mut found = Vec::from_iter(self.within(query).map(|(_, name)| name));
        let position = field.values.position_of(&query.text);
        let words =
            query.words.iter().filter_map(|word| self.by_words.weighing().feature(word.number));
        self.by_words.search(words.collect(), position, scratch, &mut found);

        // Letters find nothing that words do not, unless a word is misspelt, cut or run together.
        let is_strange = |word: &Word| {
            !query.is_known(word)
                && query.text(word).chars().filter(|c| c.is_alphabetic()).count() >= 4
        };
        let is_short = query.words.len() <= 2;
        if is_short || query.words.iter().any(is_strange) {
            let grams = self.gram_numbers.of(&query.text);
            let grams = grams.filter_map(|gram| self.by_grams.weighing().feature(gram));
            self.by_grams.search(grams.collect(), position, scratch, &mut found);
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn telling_words(
    field: &Field,
    phrases: &HashMap<u64, ValueId>,
    entry_of: impl Fn(ValueId) -> Option<EntityId> + Sync,
) -> Vec<f32> {
    /// As if each word were in so many more names, so that one pair of them says little.
    const ASSUMED_NAMES: f32 = 10.0;
    let words = field.words();
    let telling_ends = |name: ValueId| {
        let text = &field.values[name];
        let without_first =
            text.split_once(' ').map(|(_, rest)| rest).zip(words.of_value[name].first());
        let without_last =
            text.rsplit_once(' ').map(|(rest, _)| rest).zip(words.of_value[name].last());
        let is_anothers = |rest| {
            phrases.get(&phrase_hash(rest)).is_some_and(|&other| entry_of(other) != entry_of(name))
        };
        [without_first, without_last]
            .map(|end| end.filter(|(rest, _)| is_anothers(rest)).map(|(_, word)| word))
    };
    let found: Vec<&Word> =
        ValueId::par_all(field.values.len()).flat_map_iter(telling_ends).flatten_iter().collect();
    let mut shares = vec![0.0; words.len()];
    found.into_iter().for_each(|word| {
        shares[word.number as usize] += 1.0 / (words.holders(word) as f32 + ASSUMED_NAMES)
    });
    shares
}
