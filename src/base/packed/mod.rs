//! Collections that keep millions of short lists or strings in one allocation.
//!
//! A `Vec<Vec<T>>` or `Vec<String>` would spend more memory on pointers than on data, and scatter
//! the data. Large runs mostly wait for memory, so these collections can also [`prefetch()`] an
//! entry.

mod id_map;
mod interner;
mod keyed_lists;
mod lists;
mod numbering;
mod offsets;
mod prefetch;
mod strings;

pub(crate) use id_map::IdMap;
pub(crate) use interner::Interner;
pub(crate) use keyed_lists::KeyedLists;
pub(crate) use lists::Lists;
pub(crate) use prefetch::prefetch;
pub(crate) use strings::Strings;
