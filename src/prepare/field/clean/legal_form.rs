//! Finds legal forms, such as "Ltd" and "GmbH", at the start, middle or end of a folded name. The
//! spellings come from the lexicon.

use std::cmp::Reverse;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::fold::{fold, is_unspaced};
use crate::config::lexicon::{EACH_LANGUAGE, LEXICON, Lexicon};

/// The most words that any spelling of a legal form has.
const MOST_WORDS: usize = 7;

/// What is added to the name of a family whose form stands before a name without spaces.
const IN_FRONT: &str = " in front";

/// One spelling of a legal form, with where in a name it may stand.
#[derive(Clone, Copy, Default)]
pub(crate) struct Form {
    /// The family of spellings that mean the same form. It is `None` for words such as "company",
    /// which are removed from a name but say nothing about its form.
    pub family: Option<&'static str>,
    may_start: bool,
    may_interrupt: bool,
    /// Whether some language spells the form in other letters than Cyrillic. If none does, it
    /// counts only in Cyrillic names: "Pat" in "Pat Orr" is not the Ukrainian "ПАТ".
    is_latin: bool,
    /// A bit for each language that has this form, in the order of the languages' codes.
    pub languages: u64,
    /// How many characters this spelling has, without spaces.
    pub letters: usize,
}

/// The facts about a name and its data set that decide which legal forms the name can have.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub is_cyrillic: bool,
    /// A bit for each language that the data is in, in the order of the languages' codes.
    pub languages: u64,
}

/// The scope of a name in Latin letters whose language is not known.
pub(crate) const ANY_LANGUAGE: Scope = Scope { is_cyrillic: false, languages: u64::MAX };

impl Scope {
    /// Returns whether a name can have this form. A form from a foreign language must have more
    /// than `ambiguous` letters, because a shorter one is more likely initials, as in "AB Foods".
    fn allows(self, form: &Form, ambiguous: usize) -> bool {
        self.is_cyrillic
            || form.is_latin && (form.letters > ambiguous || form.languages & self.languages != 0)
    }
}

#[derive(Default)]
struct Table {
    /// Every legal form, keyed by its folded spelling without spaces.
    forms: HashMap<Vec<u8>, Form>,
    /// Every prefix and every suffix of the spellings. Most words are neither, which ends a search
    /// at once.
    starts: HashSet<Vec<u8>>,
    ends: HashSet<Vec<u8>>,
    /// The forms in scripts without spaces, such as Japanese, longest first.
    unspaced: Vec<Unspaced>,
}

struct Unspaced {
    spelling: String,
    form: Form,
    /// The family that the form has when it stands before the name. In Japan the form's place is
    /// part of the registered name, so 株式会社興和 and 興和株式会社 may be two companies.
    family_in_front: Option<String>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    let of_language = |(lexicon, language): (&'static Lexicon, u32)| {
        lexicon.legal_forms.iter().map(move |form| (form, language))
    };
    for ((family, places), language) in EACH_LANGUAGE.iter().zip(0..).flat_map(of_language) {
        let family = Some(family.as_str()).filter(|&family| family != "none");
        for (spellings, may_start, may_interrupt) in
            [(&places.end, false, false), (&places.edge, true, false), (&places.any, false, true)]
        {
            for spelling in spellings {
                // A spelling that is listed twice may stand wherever either listing allows, and
                // keeps the first family that it was given.
                let form = table.forms.entry(closed_up(spelling).into_bytes()).or_default();
                form.family = form.family.or(family);
                // A long form that is spelt out, such as "société par actions simplifiée", counts
                // wherever it stands, because it is never part of the name itself.
                let is_spelt_out = spelling.contains(' ') && spelling.chars().count() > 16;
                form.is_latin |= !spelling.contains(is_cyrillic);
                form.languages |= 1 << language;
                form.letters = closed_up(spelling).chars().count();
                form.may_start |= may_start || is_spelt_out || may_interrupt && form.letters <= 4;
                form.may_interrupt |= may_interrupt || is_spelt_out;
            }
        }
    }
    let spelt = table
        .forms
        .iter()
        .map(|(spelling, &form)| (String::from_utf8_lossy(spelling).into_owned(), form));
    let unspaced = |(spelling, form): (String, Form)| Unspaced {
        spelling,
        form,
        family_in_front: form.family.map(|family| format!("{family}{IN_FRONT}")),
    };
    table.unspaced =
        spelt.filter(|(spelling, _)| spelling.starts_with(is_unspaced)).map(unspaced).collect();
    for spelling in table.forms.keys() {
        table.starts.extend((1..=spelling.len()).map(|end| spelling[..end].to_vec()));
        table.ends.extend((0..spelling.len()).map(|start| spelling[start..].to_vec()));
    }
    table.unspaced.sort_by_key(|entry| Reverse((entry.spelling.len(), entry.spelling.clone())));
    table
});

