//! Shows in a page the sentences that were written for a terminal, where backticks stand around the
//! names of columns and options.

use std::fmt::Display;

use askama::filters::Escaper;

use super::Inert;

/// Returns a sentence as HTML, with each part between backticks as code. All its text is escaped. A
/// sentence with an odd backtick, which must have come from the user's data, keeps them all.
pub(crate) fn prose(sentence: impl Display) -> String {
    let mut escaped = String::new();
    Inert.write_escaped_str(&mut escaped, &sentence.to_string()).expect("a string takes any text");
    if escaped.matches('`').count() % 2 == 1 {
        return escaped;
    }
    let parts = escaped.split('`').zip([false, true].into_iter().cycle());
    parts
        .map(|(part, is_code)| if is_code { format!("<code>{part}</code>") } else { part.into() })
        .collect()
}
