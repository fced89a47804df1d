//! Small tools that every layer uses: errors, typed ids, packed lists, stable hashes and the
//! spelling of numbers.

pub(crate) mod clock;
pub(crate) mod directions;
pub(crate) mod error;
pub(crate) mod grid;
pub(crate) mod ids;
pub(crate) mod naming;
pub(crate) mod numbers;
pub(crate) mod packed;
pub(crate) mod seeded;
