//! The names that a config lists as standing in for many organisations, such as a clearing account.
//!
//! These names are the only values from records that a config or a model holds. Where values must
//! be hidden, each name is replaced by a digest of its cleaned form, which matches the same
//! records.

use foldhash::HashSet;
use sha2::{Digest, Sha256};

use super::clean::organisation;
use super::clean::vocabulary::Vocabulary;
use crate::config::Config;

const DIGEST_PREFIX: &str = "sha256:";

#[derive(Default)]
pub(crate) struct StandIns {
    names: HashSet<String>,
    digests: HashSet<u128>,
}

impl StandIns {
    pub fn of(config: &Config, vocabulary: &Vocabulary) -> Self {
        let of_comparison =
            config.organisation_names().into_iter().flat_map(|names| &names.stand_ins);
        let mut stand_ins = Self::default();
        for entry in of_comparison.chain(&config.words.stand_ins) {
            match read_digest(entry) {
                Some(digest) => stand_ins.digests.extend([digest]),
                None => stand_ins.names.extend(cleaned(entry, vocabulary)),
            }
        }
        stand_ins
    }

    /// Returns whether a cleaned name is one of the stand-ins.
    pub fn contains(&self, name: &str) -> bool {
        !self.names.is_empty() && self.names.contains(name)
            || !self.digests.is_empty() && self.digests.contains(&digest_of(name))
    }

    /// Replaces each stand-in in the config with its digest, if `is_secret` accepts its cleaned
    /// name.
    pub fn hide(config: &mut Config, is_secret: impl Fn(&str) -> bool) {
        let vocabulary = Vocabulary::new(&config.words);
        let of_comparisons = config.comparisons.iter_mut().flat_map(|names| &mut names.stand_ins);
        let entries = of_comparisons.chain(&mut config.words.stand_ins);
        for entry in entries.filter(|entry| read_digest(entry).is_none()) {
            if let Some(name) = cleaned(entry, &vocabulary).filter(|name| is_secret(name)) {
                *entry = format!("{DIGEST_PREFIX}{:032x}", digest_of(&name));
            }
        }
    }

    /// Replaces every stand-in with its digest, if the config asks for values to be hidden.
    pub fn hide_if_asked(config: &mut Config) {
        if config.output.hide_values {
            Self::hide(config, |_| true);
        }
    }
}

fn cleaned(name: &str, vocabulary: &Vocabulary) -> Option<String> {
    organisation::parse(name, vocabulary).names.into_iter().next()
}

fn digest_of(name: &str) -> u128 {
    u128::from_be_bytes(Sha256::digest(name).as_chunks().0[0])
}

fn read_digest(entry: &str) -> Option<u128> {
    u128::from_str_radix(entry.strip_prefix(DIGEST_PREFIX)?, 16).ok()
}
