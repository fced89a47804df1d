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

/// Separates the items of a list in the list's text. A null item is written as empty text, so that
/// parallel lists, such as identifiers and their schemes, stay in step.
pub(crate) const ITEM_SEPARATOR: char = '\u{1e}';
