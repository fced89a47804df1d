//! Finds what trails an organisation's name: an addressee ("c/o Tarn & Co"), a branch ("Hull
//! Branch") or a remark in brackets.
//!
//! These functions read the name as it was typed, because they depend on punctuation, which folding
//! loses. "C & O Haulage" would otherwise look like "c/o Haulage".

use std::sync::LazyLock;

use super::fold::{fold, is_unspaced};
use crate::config::lexicon::LEXICON;

/// Cuts a name off before a mark such as "c/o", which introduces an addressee.
pub(super) fn before_addressee(raw: &str) -> &str {
    /// For each first letter, a bit for each length of the marks that start with that letter. This
    /// table rules out most words without comparing them.
    static STARTS: LazyLock<[u32; 32]> = LazyLock::new(|| {
        let mut starts = [0; 32];
        for mark in &LEXICON.organisations.addressee_marks {
            starts[usize::from(mark.as_bytes()[0] % 32)] |= 1 << mark.len().min(31);
        }
        starts
    });
    let (marks, starts) = (&LEXICON.organisations.addressee_marks, &*STARTS);
    let is_mark = |mut word: &[u8]| {
        while let [b'(' | b'-', rest @ ..] | [rest @ .., b':' | b'.'] = word {
            word = rest;
        }
        word.first()
            .is_some_and(|first| starts[usize::from(first % 32)] >> word.len().min(31) & 1 == 1)
            && marks.iter().any(|mark| mark.as_bytes().eq_ignore_ascii_case(word))
    };
    let mut length = 0;
    for word in raw.as_bytes().split(|byte| matches!(byte, b' ' | b',' | b'\n')) {
        if is_mark(word) && !raw[..length].trim().is_empty() {
            return &raw[..length];
        }
        length += word.len() + 1;
    }
    raw
}

/// Returns the organisation's name from the name of its branch or office, or `None` if the name has
/// no such suffix. "Orr Valves (Hull Branch)" gives "Orr Valves ".
pub(super) fn before_branch(raw: &str) -> Option<&str> {
    before_set_off_branch(raw).or_else(|| (!raw.is_ascii()).then(|| before_unspaced_branch(raw))?)
}

fn before_set_off_branch(raw: &str) -> Option<&str> {
    let lists = &LEXICON.organisations;
    if !raw.bytes().any(|byte| matches!(byte, b'(' | b',' | b'-' | 0x80..)) {
        return None;
    }
    let is_dash = |&(at, mark): &(usize, &str)| mark != "-" || raw[..at].ends_with(' ');
    let set_off = raw.rmatch_indices(['(', ',', '-', '–', '（']).find(is_dash);
    let (at, _) = set_off.or_else(|| {
        raw.ends_with(is_unspaced).then(|| raw.rmatch_indices(char::is_whitespace).next())?
    })?;
    let suffix = fold(&raw[at..]);
    let words = Vec::from_iter(suffix.split(' '));
    let ends_so = |length: usize| {
        lists.branch_endings.contains(&words[words.len().saturating_sub(length)..].concat())
    };
    let is_branch = ends_so(1)
        || ends_so(2)
        || lists.branch_beginnings.contains(words[0])
        || suffix.ends_with(is_unspaced)
            && lists.branch_endings.iter().any(|ending| suffix.ends_with(ending));
    (is_branch && at > 0).then(|| &raw[..at])
}

/// Does what [`before_branch`] does for a script without spaces, where nothing need set a branch
/// off. Brackets at the end of such a name hold one of its bearer's parts. Before a word such as
/// 支店 stands the branch's town, which nearly always has two characters.
fn before_unspaced_branch(raw: &str) -> Option<&str> {
    const SHORTEST_NAME: usize = 3;
    let before_brackets = || {
        let inside = raw.strip_suffix([')', '）'])?;
        let (start, _) = inside.match_indices(['(', '（']).find(|&(start, _)| start > 0)?;
        // One character in brackets is a legal form.
        inside[start..].chars().nth(3).map(|_| &raw[..start])
    };
    let before_town = || {
        let endings = LEXICON.organisations.branch_endings.iter();
        let rests = endings.filter_map(|ending| raw.strip_suffix(ending.as_str()));
        let rest = rests.min_by_key(|rest| rest.len())?;
        rest.char_indices().nth_back(1).map(|(town, _)| &rest[..town])
    };
    let name = raw.ends_with(is_unspaced).then(before_town).unwrap_or_else(before_brackets)?;
    (name.ends_with(is_unspaced) && name.chars().count() >= SHORTEST_NAME).then_some(name)
}

/// Returns whether a cleaned name has a phrase such as "friends" or "pension scheme".
pub(crate) fn names_related_body(name: &str) -> bool {
    let phrases = &LEXICON.organisations.related_bodies;
    let words = Vec::from_iter(name.split(' '));
    let is_inside = |phrase: &String| phrase.starts_with(is_unspaced) && name.contains(phrase);
    (1..=3).any(|length| words.windows(length).any(|run| phrases.contains(&run.concat())))
        || !name.is_ascii() && phrases.iter().any(is_inside)
}

/// Returns the folded text in a name's last brackets, unless the name starts with them. The
/// brackets need not close, because names are often cut to fit a column.
pub(crate) fn bracketed(raw: &str) -> Option<String> {
    if raw.is_ascii() && !raw.as_bytes().contains(&b'(') {
        return None;
    }
    let (before, rest) = raw.rsplit_once(['(', '（'])?;
    let text = fold(rest.split([')', '）']).next()?);
    (text.chars().nth(1).is_some() && !before.trim().is_empty()).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_addressee_is_cut_off_but_initials_are_not() {
        for raw in ["Orr Ltd c/o Tarn & Co", "Orr Ltd (C/- Tarn)", "Orr Ltd ATTN: Accounts"] {
            assert_eq!(before_addressee(raw), "Orr Ltd ");
        }
        for raw in ["B C & O Haulage", "c/o Tarn", "Home Care of Texas", "Orr AC/OK"] {
            assert_eq!(before_addressee(raw), raw);
        }
    }

    #[test]
    fn a_branch_is_known_by_its_word_and_by_being_set_off() {
        for raw in ["Orr (Hull Branch)", "Orr - Head Office", "Orr , Niederlassung Köln-Süd"] {
            assert_eq!(before_branch(raw), Some("Orr "), "{raw}");
        }
        assert_eq!(before_branch("鶴汐建設　東北支店"), Some("鶴汐建設"));
        for raw in ["鶴汐建設東北支店", "鶴汐建設(青葉丘病院)"] {
            assert_eq!(before_branch(raw), Some("鶴汐建設"), "{raw}");
        }
        for raw in [
            "鶴汐建設(株)",
            "Olive Branch",
            "Orr (Holdings)",
            "Wales, Department of Health",
            "(Branch)",
        ] {
            assert_eq!(before_branch(raw), None, "{raw}");
        }
    }
}
