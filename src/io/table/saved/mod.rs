//! Takes a table, and gives a form that outlasts its inputs: a run's snapshot, or a store's JSON
//! lists.
//!
//! Both come back with the values and types that went in.

pub(super) mod decoder;
pub(super) mod json_rows;
pub(super) mod schema;
pub(super) mod snapshot;
