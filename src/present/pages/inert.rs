//! Escapes the text that templates insert, so that a value from a user's data can neither add
//! markup to a page nor reverse the text around it.

use std::fmt::{self, Write};

use askama::filters::{Escaper, Html};

use crate::base::directions::with_directions_shown;

/// The escaper that `askama.toml` applies to every HTML template. It escapes HTML, and spells out
/// the invisible characters that change the direction of text.
#[derive(Clone, Copy)]
pub(crate) struct Inert;

impl Escaper for Inert {
    fn write_escaped_str<W: Write>(&self, destination: W, text: &str) -> fmt::Result {
        Html.write_escaped_str(destination, &with_directions_shown(text))
    }
}
