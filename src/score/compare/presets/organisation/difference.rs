//! Says how two organisations' names differ, for explanations and reviews. A level says only
//! how alike they are, and this adds the cause, such as `differs by the rare word "norte"`.

use super::features::Closest;
use super::shape::{DISTINCTIVE, Shape};
use crate::prepare::field::clean::fold::is_unspaced;
use crate::prepare::field::{Field, Word, Words};
use crate::score::compare::alignment::Side;

/// Describes the difference between two names. Returns `None` if they are equal or share nothing,
/// as the level says that already.
pub(super) fn describe(names: &Field, closest: &Closest) -> Option<String> {
    let Closest { shape, first_shape, alignment, .. } = closest;
    let extras =
        Vec::from_iter(alignment.sides.iter().filter_map(|&side| extras(names.words(), side)));
    let described = match (shape, &extras[..]) {
        _ if shape != first_shape => "agrees under another of its names".into(),
        (Shape::Equal | Shape::Nothing, _) => return None,
        (Shape::Acronym, _) => "one is the other's initials".into(),
        (Shape::Spelling, _) => "differs in spelling or word order".into(),
        (_, []) if alignment.loose == 0 => "differs in spelling".into(),
        (_, []) => "one is abbreviated".into(),
        _ => format!("differs by {}", extras.join(" against ")),
    };
    Some(described)
}

/// Describes the words of one name that the other lacks, as in `the rare word "norte"`.
fn extras(words: &Words, side: Side) -> Option<String> {
    const MOST_SHOWN: usize = 40;
    let rarest = side.extras().map(|word| word.rarity).reduce(f32::max)?;
    let text = side.extras().fold(String::new(), |text, word| appended(text, words, word));
    let shown = match text.char_indices().nth(MOST_SHOWN) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    };
    let kind = if rarest >= DISTINCTIVE { "rare" } else { "common" };
    let noun = if shown.contains(' ') { "words" } else { "word" };
    Some(format!("the {kind} {noun} \"{shown}\""))
}

/// Appends a word to a text. In a script without spaces, such as Japanese, neighbouring words
/// overlap by one character, which is written only once.
fn appended(text: String, words: &Words, word: &Word) -> String {
    let word = words.text(word);
    let last = text.chars().next_back();
    match last.filter(|&last| is_unspaced(last)).and_then(|last| word.strip_prefix(last)) {
        Some(rest) => text + rest,
        None if text.is_empty() => word.into(),
        None => text + " " + word,
    }
}
