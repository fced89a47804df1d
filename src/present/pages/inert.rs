//! Takes a user's text, and gives it in a form that can do nothing but be read.

use std::fmt::{self, Write};

use askama::filters::{Escaper, Html};

use crate::base::directions::with_directions_shown;

/// The escaper of every page.
#[derive(Clone, Copy)]
pub(crate) struct Inert;

impl Escaper for Inert {
    fn write_escaped_str<W: Write>(&self, destination: W, text: &str) -> fmt::Result {
        Html.write_escaped_str(destination, &with_directions_shown(text))
    }
}
