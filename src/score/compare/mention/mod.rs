//! Judges how strongly a query, such as "EFT TARN MARINE COLL 4471", mentions one of a register's
//! names.
//!
//! Deduplication compares two names on equal terms. A query is different, because it may also hold
//! a department, a town or a reference, or be cut short. So the name is first found in the query
//! ([`span`]), and the query's other words count by where they stand and by how often queries add
//! them. A name model's mention trees score the resulting [`features`].
//!
//! A query may instead be another name for the entry, such as a former or a translated one. A
//! second set of trees scores that, and relies on the features of the [`whole`] query.

mod features;
mod rivals;
mod span;
mod surroundings;
mod weigh;
mod whole;

pub(crate) use features::MentionFeatures;
pub(crate) use rivals::Rivals;
pub(crate) use span::Mention;
pub(crate) use surroundings::{Holder, Surroundings};
pub(crate) use weigh::{FeatureRows, Readings};

/// Returns a mask in which the bits of a range of positions are set.
pub(crate) fn mask_of(positions: std::ops::Range<usize>) -> u64 {
    let below = |end: usize| u64::MAX.checked_shr(u64::BITS - end as u32).unwrap_or(0);
    below(positions.end) & !below(positions.start)
}

/// Yields the positions of the bits that are set in a mask, from the lowest.
fn positions_in(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}
