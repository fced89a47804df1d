//! What tells records apart: their ids, their canonical order, and digests of their values.
//!
//! None of these depends on the order of the rows, except ids that are row numbers.

pub(super) mod digest;
pub(super) mod directory;
pub(super) mod ids;
pub(super) mod row_hash;
pub(super) mod whole_number;
