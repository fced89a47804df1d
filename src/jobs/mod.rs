//! Runs the earlier layers in order, for a dedupe, a link, a match or a run on Spark.

mod assessment;
pub mod distributed;
pub(crate) mod lookup;
pub(crate) mod pipeline;
