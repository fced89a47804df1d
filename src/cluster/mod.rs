//! Weighted pairs and constraints to entities.

mod entities;
mod linkage;
mod one_to_one;
mod union_find;

pub(crate) use entities::Entities;
pub(crate) use linkage::link;
pub(crate) use one_to_one::{LOWEST_WEIGHT, assign};

/// Each profile's cluster, named after one of its members.
pub(crate) type Labels = Vec<u32>;
