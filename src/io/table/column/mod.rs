//! Conversions of a single column: to text and back, to its distinct values, and to a choice of its
//! rows.
//!
//! Loops over rows read the Arrow arrays directly, because `polars-core` is built without
//! optimisation and its own accessors are slow.

pub(super) mod calendar;
pub(super) mod dictionary;
pub(super) mod foreign;
pub(super) mod gather;
pub(super) mod stored;
pub(super) mod text;
pub(super) mod typed;
