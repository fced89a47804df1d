//! Takes a user's text, and gives it in a form that can do nothing but be read.

use std::borrow::Cow;
use std::fmt::{self, Write};

use askama::filters::{Escaper, Html};

/// The escaper of every page.
#[derive(Clone, Copy)]
pub(crate) struct Inert;

impl Escaper for Inert {
    fn write_escaped_str<W: Write>(&self, destination: W, text: &str) -> fmt::Result {
        Html.write_escaped_str(destination, &with_directions_shown(text))
    }
}

/// Spells out the characters that would turn the text after them around. They also make two values
/// differ unseen.
pub(crate) fn with_directions_shown(text: &str) -> Cow<'_, str> {
    let sets_direction = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(sets_direction) {
        return text.into();
    }
    let shown =
        |c: char| if sets_direction(c) { format!("[U+{:04X}]", u32::from(c)) } else { c.into() };
    text.chars().map(shown).collect()
}
