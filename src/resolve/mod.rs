//! Turns scored pairs and people's decisions into entities, with one merged row for each.

pub(crate) mod cluster;
pub(crate) mod labels;
pub(crate) mod merge;
