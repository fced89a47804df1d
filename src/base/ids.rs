//! The numbers that name records, profiles, values and clusters.
//!
//! Each is a type of its own, so that one cannot be passed for another, and is as small and as
//! quick as the `u32` in it. Each indexes slices, vectors and [`Lists`](crate::base::packed::Lists)
//! directly, and is saved as a plain number.

use std::hash::Hash;

/// A number that can index a list. Plain `u32` counts too, for numbers that never leave their
/// module.
pub(crate) trait Id: Copy + Ord + Hash + Default + Send + Sync {
    fn from_index(index: usize) -> Self;

    fn into_index(self) -> usize;
}

impl Id for u32 {
    #[inline(always)]
    fn from_index(index: usize) -> Self {
        index as u32
    }

    #[inline(always)]
    fn into_index(self) -> usize {
        self as usize
    }
}

macro_rules! id_type {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        $visibility struct $name(pub u32);

        #[allow(dead_code, reason = "not every type needs every method")]
        impl $name {
            /// Stands for no id, where an `Option` would double the size. It sorts after every real
            /// id.
            pub const NONE: Self = Self(u32::MAX);

            #[inline(always)]
            pub fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            pub fn index(self) -> usize {
                self.0 as usize
            }

            /// Returns the first `count` ids, in order.
            pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..count as u32).map(Self)
            }

            /// Returns the first `count` ids as a parallel iterator.
            pub fn par_all(count: usize) -> impl rayon::iter::IndexedParallelIterator<Item = Self> {
                use rayon::prelude::*;
                (0..count as u32).into_par_iter().map(Self)
            }

            /// Pairs each item with an id, counting from zero as `enumerate` does.
            pub fn each<I: IntoIterator>(items: I) -> std::iter::Zip<$crate::base::ids::Counter<Self>, I::IntoIter> {
                $crate::base::ids::Counter::default().zip(items)
            }
        }

        impl $crate::base::ids::Id for $name {
            #[inline(always)]
            fn from_index(index: usize) -> Self {
                Self::new(index)
            }

            #[inline(always)]
            fn into_index(self) -> usize {
                self.index()
            }
        }

        $crate::base::ids::id_type!(@index $name for [T]);
        $crate::base::ids::id_type!(@index $name for Vec<T>);
    };
    (@index $name:ident for $list:ty) => {
        impl<T> std::ops::Index<$name> for $list {
            type Output = T;

            #[inline(always)]
            fn index(&self, id: $name) -> &T {
                &self[id.index()]
            }
        }

        impl<T> std::ops::IndexMut<$name> for $list {
            #[inline(always)]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}
pub(crate) use id_type;

id_type! {
    /// Names a record: by its row in a table, or by the lasting number that a store gave it.
    pub(crate) RecordId
}

id_type! {
    /// Names a profile. A profile stands for all the records that are equal after cleaning.
    pub(crate) ProfileId
}

id_type! {
    /// Names one of a field's distinct cleaned values.
    pub(crate) ValueId
}

id_type! {
    /// Names an entity by its position among those of one run. Users never see this number.
    pub(crate) EntityId
}

id_type! {
    /// An entity's `cluster_id`, as users see it. These count from 1.
    pub(crate) ClusterId
}

impl ClusterId {
    /// The cluster of a store's record that has not been clustered yet.
    pub const UNASSIGNED: Self = Self(0);

    pub fn is_assigned(self) -> bool {
        self != Self::UNASSIGNED
    }
}

impl std::fmt::Display for ClusterId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// A pair of profiles that may be compared.
pub(crate) type Pair = (ProfileId, ProfileId);

pub(crate) type RecordPair = (RecordId, RecordId);

/// Returns two things with the lower first.
#[inline]
pub(crate) fn ordered<T: Ord + Copy>(a: T, b: T) -> (T, T) {
    (a.min(b), a.max(b))
}

/// An endless iterator over the ids of one type, from zero.
#[derive(Clone, Default)]
pub(crate) struct Counter<I>(I);

impl<I: Id> Iterator for Counter<I> {
    type Item = I;

    #[inline(always)]
    fn next(&mut self) -> Option<I> {
        let next = I::from_index(self.0.into_index() + 1);
        Some(std::mem::replace(&mut self.0, next))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}
