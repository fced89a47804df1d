//! Takes a part of a larger input, and gives a table that reads as the whole would: a store's
//! batch, a worker's partition, or records given one by one; or a view of a table.

mod amend;
pub(super) mod batch;
mod excerpt;
pub(super) mod partition;
pub(super) mod records;
mod views;
