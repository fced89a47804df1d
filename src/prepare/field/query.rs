//! Prepares a query for lookup in a register. A query is a text that may hold an organisation's
//! name among other things, such as "School of Art, Tarn College; Leeds".
//!
//! The query is cleaned as a name is, and its words get the numbers that they have in the register.
//! It also keeps what cleaning loses: the **breaks**, where punctuation or a legal form interrupts
//! the text. A name is likely to end at a break.

use std::ops::Range;

use foldhash::HashMap;

use super::clean::fold::{fold, is_unspaced};
use super::clean::organisation;
use super::clean::vocabulary::Vocabulary;
use super::words::split;
use super::{Word, WordTexts, Words};
use crate::base::seeded::hash_text;

/// A marker that stands for punctuation in a folded text.
const BREAK: &str = "|";

/// The number of each word in a register's names, keyed by the word's hash.
pub(crate) struct WordNumbers(HashMap<u64, u32>);

impl WordNumbers {
    pub fn of(words: &Words) -> Self {
        Self(words.texts().map(hash_text).zip(0..).collect())
    }

    fn get(&self, word: &str) -> Option<u32> {
        self.0.get(&hash_text(word)).copied()
    }

    /// Repairs a word that the register lacks, by trimming digits from it ("valves77") or by
    /// splitting it into two known words ("kestrelvalves"). Any other word is returned unchanged.
    fn known_parts<'w>(&self, word: &'w str) -> (&'w str, Option<&'w str>) {
        const SHORTEST: usize = 4;
        let is_known = |part: &str| part.len() >= SHORTEST && self.get(part).is_some();
        if word.len() <= SHORTEST || is_known(word) {
            return (word, None);
        }
        let bare = word.trim_matches(|c: char| c.is_ascii_digit());
        let halves = || {
            let mut splits =
                (SHORTEST..bare.len().min(64)).rev().filter_map(|at| bare.split_at_checked(at));
            splits.find(|(first, second)| is_known(second) && is_known(first))
        };
        match is_known(bare) {
            true => (bare, None),
            false => halves().map_or((word, None), |(first, second)| (first, Some(second))),
        }
    }
}

/// A cleaned query. In its bit masks, bit `n` stands for the word at position `n`.
pub(crate) struct Query<'a> {
    register: &'a Words,
    /// The query's text, cleaned as an organisation's name is.
    pub text: String,
    /// The query's words. A word that the register lacks is numbered by its position in the query
    /// plus the register's count of words.
    pub words: Vec<Word>,
    /// The byte range of each word in `text`.
    ranges: Vec<Range<usize>>,
    /// A bit for each word that follows punctuation or a legal form.
    pub after_break: u64,
    /// A bit for each word that was written in capitals, in a query that also has lower case.
    pub in_capitals: u64,
    /// The families of the legal forms in the query, such as `ltd`.
    pub forms: Vec<&'a str>,
    /// How many characters the query had before cleaning.
    pub length: usize,
    /// Whether the query has more than [`Self::MOST_WORDS`] words, so that its end was dropped.
    pub is_too_long: bool,
}

impl<'a> Query<'a> {
    pub const MOST_WORDS: usize = u64::BITS as usize;

