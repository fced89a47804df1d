//! Judges a finished run: how far to trust it, why a pair matched, and how it compares with a truth.

pub(crate) mod audit;
pub(crate) mod evaluate;
pub(crate) mod explain;
pub(crate) mod findings;
pub(crate) mod verdict;
