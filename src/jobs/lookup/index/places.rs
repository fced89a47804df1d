//! Takes a query, and gives the register's towns and wider areas that it names.

use foldhash::HashSet;

use crate::prepare::field::{Field, Query, phrase_hash};
use crate::score::compare::mention::mask_of;

/// The positions of the two kinds of place in whatever has one of each.
pub(in crate::jobs::lookup) const TOWN: usize = 0;
pub(in crate::jobs::lookup) const AREA: usize = 1;

const LONGEST_PLACE: usize = 4;

/// The hashes of the names of towns, then of areas.
pub(in crate::jobs::lookup) struct Places([HashSet<u64>; 2]);

pub(in crate::jobs::lookup) struct NamedPlace {
    pub hash: u64,
    /// A bit for each of the query's words that names it.
    pub words: u64,
}

impl Places {
    pub fn new(fields: [&Field; 2]) -> Self {
        Self(fields.map(|field| field.values.iter().map(phrase_hash).collect()))
    }

    pub fn has_area(&self, hash: u64) -> bool {
        self.0[AREA].contains(&hash)
    }

    pub fn named_in(&self, query: &Query) -> [Vec<NamedPlace>; 2] {
        self.0.each_ref().map(|places| {
            let phrases = query.phrases(LONGEST_PLACE).take_while(|_| !places.is_empty());
            let named = phrases.filter(|(_, hash)| places.contains(hash));
            named.map(|(positions, hash)| NamedPlace { hash, words: mask_of(positions) }).collect()
        })
    }
}
