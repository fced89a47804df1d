//! Takes the clusters that a run found, and writes their ids, the log and the review queue.
//!
//! An id is never used twice, unless the sync that gave it is undone, and one that is retired leads to an id that is in use.

mod ids;
pub(super) mod moves;
pub(super) mod queue;
pub(super) mod write;