    /// Cleans and splits a query, or returns `None` if it is blank or a placeholder.
    pub fn of(
        raw: &str,
        vocabulary: &'a Vocabulary,
        register: &'a Words,
        numbers: &WordNumbers,
    ) -> Option<Self> {
        let parsed = organisation::parse_with_address(raw, vocabulary);
        let text = parsed.names.into_iter().next()?;
        let range_of = |word: &str| {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            start..start + word.len()
        };
        let mut ranges = Vec::new();
        split(&text, |word| ranges.push(range_of(word)));
        let texts = || ranges.iter().take(Self::MOST_WORDS).map(|range| &text[range.clone()]);
        let written = [breaks(raw, texts(), vocabulary), capitals(raw, texts())];

        let mut parts = Vec::with_capacity(ranges.len());
        for (whole, position) in texts().zip(0..) {
            let [is_broken, is_capital] = written.map(|mask| mask >> position & 1);
            let (first, second) = numbers.known_parts(whole);
            parts.push((first, is_broken, is_capital));
            parts.extend(second.map(|second| (second, 0, is_capital)));
        }
        let is_too_long = parts.len().max(ranges.len()) > Self::MOST_WORDS;
        parts.truncate(Self::MOST_WORDS);
        let positions = || parts.iter().zip(0_u32..);
        let words = positions().map(|(&(word, ..), position)| {
            register.describe(word, numbers.get(word).unwrap_or(register.len() as u32 + position))
        });
        Some(Self {
            register,
            words: words.collect(),
            ranges: parts.iter().map(|&(word, ..)| range_of(word)).collect(),
            after_break: positions().map(|(part, position)| part.1 << position).sum(),
            in_capitals: positions().map(|(part, position)| part.2 << position).sum(),
            text,
            forms: parsed.forms.into_vec(),
            length: raw.trim().chars().count(),
            is_too_long,
        })
    }

    pub fn is_known(&self, word: &Word) -> bool {
        (word.number as usize) < self.register.len()
    }

    /// Returns the cleaned text of the words at some consecutive positions.
    pub fn phrase(&self, positions: Range<usize>) -> &str {
        match &self.ranges[positions] {
            [] => "",
            [only] => &self.text[only.clone()],
            [first, .., last] => &self.text[first.start..last.end],
        }
    }

    /// Returns each run of up to `most` consecutive words, with the [`phrase_hash`] of its text.
    pub fn phrases(&self, most: usize) -> impl Iterator<Item = (Range<usize>, u64)> {
        (0..self.words.len()).flat_map(move |start| {
            let ends = start + 1..=self.words.len().min(start + most);
            let hashed = ends.scan((0, self.ranges[start].start), |(hash, read), end| {
                let upto = self.ranges[end - 1].end;
                *hash = extend_phrase(*hash, &self.text[std::mem::replace(read, upto)..upto]);
                Some((end, *hash))
            });
            hashed.map(move |(end, hash)| (start..end, hash))
        })
    }

    /// Widens a range of word positions to the nearest punctuation or legal form on either side.
    pub fn clause_around(&self, positions: Range<usize>) -> Range<usize> {
        let starts_clause = |&at: &usize| self.after_break >> at & 1 == 1;
        let start = (0..=positions.start).rev().find(starts_clause).unwrap_or(0);
        let end = (positions.end..self.words.len()).find(starts_clause);
        start..end.unwrap_or(self.words.len())
    }
}

impl WordTexts for Query<'_> {
    fn text(&self, word: &Word) -> &str {
        match (word.number as usize).checked_sub(self.register.len()) {
            Some(position) => self.phrase(position..position + 1),
            None => self.register.text(word),
        }
    }

    fn holders(&self, word: &Word) -> u32 {
        if self.is_known(word) { self.register.holders(word) } else { 1 }
    }
}

/// Hashes a cleaned text without its spaces, so that "ab foods" and "abfoods" hash alike.
pub(crate) fn phrase_hash(text: &str) -> u64 {
    extend_phrase(0, text)
}

/// Returns the [`phrase_hash`] of a phrase that has `hash`, followed by more `text`.
pub(crate) fn extend_phrase(hash: u64, text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    text.bytes()
        .filter(|&byte| byte != b' ')
        .fold(hash, |hash, byte| step(hash, byte).rotate_left(29))
}

