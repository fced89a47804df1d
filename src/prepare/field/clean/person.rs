//! Cleans people's names, so that "Dr. Ann Orr" and "ANN ORR" are equal.

use super::fold::fold;
use super::placeholder::is_placeholder;
use crate::config::lexicon::LEXICON;

/// Returns a person's name folded and without titles such as "Dr", or `None` for a placeholder.
pub(crate) fn clean(raw: &str) -> Option<String> {
    let folded = fold(raw);
    let mut name = folded.as_str();
    while let Some((_, rest)) =
        name.split_once(' ').filter(|(first, _)| LEXICON.people.titles.contains(*first))
    {
        name = rest;
    }
    (!is_placeholder(name)).then(|| name.to_owned())
}

pub(crate) fn has_title(raw: &str) -> bool {
    fold(raw).split(' ').next().is_some_and(|first| LEXICON.people.titles.contains(first))
}
