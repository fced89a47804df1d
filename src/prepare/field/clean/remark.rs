//! Finds the remarks that people type into a name's cell: a clerk's note, such as "DO NOT USE" or
//! "(closed 2021)", and an addressee, such as "chez M. Martin".
//!
//! Left in, a remark would part two rows of one firm, and make two firms with the same remark look
//! alike. Most of its words occur in names too, so it counts only where something shows that the
//! name is over: punctuation, or a legal form. "Old Mill Bakery" keeps all its words.

use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::address_in_name::stands_alone;
use super::fold::{fold, is_unspaced};
use super::legal_form::{self, ANY_LANGUAGE};
use crate::config::lexicon::LEXICON;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A phrase that is never part of a name, such as "do not use".
    Note,
    /// A word that is a note only if it is set off, such as "old".
    Status,
    Addressee,
}

struct Phrase {
    words: Vec<&'static str>,
    kind: Kind,
}

/// The phrases that begin a remark, keyed by their first word.
static PHRASES: LazyLock<HashMap<&str, Vec<Phrase>>> = LazyLock::new(|| {
    let lists = &LEXICON.organisations;
    let notes = lists.notes.iter().map(|phrase| (phrase, Kind::Note));
    let statuses = lists.status_words.iter().map(|word| (word, Kind::Status));
    let addressees = lists.addressee_phrases.iter().map(|phrase| (phrase, Kind::Addressee));
    let mut phrases = HashMap::<_, Vec<_>>::default();
    for (phrase, kind) in notes.chain(statuses).chain(addressees) {
        let words = Vec::from_iter(phrase.split(' '));
        phrases.entry(words[0]).or_default().push(Phrase { words, kind });
    }
    phrases
});

/// Returns the longest phrase that `words` begin with.
fn phrase_at(words: &[&str]) -> Option<&'static Phrase> {
    let phrases = PHRASES.get(*words.first()?)?.iter();
    phrases.filter(|phrase| words.starts_with(&phrase.words)).max_by_key(|found| found.words.len())
}

/// Returns whether a folded name may hold a remark. Most do not, and so need no second look.
pub(super) fn may_be_in(folded: &str) -> bool {
    let words: SmallVec<[&str; 16]> = folded.split(' ').collect();
    // Folding closes up a script without spaces, so its phrases do not show as words.
    folded.starts_with("zz")
        || folded.starts_with("xx")
        || !folded.is_ascii() && folded.contains(is_unspaced)
        || (0..words.len()).any(|position| phrase_at(&words[position..]).is_some())
}

/// Returns a name as it was typed, without the remarks before and after it. A text that is all
/// remark is returned whole.
pub(super) fn without(raw: &str) -> &str {
    let tokens = tokens(raw);
    let words = Vec::from_iter(tokens.iter().map(|token| token.folded.as_str()));
    let part_from = |start: usize| {
        let length = tokens[start + 1..].iter().take_while(|token| !token.is_set_off).count();
        &words[start..=start + length]
    };

    let mut first = 0;
    while first < words.len() {
        let part = part_from(first);
        first += match phrase_at(part) {
            _ if is_note(part) || part.iter().all(|word| is_sorting_mark(word)) => part.len(),
            Some(Phrase { words, kind: Kind::Note }) => words.len(),
            _ if is_sorting_mark(part[0]) && part[0].starts_with("zzz") => 1,
            _ if is_sorting_mark(part[0]) && is_note(&part[1..]) => part.len(),
            _ => break,
        };
    }
    let starts_remark = |&position: &usize| {
        let (name, rest) = (&words[first..position], part_from(position));
        let is_after_name = tokens[position].is_set_off
            || legal_form::at_end(name, 1, ANY_LANGUAGE).is_some_and(|(form, _)| form.letters > 1);
        match phrase_at(&words[position..]) {
            Some(Phrase { kind: Kind::Note, .. }) => true,
            Some(Phrase { kind: Kind::Addressee, words: phrase }) => {
                let addressee = &words[position + phrase.len()..];
                let is_plain = || {
                    let is_common =
                        |word: &&str| LEXICON.organisations.common_words.contains(*word);
                    name.len() > 1 && !phrase.iter().any(is_common)
                };
                !addressee.is_empty() && stands_alone(name) && (is_after_name || is_plain())
            }
            // What follows "duplicate of" or "closed, use" is another record's name.
            _ => is_after_name && (is_note(rest) || rest.len() > 1 && is_pointer(&rest[..2])),
        }
    };
    let end = (first + 1..words.len()).find(starts_remark);
    let Some(token) = tokens.get(first) else { return raw };
    let start = if first == 0 { 0 } else { token.start };
    let name = &raw[start..end.map_or(raw.len(), |end| tokens[end].gap_start)];
    let unmarked = name.trim_start_matches(['z', 'Z']);
    if name.len() - unmarked.len() >= 3 && unmarked.len() >= 3 { unmarked } else { name }
}