/// Returns a bit for each cleaned word that follows punctuation or a legal form. It finds each word
/// again in the `raw` text, and looks at what cleaning dropped before it.
fn breaks<'w>(raw: &str, words: impl Iterator<Item = &'w str>, vocabulary: &Vocabulary) -> u64 {
    let decoded = html_escape::decode_html_entities(raw).replace(" - ", ",");
    let clauses = decoded.split(|c| ",;:()[]/|*#\n–—、，；（）".contains(c)).map(fold);
    let clauses = Vec::from_iter(clauses.filter(|clause| !clause.is_empty()));
    let written = format!(" {} ", clauses.join(&format!(" {BREAK} ")));

    let mut breaks = 0;
    let mut rest = &written[..];
    let mut follows_on = false;
    for (word, position) in words.zip(0..) {
        let is_pair = word.starts_with(is_unspaced);
        let find = |spelt: &str| {
            let is_whole = |&(at, _): &(usize, &str)| {
                is_pair || rest[..at].ends_with(' ') && rest[at + spelt.len()..].starts_with(' ')
            };
            rest.match_indices(spelt).find(is_whole).map(|(at, _)| (at, spelt.len()))
        };
        let as_initials = || find(&Vec::from_iter(word.chars().map(String::from)).join(" "));
        let Some((at, length)) = find(word).or_else(as_initials) else {
            follows_on = false;
            continue;
        };
        let is_form = |dropped| follows_on && !is_pair && !vocabulary.stop_words.contains(dropped);
        let is_broken =
            rest[..at].split_ascii_whitespace().any(|dropped| dropped == BREAK || is_form(dropped));
        breaks |= u64::from(is_broken && position > 0) << position;
        // In a script without spaces, words are overlapping pairs of characters, so the search
        // moves on by one character.
        let step = word.chars().next().filter(|_| is_pair).map_or(length, char::len_utf8);
        rest = &rest[at + step..];
        follows_on = !is_pair;
    }
    breaks
}

/// Returns a bit for each word that has two or more capitals in `raw`, as an acronym does. A text
/// without any lower case shows nothing, and gives no bits.
fn capitals<'w>(raw: &str, words: impl Iterator<Item = &'w str>) -> u64 {
    if !raw.contains(char::is_lowercase) {
        return 0;
    }
    let is_acronym = |word: &&str| word.chars().filter(|c| c.is_uppercase()).nth(1).is_some();
    let acronyms = raw.split(|c: char| !c.is_alphanumeric()).filter(is_acronym).map(fold);
    let acronyms = Vec::from_iter(acronyms);
    words
        .zip(0..)
        .map(|(word, position)| {
            u64::from(acronyms.iter().any(|acronym| acronym == word)) << position
        })
        .sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::clean::vocabulary::GENERAL;
    use crate::prepare::field::{Cleaner, Field};

    fn clauses(raw: &str) -> Vec<String> {
        let names = Field::sample(Cleaner::Of(Kind::OrganisationName), &["Kestrel Valves"]);
        let numbers = WordNumbers::of(names.words());
        let Some(query) = Query::of(raw, &GENERAL, names.words(), &numbers) else {
            return Vec::new();
        };
        for (positions, hash) in query.phrases(3) {
            assert_eq!(hash, phrase_hash(query.phrase(positions)));
        }
        let mut clauses =
            Vec::from_iter((0..query.words.len()).map(|at| query.clause_around(at..at + 1)));
        clauses.dedup();
        clauses.into_iter().map(|clause| query.phrase(clause).into()).collect()
    }

    #[test]
    fn punctuation_and_legal_forms_part_clauses_but_stop_words_and_initials_do_not() {
        for (raw, expected) in [
            ("School of Art, Tarn College; Leeds", &["school art", "tarn college", "leeds"][..]),
            ("EFT - J. B. Orr &amp; Sons Ltd 4471", &["eft", "jb orr sons", "4471"]),
            ("2Kestrel Valves77", &["kestrel valves"]),
            ("Leeds, KestrelValves, Hull", &["leeds", "kestrelvalves", "hull"]),
            ("鶴汐大学、医学部", &["鶴汐大学医", "医学部"]),
            ("n/a", &[]),
        ] {
            assert_eq!(clauses(raw), expected, "{raw}");
        }
    }

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn any_text_gives_clauses_that_are_not_empty(raw in r"(\PC|[0-9]|[-/.,( &]|kestrel|ltd|t/a|大学|é){0,90}") {
            prop_assert!(clauses(&raw).iter().all(|clause| !clause.is_empty()));
        }
    }
}
