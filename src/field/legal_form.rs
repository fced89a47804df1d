//! Finds legal forms in folded names, by the table in `legal_forms.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::fold::{fold, is_unspaced};

/// No spelling in the table has more words.
const MOST_WORDS: usize = 7;

#[derive(Clone, Copy)]
pub(super) struct Form {
    /// None for words such as "company", which are set aside but say nothing.
    pub family: Option<&'static str>,
    may_start: bool,
    may_interrupt: bool,
}

struct Table {
    /// By spelling, without spaces.
    forms: HashMap<Vec<u8>, Form>,
    /// The spellings in unspaced scripts, longest first.
    unspaced: Vec<(String, Form)>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table { forms: HashMap::default(), unspaced: Vec::new() };
    let lines = include_str!("legal_forms.txt").lines().filter(|line| !line.starts_with('#'));
    for (head, spellings) in lines.filter_map(|line| line.split_once(": ")) {
        let (place, family) = head.split_once(' ').unwrap_or_default();
        let family = Some(family.trim()).filter(|&family| family != "-");
        for spelling in spellings.split(", ").map(|spelling| fold(spelling).replace(' ', "")) {
            let new = Form { family, may_start: false, may_interrupt: false };
            let form = table.forms.entry(spelling.clone().into_bytes()).or_insert(new);
            form.may_start |= place == "edge";
            form.may_interrupt |= place == "any";
            if spelling.starts_with(is_unspaced) {
                table.unspaced.push((spelling, *form));
            }
        }
    }
    table.unspaced.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
    table
});

/// The first run of words that spells a form which `fits`, and its length.
fn find<'a>(
    mut runs: impl Iterator<Item = &'a [&'a str]>,
    fits: impl Fn(&Form) -> bool,
) -> Option<(Form, usize)> {
    let mut spelling = SmallVec::<[u8; 128]>::new();
    runs.find_map(|run| {
        spelling.clear();
        run.iter().for_each(|word| spelling.extend_from_slice(word.as_bytes()));
        Some((*TABLE.forms.get(&spelling[..]).filter(|form| fits(form))?, run.len()))
    })
}

/// The longest form that ends the words and leaves `kept` of them, with its count of words.
pub(super) fn at_end(words: &[&str], kept: usize) -> Option<(Form, usize)> {
    let starts = words.len().saturating_sub(MOST_WORDS).max(kept)..words.len();
    find(starts.map(|start| &words[start..]), |_| true).or_else(|| {
        let last = words.get(kept..)?.last()?;
        let mistyped = |long: &&str| {
            let near = last.len().abs_diff(long.len()) <= 1 && last.starts_with(&long[..1]);
            near && strsim::osa_distance(last, long) == 1
        };
        let meant = ["limited", "incorporated", "corporation"].into_iter().find(mistyped)?;
        Some((TABLE.forms[meant.as_bytes()], 1))
    })
}

pub(super) fn at_start(words: &[&str]) -> Option<(Form, usize)> {
    let ends = (1..words.len().min(MOST_WORDS + 1)).rev();
    find(ends.map(|end| &words[..end]), |form| form.may_start)
}

/// A form that starts the words and is never part of a name proper.
pub(super) fn interrupting(words: &[&str]) -> Option<(Form, usize)> {
    let ends = (1..=words.len().min(5)).rev();
    find(ends.map(|end| &words[..end]), |form| form.may_interrupt)
}

/// Removes the forms that are written without a space beside them.
pub(super) fn strip_unspaced(name: &mut String, mut found: impl FnMut(Form)) {
    for (spelling, form) in &TABLE.unspaced {
        if name.contains(spelling) && name.len() > spelling.len() {
            *name = name.replacen(spelling, "", 1);
            found(*form);
        }
    }
}
