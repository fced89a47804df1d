//! Takes a batch and its config, and gives what has become of each record.
//!
//! A batch that looks like an old file, a cut one or one with other ids is refused before anything
//! is matched.

mod absent_columns;
pub(super) mod alignment;
pub(super) mod changes;
pub(super) mod config;
pub(super) mod drift;
pub(super) mod gates;
mod presence;
