//! Reads what a header says about a column of numbers. Merging uses this to decide which columns to
//! add up.

use super::headers::Header;
use crate::config::Kind;
use crate::config::lexicon::LEXICON;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum NumberHeader {
    /// An amount that adds up over an entity's records, such as `Rechnungsbetrag`.
    Additive,
    /// Any other quantity, such as a price, an age or a latitude.
    Measure,
    /// A date or a period.
    Date,
    /// A number that only labels something, such as a postcode or an invoice number.
    Code,
    Unknown,
}

pub(crate) fn number_header(column: &str) -> NumberHeader {
    let header = Header::new(column);
    match header.kind() {
        Some(Kind::Number) if header.has(&LEXICON.headers.additive) => NumberHeader::Additive,
        Some(Kind::Number) => NumberHeader::Measure,
        Some(Kind::Date) => NumberHeader::Date,
        Some(Kind::Identifier | Kind::Phone | Kind::Postcode | Kind::Street | Kind::Text) => {
            NumberHeader::Code
        }
        _ => NumberHeader::Unknown,
    }
}
