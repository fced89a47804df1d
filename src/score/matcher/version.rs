//! The mark on all that is derived from records and then kept.

use serde::{Deserialize, Serialize};

use crate::config::lexicon;

/// The version of the code that turns records into cleaned values, keys, frequencies and levels.
///
/// Raise it with any change that gives some record other ones. Each store then makes its index
/// again from its records, so no old cleaner has to be kept. A change to the lexicon needs no new
/// version.
pub(crate) const CODE_VERSION: u32 = 4;

/// The code and the words that derived something.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DerivedBy {
    version: u32,
    /// In hexadecimal, as not every reader of JSON keeps 64 bits.
    lexicon: String,
}

/// The first version left no mark.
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