/// Returns whether some words are a note and nothing else, as "closed in 2021" is.
fn is_note(mut words: &[&str]) -> bool {
    let mut has_note = false;
    while let [word, rest @ ..] = words {
        words = match phrase_at(words).filter(|phrase| phrase.kind != Kind::Addressee) {
            Some(phrase) => {
                has_note = true;
                &words[phrase.words.len()..]
            }
            None if is_filler(word) || word.contains(|c: char| c.is_ascii_digit()) => rest,
            None => return false,
        };
    }
    has_note
}

fn is_pointer(words: &[&str]) -> bool {
    phrase_at(words).is_some_and(|phrase| phrase.kind == Kind::Status) && is_filler(words[1])
}

fn is_filler(word: &str) -> bool {
    LEXICON.organisations.note_fillers.contains(word)
}

/// Returns whether a word is one such as "zzz", which sends a dead record to the end of a list.
fn is_sorting_mark(word: &str) -> bool {
    word.len() >= 2 && [b'z', b'x'].iter().any(|&mark| word.bytes().all(|byte| byte == mark))
}

/// A word of the text as it was typed.
struct Token {
    folded: String,
    /// Where the spaces and punctuation before the word begin.
    gap_start: usize,
    start: usize,
    /// Whether punctuation parts the word from the one before. A full stop or a hyphen inside a
    /// word does not.
    is_set_off: bool,
}

fn tokens(raw: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut gap_start = 0;
    let mut start = 0;
    let is_break = |c: char| !c.is_alphanumeric() && !matches!(c, '\'' | '’');
    for piece in raw.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        let folded = fold(word);
        if !folded.is_empty() {
            let gap = &raw[gap_start..start];
            let is_mark = |c: char| !c.is_whitespace() && !matches!(c, '.' | '&' | '"' | '«' | '»');
            let is_set_off = gap != "-" && gap.contains(is_mark) || word.starts_with(is_unspaced);
            tokens.push(Token { folded, gap_start, start, is_set_off });
            gap_start = start + word.len();
        }
        start += piece.len();
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_or_an_addressee_is_cut_off() {
        for raw in [
            "**DO NOT USE** Orr Valves Ltd",
            "Do not use Orr Valves Ltd",
            "INACTIVE - Orr Valves Ltd",
            "ZZZ Orr Valves Ltd (closed 2021)",
            "zzzOrr Valves Ltd",
            "Orr Valves Ltd old",
            "Orr Valves Ltd - DUPLICATE USE 40417",
            "Orr Valves Ltd (duplicate of Tarn Pumps)",
            "Orr Valves Ltd, in liquidation",
            "Orr Valves Ltd NICHT VERWENDEN",
            "Orr Valves Ltd chez M. Martin",
            "Orr Valves Ltd, care of Tarn & Co",
        ] {
            assert_eq!(without(raw), "Orr Valves Ltd", "{raw}");
        }
    }

    #[test]
    fn the_same_words_stay_in_a_name() {
        for raw in [
            "Old Mill Bakery",
            "Orr Dental (Old Town)",
            "Closed-Loop Recycling",
            "Orr Business Administration",
            "ZZ Top Tours",
            "Restaurant Chez Paul",
            "SARL Chez Paul",
            "Orr Senior Care of Texas",
            "DO NOT USE",
            "(株)鶴汐書店",
        ] {
            assert_eq!(without(raw), raw);
        }
    }
}
