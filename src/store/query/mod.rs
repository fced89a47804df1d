//! The questions that can be asked of a store: its counts, a record's history and moves, and the
//! whole store as a run.
//!
//! Each answer comes from one committed state, and none changes the store.

pub(super) mod counts;
pub(super) mod history;
pub(super) mod moves;
pub(super) mod run;
