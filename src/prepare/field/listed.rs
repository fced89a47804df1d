//! Lists of names or words in a config, which may have come from the records.
//!
//! They are the only values from records that a config or a model holds. Where values must be
//! hidden, each entry is replaced by a digest of its cleaned form, which matches the same records.

use foldhash::HashSet;
use sha2::{Digest, Sha256};

const DIGEST_PREFIX: &str = "sha256:";

#[derive(Default)]
pub(crate) struct Listed {
    texts: HashSet<String>,
    digests: HashSet<u128>,
}

impl Listed {
    pub fn new<'a>(
        entries: impl Iterator<Item = &'a String>,
        clean: impl Fn(&str) -> Option<String>,
    ) -> Self {
        let mut listed = Self::default();
        for entry in entries {
            match read_digest(entry) {
                Some(digest) => listed.digests.extend([digest]),
                None => listed.texts.extend(clean(entry)),
            }
        }
        listed
    }

    /// Returns whether a cleaned text is listed.
    pub fn contains(&self, text: &str) -> bool {
        !self.texts.is_empty() && self.texts.contains(text)
            || !self.digests.is_empty() && self.digests.contains(&digest_of(text))
    }

    /// Replaces an entry with the digest of what `secret` returns for it, if that is anything.
    pub fn hide(entry: &mut String, secret: impl Fn(&str) -> Option<String>) {
        if let Some(text) = read_digest(entry).is_none().then(|| secret(entry)).flatten() {
            *entry = format!("{DIGEST_PREFIX}{:032x}", digest_of(&text));
        }
    }
}

fn digest_of(text: &str) -> u128 {
    u128::from_be_bytes(Sha256::digest(text).as_chunks().0[0])
}

fn read_digest(entry: &str) -> Option<u128> {
    u128::from_str_radix(entry.strip_prefix(DIGEST_PREFIX)?, 16).ok()
}
