//! Searches the register for the names that a query may mention.
//!
//! Three searches are combined. The first finds runs of the query's words that spell a name
//! exactly. The second finds names that share the query's rare words. The third finds names that
//! are spelt like the query, by their character grams. A wide search also finds the names whose
//! initials the query is.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::base::ids::{EntityId, ProfileId, ValueId};
use crate::base::packed::Lists;
use crate::config::Scale;
use crate::prepare::field::{
    Field, GramNumbers, Query, Vectors, Word, WordNumbers, WordTexts, extend_phrase, phrase_hash,
};
use crate::score::block::search::gram_length;
use crate::score::block::search::resident::{Resident, Scratch};

/// The exact search tries runs of at most this many words. A longer name is still found by the
/// search for shared words.
const LONGEST_PHRASE: usize = 12;
/// The search for shared words keeps this many of the names that are most like the whole query. It
/// also keeps this many of the names whose words the query contains most fully.
const NEAREST_BY_WORDS: usize = 7;
/// The search by spelling keeps this many of the names that are most like the whole query. It also
/// keeps this many of the names whose n-grams the query contains most fully.
const NEAREST_BY_GRAMS: usize = 4;
/// If the register has the query's very name, the search for shared words keeps only names with at
/// least this cosine. It can then leave the postings of common words unread.
const LEAST_COSINE_BESIDE_EXACT: f32 = 0.5;
/// A word that the register lacks is taken for a possible misspelling if it has this many letters
/// or more.
const FEWEST_LETTERS: usize = 4;
/// A query with no more than this many words is searched by spelling, unless the register has that
/// very name.
const MOST_WORDS_IF_SHORT: usize = 2;
/// A query with no more than this many words may be one name as a whole. Unless the register has
/// that very name, a wide search looks for it by spelling.
const MOST_WORDS_OF_NAME: usize = 10;
/// Initials are looked up only if there are at least this many.
const FEWEST_INITIALS: usize = 3;
/// Initials that more than this many names have say too little to find candidates by.
const MOST_SHARING_INITIALS: usize = 6;

pub(in crate::jobs::lookup) struct Names {
    pub word_numbers: WordNumbers,
    /// For each name, the profiles that have it.
    pub holders: Lists<ProfileId>,
    /// For each name, how many different entries have it.
    pub namesakes: Vec<u32>,
    /// For each word, how often it is all that tells two entries apart. This is the share of the
    /// names with the word which become another entry's name when the word is dropped from their
    /// start or end, as "Acme Holdings" becomes "Acme".
    pub telling: Vec<f32>,
    /// Each name, by a hash that ignores spaces. Of two names that differ only in spaces, one is
    /// kept here, and the other searches find the second.
    phrases: HashMap<u64, ValueId>,
    /// The hash of each long name's initials, with the name, in sorted order.
    initials: Vec<(u64, ValueId)>,
    by_words: Resident,
    by_grams: Resident,
    gram_numbers: GramNumbers,
}

