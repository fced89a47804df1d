//! Takes a folded name, and gives the lexicon's legal forms that are in it.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::fold::{fold, is_unspaced};
use crate::lexicon::LEXICON;

/// No spelling in the table has more words.
const MOST_WORDS: usize = 7;

#[derive(Clone, Copy, Default)]
pub(crate) struct Form {
    /// None for words such as "company", which are set aside but say nothing.
    pub family: Option<&'static str>,
    may_start: bool,
    may_interrupt: bool,
    /// Otherwise it is spelt in Cyrillic alone, and its folded letters are no form in a Latin name.
    is_latin: bool,
}

#[derive(Default)]
struct Table {
    /// By spelling, without spaces.
    forms: HashMap<Vec<u8>, Form>,
    /// All starts and ends of the spellings. Most words are neither, which ends a search at once.
    starts: HashSet<Vec<u8>>,
    ends: HashSet<Vec<u8>>,
    /// The spellings in unspaced scripts, longest first.
    unspaced: Vec<(String, Form)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for (family, places) in &LEXICON.legal_forms {
        let family = Some(family.as_str()).filter(|&family| family != "none");
        for (spellings, may_start, may_interrupt) in
            [(&places.end, false, false), (&places.edge, true, false), (&places.any, false, true)]
        {
            for spelling in spellings {
                // A spelling that is listed twice may stand wherever either may, and keeps any
                // family.
                let form = table.forms.entry(closed_up(spelling).into_bytes()).or_default();
                form.family = form.family.or(family);
                // A form that is spelt out is never part of a name proper, wherever it stands.
                let is_spelt_out = spelling.contains(' ') && spelling.chars().count() > 16;
                form.is_latin |= !spelling.contains(is_cyrillic);
                form.may_start |= may_start || is_spelt_out;
                form.may_interrupt |= may_interrupt || is_spelt_out;
            }
        }
    }
    let spelt = table
        .forms
        .iter()
        .map(|(spelling, &form)| (String::from_utf8_lossy(spelling).into_owned(), form));
    table.unspaced = spelt.filter(|(spelling, _)| spelling.starts_with(is_unspaced)).collect();
    for spelling in table.forms.keys() {
        table.starts.extend((1..=spelling.len()).map(|end| spelling[..end].to_vec()));
        table.ends.extend((0..spelling.len()).map(|start| spelling[start..].to_vec()));
    }
    table.unspaced.sort_by(|(a, _), (b, _)| b.len().cmp(&a.len()).then(b.cmp(a)));
    table
});

pub(crate) fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{52f}')
}

fn closed_up(spelling: &str) -> String {
    fold(spelling).replace(' ', "")
}

/// The longest of some ever longer runs of words that spells a form which `fits`, and its length.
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

/// The longest form that ends the words and leaves `kept` of them, with its count of words.
pub(crate) fn at_end(words: &[&str], kept: usize, was_cyrillic: bool) -> Option<(Form, usize)> {
    let starts = words.len().saturating_sub(MOST_WORDS).max(kept)..words.len();
    find(starts.rev().map(|start| &words[start..]), &TABLE.ends, |form| {
        form.is_latin || was_cyrillic
    })
    .or_else(|| {
        let last = words.get(kept..)?.last()?;
        let mistyped = |long: &&String| {
            let near =
                last.len().abs_diff(long.len()) <= 1 && last.bytes().next() == long.bytes().next();
            near && strsim::osa_distance(last, long) == 1
        };
        let meant = LEXICON.organisations.often_mistyped_forms.iter().find(mistyped)?;
        Some((*TABLE.forms.get(meant.as_bytes())?, 1))
    })
}

pub(crate) fn at_start(words: &[&str], was_cyrillic: bool) -> Option<(Form, usize)> {
    let ends = 1..words.len().min(MOST_WORDS + 1);
    find(ends.map(|end| &words[..end]), &TABLE.starts, |form| {
        form.may_start && (form.is_latin || was_cyrillic)
    })
}

/// A form that starts the words and is never part of a name proper.
pub(crate) fn interrupting(words: &[&str]) -> Option<(Form, usize)> {
    let ends = 1..=words.len().min(MOST_WORDS);
    find(ends.map(|end| &words[..end]), &TABLE.starts, |form| form.may_interrupt)
}

/// Removes the forms that are written without a space beside them. If one stood inside the name, it
/// gives what was before that.
pub(crate) fn strip_unspaced(name: &mut String, mut found: impl FnMut(Form)) -> Option<String> {
    let mut name_proper = None;
    for (spelling, form) in &TABLE.unspaced {
        if let Some(at) = name.find(spelling).filter(|_| name.len() > spelling.len()) {
            name.replace_range(at..at + spelling.len(), "");
            found(*form);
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
                let (form, length) = at_end(&words, 0, true).expect(spelling);
                assert_eq!(length, words.len(), "{spelling}");
                assert!(
                    family == "none" || form.family == Some(family),
                    "{spelling} is of two families"
                );
            }
        }
    }
}
