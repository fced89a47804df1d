//! Shows results to people, as HTML pages and SVG charts. The earlier layers work out the data.

pub(crate) mod curve;
mod explanation;
pub(crate) mod pages;
pub(crate) mod report;
