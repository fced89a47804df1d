//! Takes the closest of two profiles' names, and gives how they differ, in words for a person.

use super::features::Closest;
use super::shape::{DISTINCTIVE, Shape};
use crate::prepare::field::clean::fold::is_unspaced;
use crate::prepare::field::{Field, Word, Words};
use crate::score::compare::alignment::Side;

/// None where the level says it all.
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

/// Such as `the rare word "norte"`.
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

/// In a script without spaces, neighbouring words overlap by a character.
fn appended(text: String, words: &Words, word: &Word) -> String {
    let word = words.text(word);
    let last = text.chars().next_back();
    match last.filter(|&last| is_unspaced(last)).and_then(|last| word.strip_prefix(last)) {
        Some(rest) => text + rest,
        None if text.is_empty() => word.into(),
        None => text + " " + word,
    }
}
