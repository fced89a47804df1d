//! Brings a batch into a store, up to the point where it can be matched.
//!
//! A batch that looks like an old file, a cut one or one with other ids is refused on the way.

mod absent_columns;
pub(super) mod alignment;
pub(super) mod changes;
pub(super) mod config;
pub(super) mod drift;
pub(super) mod gates;
mod presence;
