//! Takes many small lists or strings, and keeps them in one allocation, addressed by number.

mod interner;
mod lists;
mod numbering;
mod offsets;
mod prefetch;
mod sort;
mod strings;

pub(crate) use interner::Interner;
pub(crate) use lists::Lists;
pub(crate) use prefetch::prefetch;
pub(crate) use sort::sort_by_key;
pub(crate) use strings::Strings;
