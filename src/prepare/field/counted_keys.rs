//! Says which keys a value adds to each kind of count. Workers on Spark use this to count values
//! that they hold only as text, and to look those counts up again.

use super::{Counted, Starts, Words, gram_hashes};
use crate::base::seeded::hash_text;

impl Counted {
    /// Returns the hashes that a value is counted under, such as those of its words. A hash is
    /// repeated if its word is.
    pub fn keys(self, value: &str) -> Vec<u64> {
        match self {
            Self::ValuesPerWord | Self::OwnersPerWord => Words::hashes(value),
            Self::ValuesPerGram(length) => gram_hashes(value, length).collect(),
            Self::OwnersPerValue | Self::RowsPerValue => vec![hash_text(value)],
            Self::ValuesPerStart => Starts::hashes(value),
            Self::ValuesPastStart => {
                Starts::hashes(value).split_last().map_or(Vec::new(), |(_, shorter)| shorter.into())
            }
            Self::Holders(_) => Vec::new(),
        }
    }
}
