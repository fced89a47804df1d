//! Tables that are a part or a view of something larger: a store's batch, a Spark worker's
//! partition, a few records for scoring, or an excerpt. Each must read as the whole would.

mod amend;
pub(super) mod batch;
mod excerpt;
pub(super) mod layouts;
pub(super) mod partition;
pub(super) mod records;
mod views;
