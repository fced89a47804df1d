//! Takes a query and one of a register's names, and gives how strongly the query mentions the name.
//!
//! Two records' names are equals, but a query is not a name's equal: it may hold a department, a
//! town or a reference too, or be cut short. So the name is first found in it ([`span`]), and the
//! query's other words count by where they stand and by how often queries add them. A name model's
//! mention trees score those [`features`].

mod features;
mod span;

pub(crate) use features::{Holder, MentionFeatures, Rivals, Surroundings};
pub(crate) use span::Mention;

/// A bit for each of some positions.
pub(crate) fn mask_of(positions: std::ops::Range<usize>) -> u64 {
    let below = |end: usize| u64::MAX.checked_shr(u64::BITS - end as u32).unwrap_or(0);
    below(positions.end) & !below(positions.start)
}

/// The positions of a mask's bits.
fn positions_in(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        position
    })
}
