//! The forms in which records outlast their input files: a run's snapshot, and a store's JSON
//! lists.
//!
//! Both come back with the values and types that went in.

pub(super) mod decoder;
mod heading;
pub(super) mod json_rows;
pub(super) mod schema;
pub(super) mod snapshot;