impl Names {
    pub fn new(field: &Field, entry_of: &[EntityId], scale: Scale) -> Self {
        let by_grams = || {
            let (vectors, numbers) =
                Vectors::of_grams_for_queries(field, gram_length(field.values.len(), scale));
            (Resident::new(vectors, NEAREST_BY_GRAMS, scale), numbers)
        };
        let by_words =
            || Resident::new(Vectors::of_words_for_queries(field.words()), NEAREST_BY_WORDS, scale);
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
            initials: by_initials(field),
            by_words,
            by_grams,
            gram_numbers,
        }
    }

    /// Returns the names that a query contains letter for letter, each with the positions of the
    /// query's words that spell it.
    pub fn within(&self, query: &Query) -> impl Iterator<Item = (Range<usize>, ValueId)> {
        let phrases = query.phrases(LONGEST_PHRASE);
        phrases.filter_map(|(positions, hash)| Some((positions, self.spelt(hash)?)))
    }

    /// Returns the name that has a [`phrase_hash`].
    pub fn spelt(&self, hash: u64) -> Option<ValueId> {
        self.phrases.get(&hash).copied()
    }

    /// Returns the names that any of the searches finds, sorted and without repeats.
    pub fn search(
        &self,
        query: &Query,
        field: &Field,
        is_wide: bool,
        scratch: &mut Scratch,
    ) -> Vec<ValueId> {
        let mut found = Vec::new();
        let mut is_listed = false;
        for (positions, name) in self.within(query) {
            is_listed |= positions.len() == query.words.len();
            found.push(name);
        }
        let position = field.values.position_of(&query.text);
        let words =
            query.words.iter().filter_map(|word| self.by_words.weighing().feature(word.number));
        let least = if is_listed { LEAST_COSINE_BESIDE_EXACT } else { 0.0 };
        self.by_words.search(words.collect(), position, least, scratch, &mut found);

        // The search by spelling finds nothing new unless a word is misspelt, cut short or run
        // together with another. So most queries skip it.
        let is_strange = |word: &Word| {
            !query.is_known(word)
                && query.text(word).chars().filter(|c| c.is_alphabetic()).count() >= FEWEST_LETTERS
        };
        let is_short = query.words.len() <= MOST_WORDS_IF_SHORT;
        let may_be_other_name = is_wide && !is_listed && query.words.len() <= MOST_WORDS_OF_NAME;
        if is_short && !is_listed || may_be_other_name || query.words.iter().any(is_strange) {
            let grams = self.grams(query).flatten().collect();
            self.by_grams.search(grams, position, 0.0, scratch, &mut found);
        }
        if is_short && may_be_other_name {
            found.extend(query.words.iter().flat_map(|word| self.with_initials(query.text(word))));
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Returns, for each name, the share of its n-grams that the query has, and then the share of
    /// the query's that it has.
    pub fn gram_shares(
        &self,
        query: &Query,
        names: impl Iterator<Item = ValueId>,
        scratch: &mut Scratch,
    ) -> Vec<[f32; 2]> {
        let mut unknown = 0;
        let grams = self.grams(query).inspect(|gram| unknown += usize::from(gram.is_none()));
        let known = grams.flatten().collect();
        self.by_grams.overlaps(known, unknown, names, scratch)
    }

    /// Lists the features of a query's n-grams, with `None` for an n-gram that no name has.
    fn grams(&self, query: &Query) -> impl Iterator<Item = Option<u32>> {
        self.gram_numbers.of(&query.text).map(|gram| self.by_grams.weighing().feature(gram?))
    }

    fn with_initials(&self, word: &str) -> impl Iterator<Item = ValueId> {
        let hash = phrase_hash(word);
        let rest = &self.initials[self.initials.partition_point(|&(listed, _)| listed < hash)..];
        let count = rest.partition_point(|&(listed, _)| listed == hash);
        rest[..if count <= MOST_SHARING_INITIALS { count } else { 0 }].iter().map(|&(_, name)| name)
    }
}

/// Computes [`Names::initials`].
fn by_initials(field: &Field) -> Vec<(u64, ValueId)> {
    let of_name = |name: ValueId| {
        let initials =
            field.values[name].split(' ').map(|word| &word[..word.ceil_char_boundary(1)]);
        let (count, hash) = initials
            .fold((0, 0), |(count, hash), initial| (count + 1, extend_phrase(hash, initial)));
        (count >= FEWEST_INITIALS).then_some((hash, name))
    };
    let mut initials: Vec<_> = ValueId::par_all(field.values.len()).filter_map(of_name).collect();
    initials.par_sort_unstable();
    initials
}

/// Computes [`Names::telling`]: for each word, how often it alone tells two entries' names apart.
fn telling_words(
    field: &Field,
    phrases: &HashMap<u64, ValueId>,
    entry_of: impl Fn(ValueId) -> Option<EntityId> + Sync,
) -> Vec<f32> {
    /// This is added to the number of names that have a word, so that a single pair of names cannot
    /// give a rare word a high share.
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
