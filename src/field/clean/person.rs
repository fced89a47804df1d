//! People's names.

use super::fold::fold;
use super::placeholder::is_placeholder;

/// The name without titles.
pub(crate) fn clean(raw: &str) -> Option<String> {
    let folded = fold(raw);
    let mut name = folded.as_str();
    while let Some((_, rest)) = name.split_once(' ').filter(|(first, _)| is_title(first)) {
        name = rest;
    }
    (!is_placeholder(name)).then(|| name.to_owned())
}

#[rustfmt::skip]
fn is_title(word: &str) -> bool {
    matches!(word,
        | "mr" | "mrs" | "ms" | "miss" | "mx" | "dr" | "prof" | "sir" | "rev" | "herr" | "frau"
        | "mme" | "mlle" | "madame" | "monsieur" | "sra" | "ing" | "mgr" | "dott"
    )
}
