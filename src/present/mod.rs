//! Shows results to people, as HTML pages.

pub(crate) mod pages;
pub(crate) mod report;
