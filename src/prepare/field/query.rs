//! Takes a text that may hold an organisation's name among other things, and gives its words as a
//! register knows them.
//!
//! It is cleaned as a name is. It also keeps what cleaning loses: where the text is broken by
//! punctuation or by a legal form, which is where a name is likely to end.

use std::ops::Range;

use foldhash::HashMap;

use super::clean::fold::{fold, is_unspaced};
use super::clean::organisation;
use super::clean::vocabulary::Vocabulary;
use super::words::split;
use super::{Word, WordTexts, Words};
use crate::base::seeded::hash_text;

/// Stands for punctuation in a folded text.
const BREAK: &str = "|";

/// The numbers of a register's words, by their hashes.
pub(crate) struct WordNumbers(HashMap<u64, u32>);

impl WordNumbers {
    pub fn of(words: &Words) -> Self {
        Self(words.texts().map(hash_text).zip(0..).collect())
    }

    fn get(&self, word: &str) -> Option<u32> {
        self.0.get(&hash_text(word)).copied()
    }

    /// A word as it is, unless it is unknown and has a number, or a second word, run into it.
    fn known_parts<'w>(&self, word: &'w str) -> (&'w str, Option<&'w str>) {
        const SHORTEST: usize = 4;
        let is_known = |part: &str| part.len() >= SHORTEST && self.get(part).is_some();
        if word.len() <= SHORTEST || is_known(word) {
            return (word, None);
        }
        let bare = word.trim_matches(|c: char| c.is_ascii_digit());
        let halves = || {
            let mut all =
                (SHORTEST..bare.len().min(64)).rev().filter_map(|at| bare.split_at_checked(at));
            all.find(|(first, second)| is_known(second) && is_known(first))
        };
        match is_known(bare) {
            true => (bare, None),
            false => halves().map_or((word, None), |(first, second)| (first, Some(second))),
        }
    }
}

/// Masks have a bit for each word.
pub(crate) struct Query<'a> {
    register: &'a Words,
    /// Cleaned.
    pub text: String,
    /// One that the register lacks is numbered by its position, after all that the register has.
    pub words: Vec<Word>,
    /// Where each word is in the text.
    ranges: Vec<Range<usize>>,
    /// The words that follow a break.
    pub after_break: u64,
    /// Those that are in capitals where others are not.
    pub in_capitals: u64,
    /// The families of its legal forms.
    pub forms: Vec<&'a str>,
    /// In characters, as it was written.
    pub length: usize,
    /// Whether it has more words than are read.
    pub is_too_long: bool,
}

impl<'a> Query<'a> {
    pub const MOST_WORDS: usize = u64::BITS as usize;

    /// None for a blank or a placeholder.
    pub fn of(
        raw: &str,
        vocabulary: &'a Vocabulary,
        register: &'a Words,
        numbers: &WordNumbers,
    ) -> Option<Self> {
        let parsed = organisation::parse(raw, vocabulary);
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
        for (whole, at) in texts().zip(0..) {
            let [is_broken, is_capital] = written.map(|mask| mask >> at & 1);
            let (first, second) = numbers.known_parts(whole);
            parts.push((first, is_broken, is_capital));
            parts.extend(second.map(|second| (second, 0, is_capital)));
        }
        let is_too_long = parts.len().max(ranges.len()) > Self::MOST_WORDS;
        parts.truncate(Self::MOST_WORDS);
        let positions = || parts.iter().zip(0_u32..);
        let words = positions().map(|(&(word, ..), at)| {
            register.describe(word, numbers.get(word).unwrap_or(register.len() as u32 + at))
        });
        Some(Self {
            register,
            words: words.collect(),
            ranges: parts.iter().map(|&(word, ..)| range_of(word)).collect(),
            after_break: positions().map(|(part, at)| part.1 << at).sum(),
            in_capitals: positions().map(|(part, at)| part.2 << at).sum(),
            text,
            forms: parsed.forms.into_vec(),
            length: raw.trim().chars().count(),
            is_too_long,
        })
    }

    pub fn is_known(&self, word: &Word) -> bool {
        (word.number as usize) < self.register.len()
    }

    /// The text of some neighbouring words.
    pub fn phrase(&self, positions: Range<usize>) -> &str {
        match &self.ranges[positions] {
            [] => "",
            [only] => &self.text[only.clone()],
            [first, .., last] => &self.text[first.start..last.end],
        }
    }

    /// Each run of up to `most` words, with the [`phrase_hash`] of its text.
    pub fn phrases(&self, most: usize) -> impl Iterator<Item = (Range<usize>, u64)> {
        (0..self.words.len()).flat_map(move |start| {
            let ends = start + 1..=self.words.len().min(start + most);
            let hashed = ends.scan((0, self.ranges[start].start), |(hash, read), end| {
                let upto = self.ranges[end - 1].end;
                *hash = extend(*hash, &self.text[std::mem::replace(read, upto)..upto]);
                Some((end, *hash))
            });
            hashed.map(move |(end, hash)| (start..end, hash))
        })
    }

    /// Widens some positions to the breaks on either side.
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

/// Equal for cleaned texts that differ only in their spaces.
pub(crate) fn phrase_hash(text: &str) -> u64 {
    extend(0, text)
}

fn extend(hash: u64, text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    text.bytes()
        .filter(|&byte| byte != b' ')
        .fold(hash, |hash, byte| step(hash, byte).rotate_left(29))
}

/// Finds each cleaned word again in the text as written, and looks at what was dropped before it.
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
        let is_broken = rest[..at].split_ascii_whitespace().any(|own| own == BREAK || is_form(own));
        breaks |= u64::from(is_broken && position > 0) << position;
        // Pairs of characters overlap.
        let step = word.chars().next().filter(|_| is_pair).map_or(length, char::len_utf8);
        rest = &rest[at + step..];
        follows_on = !is_pair;
    }
    breaks
}

fn capitals<'w>(raw: &str, words: impl Iterator<Item = &'w str>) -> u64 {
    if !raw.contains(char::is_lowercase) {
        return 0;
    }
    let is_acronym = |word: &&str| word.chars().filter(|c| c.is_uppercase()).nth(1).is_some();
    let acronyms = raw.split(|c: char| !c.is_alphanumeric()).filter(is_acronym).map(fold);
    let acronyms = Vec::from_iter(acronyms);
    words.zip(0..).map(|(word, at)| u64::from(acronyms.iter().any(|own| own == word)) << at).sum()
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
        let mut all =
            Vec::from_iter((0..query.words.len()).map(|at| query.clause_around(at..at + 1)));
        all.dedup();
        all.into_iter().map(|clause| query.phrase(clause).into()).collect()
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
