//! Takes a person's name, and gives it folded and without titles.

use super::fold::fold;
use super::placeholder::is_placeholder;
use crate::config::lexicon::LEXICON;

/// The name without titles.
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
