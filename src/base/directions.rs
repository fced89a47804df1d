//! Guards against the Unicode characters that set the direction of text.

use std::borrow::Cow;

/// Replaces each character that would reverse the text after it by its code, such as `[U+202E]`.
/// Left alone, such characters could disguise a value, or make two values differ invisibly.
pub(crate) fn with_directions_shown(text: &str) -> Cow<'_, str> {
    let sets_direction = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(sets_direction) {
        return text.into();
    }
    let shown =
        |c: char| if sets_direction(c) { format!("[U+{:04X}]", u32::from(c)) } else { c.into() };
    text.chars().map(shown).collect()
}
