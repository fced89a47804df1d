//! Sets a name that is found in a query against the names of the query's other candidates.

use super::Mention;

/// How well the names of the other candidate entries fit the same query.
#[derive(Clone, Copy)]
pub(crate) struct Rivals {
    /// The best [`Mention::balance`] of any rival name.
    pub(super) balance: f32,
    /// Of the rival names that are found whole and cover more of the query than this name does, the
    /// greatest summed rarity of paired words.
    pub(super) longer: f32,
    /// As `longer`, for whole rival names that share some of this name's words in the query but do
    /// not extend them.
    pub(super) overlapping: f32,
    /// As `longer`, for whole rival names that lie before this name in the query.
    pub(super) before: f32,
    /// As `longer`, for whole rival names that lie after this name in the query.
    pub(super) after: f32,
    /// How many rival names pair every word of the query that this name pairs.
    pub(super) as_good: u32,
    /// The best [`Mention::cosine`] of any rival name.
    pub(super) cosine: f32,
    /// A bit for each of the query's words that some rival name pairs.
    pub(super) paired: u64,
}

/// The lowest balance that the best rival is taken to have, and its balance if there is no rival.
const LEAST_RIVAL_BALANCE: f32 = -3.0;

impl Rivals {
    pub fn of<'a>(mention: &Mention, others: impl Iterator<Item = &'a Mention<'a>>) -> Self {
        let mut rivals = Self {
            balance: LEAST_RIVAL_BALANCE,
            longer: 0.0,
            overlapping: 0.0,
            before: 0.0,
            after: 0.0,
            as_good: 0,
            cosine: 0.0,
            paired: 0,
        };
        for other in others {
            let includes = other.paired & mention.paired == mention.paired;
            rivals.balance = rivals.balance.max(other.balance());
            rivals.as_good += u32::from(includes);
            rivals.cosine = rivals.cosine.max(other.cosine());
            rivals.paired |= other.paired;
            let most = match other.paired & mention.paired {
                _ if !other.is_whole() => continue,
                0 if other.span.start < mention.span.start => &mut rivals.before,
                0 => &mut rivals.after,
                _ if includes && other.paired != mention.paired => &mut rivals.longer,
                _ => &mut rivals.overlapping,
            };
            *most = most.max(other.alignment.shared);
        }
        rivals
    }
}
