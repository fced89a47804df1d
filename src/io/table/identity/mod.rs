//! Takes flat records, and gives what tells them apart: ids, the canonical order, and a digest of
//! their values.
//!
//! None of these depends on the order of the rows, unless ids are row numbers.

pub(super) mod digest;
pub(super) mod directory;
pub(super) mod ids;
pub(super) mod row_hash;
pub(super) mod whole_number;
