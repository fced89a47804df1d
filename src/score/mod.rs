//! Finds the pairs that are worth comparing, and gives each a match weight.

pub(crate) mod block;
pub(crate) mod compare;
pub(crate) mod matcher;
pub(crate) mod model;
pub(crate) mod splink;
