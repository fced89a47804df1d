//! Records which release cleaned and indexed some saved data, so that a later release knows when to
//! build it again.

use serde::{Deserialize, Serialize};

use crate::config::lexicon;

/// The version of the code that turns records into cleaned values, keys, frequencies and levels.
///
/// Raise it with any change that alters those for some record, or the layout of a store's index.
/// Each store then rebuilds its index from its records, so no old cleaner has to be kept. A change
/// to the lexicon needs no new version.
pub(crate) const CODE_VERSION: u32 = 8;

/// The versions of the code and of the word lists with which some saved data was made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DerivedBy {
    version: u32,
    /// The digest of the word lists. It is hexadecimal text, since some JSON readers lose the
    /// precision of a 64-bit number.
    lexicon: String,
}

/// Data that records no version was made by version 1.
impl Default for DerivedBy {
    fn default() -> Self {
        Self { version: 1, lexicon: String::new() }
    }
}

impl DerivedBy {
    pub fn this_release() -> Self {
        Self { version: CODE_VERSION, lexicon: format!("{:016x}", lexicon::digest()) }
    }
}