/// Returns a bit for each language that has a family of forms, such as `gmbh`.
pub(crate) fn languages_of(family: &str) -> u64 {
    let family = family.strip_suffix(IN_FRONT).unwrap_or(family);
    let has_family = |(lexicon, _): &(&Lexicon, u32)| lexicon.legal_forms.contains_key(family);
    EACH_LANGUAGE.iter().zip(0..).filter(has_family).map(|(_, language)| 1 << language).sum()
}

pub(crate) fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{52f}')
}

fn closed_up(spelling: &str) -> String {
    fold(spelling).replace(' ', "")
}

/// Finds the longest of the `runs` of words that spells a legal form accepted by `fits`, and
/// returns that form with its count of words. Each run must extend the one before, since the search
/// stops at the first run that is not among the `parts` of any spelling.
fn find<'a>(
    runs: impl Iterator<Item = &'a [&'a str]>,
    parts: &HashSet<Vec<u8>>,
    fits: impl Fn(&Form) -> bool,
) -> Option<(Form, usize)> {
    let mut joined = SmallVec::<[u8; 128]>::new();
    let mut found = None;
    for run in runs {
        let spelling = if let [word] = run {
            word.as_bytes()
        } else {
            joined.clear();
            run.iter().for_each(|word| joined.extend_from_slice(word.as_bytes()));
            &joined
        };
        if !parts.contains(spelling) {
            break;
        }
        found = TABLE
            .forms
            .get(spelling)
            .filter(|form| fits(form))
            .map(|form| (*form, run.len()))
            .or(found);
    }
    found
}

/// Finds the longest legal form at the end of `words` that leaves at least `kept` words before it.
/// It returns the form and its count of words.
pub(crate) fn at_end(words: &[&str], kept: usize, scope: Scope) -> Option<(Form, usize)> {
    let starts = words.len().saturating_sub(MOST_WORDS).max(kept)..words.len();
    find(starts.rev().map(|start| &words[start..]), &TABLE.ends, |form| scope.allows(form, 2))
        .or_else(|| {
            let last = words.get(kept..)?.last()?;
            let mistyped = |long: &&String| {
                let near = last.len().abs_diff(long.len()) <= 1
                    && last.bytes().next() == long.bytes().next();
                near && strsim::osa_distance(last, long) == 1
            };
            let meant = LEXICON.organisations.often_mistyped_forms.iter().find(mistyped)?;
            Some((*TABLE.forms.get(meant.as_bytes())?, 1))
        })
}

/// Finds the longest legal form at the start of `words` that leaves a word after it. It returns the
/// form and its count of words.
pub(crate) fn at_start(words: &[&str], scope: Scope) -> Option<(Form, usize)> {
    let ends = 1..words.len().min(MOST_WORDS + 1);
    find(ends.map(|end| &words[..end]), &TABLE.starts, |form| {
        form.may_start && scope.allows(form, 3)
    })
}

/// Finds a legal form at the start of `words` that may stand in the middle of a name, as "Ltd" does
/// in "Acme Ltd, 12 High Street". It returns the form and its count of words.
pub(crate) fn interrupting(words: &[&str]) -> Option<(Form, usize)> {
    let ends = 1..=words.len().min(MOST_WORDS);
    find(ends.map(|end| &words[..end]), &TABLE.starts, |form| form.may_interrupt)
}

/// Removes from `name` the legal forms of scripts without spaces, and passes each to `found`. If a
/// form stood in the middle of the name, it returns the part before that form.
pub(crate) fn strip_unspaced(name: &mut String, mut found: impl FnMut(Form)) -> Option<String> {
    let mut name_proper = None;
    for Unspaced { spelling, form, family_in_front } in &TABLE.unspaced {
        // Looking for one character is far quicker than starting a search for a text.
        let may_be_inside = name.len() > spelling.len()
            && spelling.chars().next().is_some_and(|first| name.contains(first));
        if may_be_inside && let Some(at) = name.find(spelling) {
            name.replace_range(at..at + spelling.len(), "");
            found(if at == 0 {
                Form { family: family_in_front.as_deref(), ..*form }
            } else {
                *form
            });
            if at > 0 && at < name.len() && name_proper.is_none() {
                name_proper = Some(name[..at].trim_end().to_owned());
            }
        }
    }
    name_proper
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_in_the_lexicon_is_found_and_has_one_family() {
        for (family, places) in &LEXICON.legal_forms {
            for spelling in [&places.end, &places.edge, &places.any].into_iter().flatten() {
                let folded = fold(spelling);
                let words = Vec::from_iter(folded.split(' '));
                let (form, length) =
                    at_end(&words, 0, Scope { is_cyrillic: true, languages: 0 }).expect(spelling);
                assert_eq!(length, words.len(), "{spelling}");
                assert!(
                    family == "none" || form.family == Some(family),
                    "{spelling} is of two families"
                );
            }
        }
    }
}
