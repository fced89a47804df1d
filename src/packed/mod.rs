//! Many small lists or strings in one allocation, addressed by number.

mod lists;
mod strings;

pub(crate) use lists::Lists;
pub(crate) use strings::{Interner, Strings};
