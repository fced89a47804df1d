//! Judges a finished run: how far to trust it, why a pair matched, and how it compares with a
//! truth.
//!
//! Everything here reads a run through [`findings::Findings`] and returns data, with its plain text
//! for a terminal. The `jobs` layer opens runs and writes the files, and `present` makes the pages.

pub(crate) mod audit;
pub(crate) mod evaluate;
pub(crate) mod explain;
pub(crate) mod findings;
pub(crate) mod judge;
pub(crate) mod verdict;
