//! Takes one column of any type, and gives it as text, as distinct values or as some of its rows;
//! and back.
//!
//! Work by the row reads the Arrow arrays directly, since Polars' own kernels are built without
//! optimisation.

pub(super) mod calendar;
pub(super) mod dictionary;
pub(super) mod foreign;
pub(super) mod gather;
pub(super) mod stored;
pub(super) mod text;
pub(super) mod typed;
