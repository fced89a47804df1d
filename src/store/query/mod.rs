//! Takes a question about a store, and gives counts, a record's history or the whole store as a
//! run.
//!
//! Each answer is of one committed state, and none changes the store.

pub(super) mod counts;
pub(super) mod history;
pub(super) mod moves;
pub(super) mod run;
