//! Saves the clusters that a run found: their ids, the log of merges and splits, and the review
//! queue.
//!
//! Other systems refer to an entity by its cluster id, so ids must last. An id is never given to
//! another entity, and an id that a merge retires points to the id that took its place.

mod ids;
pub(super) mod moves;
pub(super) mod queue;
pub(super) mod write;
