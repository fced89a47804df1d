//! Recognises the register's towns and wider areas, such as counties or countries, in a query's
//! words.

use foldhash::HashSet;

use crate::prepare::field::{Field, Query, phrase_hash};
use crate::score::compare::mention::mask_of;

/// Arrays of two hold something for each kind of place. This is the position for towns.
pub(in crate::jobs::lookup) const TOWN: usize = 0;
/// Arrays of two hold something for each kind of place. This is the position for wider areas.
pub(in crate::jobs::lookup) const AREA: usize = 1;

/// A place is recognised only if its name has at most this many words.
const LONGEST_PLACE: usize = 4;

/// The hashes of the register's town names, and then those of its area names.
pub(in crate::jobs::lookup) struct Places([HashSet<u64>; 2]);

pub(in crate::jobs::lookup) struct NamedPlace {
    pub hash: u64,
    /// A mask with a bit set for each of the query's words that spell the place's name.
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
