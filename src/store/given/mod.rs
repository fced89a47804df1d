//! What a store was given or has promised: records, their versions, decisions, overrides, cluster
//! ids and the model.
//!
//! None of it depends on how values are cleaned or hashed, so it outlasts any change to those. All
//! that is in [`index`](super::index) can be made again from it.

pub(super) mod answers;
pub(super) mod decisions;
pub(super) mod departed;
pub(super) mod overrides;
pub(super) mod records;
pub(super) mod reviews;
pub(super) mod state;
pub(super) mod waiting;
