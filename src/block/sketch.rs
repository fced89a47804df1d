//! What blocking reads of a profile, as hashes. A store keeps them, so that a later record finds its
//! partners without the earlier ones being read.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::blocks::Cap;
use super::key::MOST_KEYS;
use super::search::memory::{MANY_VALUES, RAREST};
use super::{canopy, recipes};
use crate::config::{Config, KeyPart, Oversize, Rule};
use crate::field::{CountTable, Counted, Field, Profiles, gram_hashes, idf, key_recipes};
use crate::packed::Lists;
use crate::seeded::{hash_text, mix};

/// Profiles must be counted by a census that blocking has been through.
pub(crate) struct Sketcher<'a> {
    keys: Vec<Keying<'a>>,
    pub(super) searches: Vec<Search<'a>>,
}

struct Keying<'a> {
    salt: u64,
    /// Each with the length of its prefix.
    parts: Vec<(&'a Field, usize)>,
    cap: Cap,
}

/// A rule that looks for near values. A value's nearest stand in for its canopy.
pub(super) struct Search<'a> {
    pub field: &'a Field,
    pub count: usize,
    pub least: f32,
    pub cap: Cap,
    key_salt: u64,
    feature_salt: u64,
    /// None where the features are words.
    gram_length: Option<usize>,
    count_table: Arc<CountTable>,
}

/// A value as a search sees it.
pub(super) struct Term {
    /// That of the block of profiles that hold it.
    pub key: u32,
    pub norm: f32,
    /// From the rarest.
    pub features: Vec<Feature>,
}

#[derive(Clone, Copy)]
pub(super) struct Feature {
    pub hash: u32,
    pub holders: u32,
    pub weight: f32,
}

const WHOLE: usize = usize::MAX;
/// The salt of the texts that are embedded.
const MEANING: u64 = 0;

impl<'a> Sketcher<'a> {
    pub fn new(config: &Config, profiles: &'a Profiles) -> Self {
        let (mut keys, mut searches) = (Vec::new(), Vec::new());
        for (rule, salt) in config.blocking.iter().zip(1..) {
            let fields: Vec<&Field> = recipes(rule, config).iter().map(|recipe| &profiles[recipe]).collect();
            if let Rule::Key(rule) = rule {
                let length =
                    |part: &KeyPart| if let KeyPart::Prefix { prefix, .. } = part { *prefix } else { WHOLE };
                let parts = fields.into_iter().zip(rule.columns.iter().map(length)).collect();
                keys.push(Keying { salt, parts, cap: Cap::new(rule.max_size, rule.oversize) });
            } else if let Rule::Semantic(rule) = rule {
                keys.push(Keying {
                    salt: MEANING,
                    parts: vec![(fields[0], WHOLE)],
                    cap: Cap::new(rule.max_size, Oversize::Split),
                });
            } else if let Some(search) = Search::of(rule, fields[0], salt) {
                keys.push(Keying {
                    salt: search.key_salt,
                    parts: vec![(search.field, WHOLE)],
                    cap: search.cap,
                });
                searches.push(search);
            }
        }
        for (recipe, position) in key_recipes(config).zip(0..) {
            // Two hashes, so that a chance collision with a large block cannot hide a duplicate.
            for salt in [2 * position, 2 * position + 1] {
                keys.push(Keying {
                    salt: !salt,
                    parts: vec![(&profiles[&recipe], WHOLE)],
                    cap: Cap::new(4, Oversize::Split),
                });
            }
        }
        Self { keys, searches }
    }

    /// The same, without the rules that search.
    pub fn of_keys(config: &Config, profiles: &'a Profiles) -> Self {
        let Self { mut keys, searches } = Self::new(config, profiles);
        keys.retain(|keying| searches.iter().all(|search| search.key_salt != keying.salt));
        Self { keys, searches: Vec::new() }
    }

    /// The blocks that a profile is in, as a store keeps their keys.
    pub(super) fn blocks(&self, profile: u32) -> impl Iterator<Item = (u32, Cap)> {
        self.whole_keys(profile).map(|(key, cap)| (key as u32, cap))
    }

    pub fn whole_keys(&self, profile: u32) -> impl Iterator<Item = (u64, Cap)> {
        self.keys.iter().flat_map(move |Keying { salt, parts, cap }| {
            let mut keys: SmallVec<[u64; 4]> = smallvec![*salt];
            for &(field, length) in parts {
                let values = field.codes(profile).iter().map(|&code| prefix(&field.values[code], length));
                keys = values
                    .flat_map(|value| keys.iter().map(|&key| extend(key, value)))
                    .take(MOST_KEYS)
                    .collect();
            }
            keys.into_iter().map(|key| (key, *cap))
        })
    }

    /// For each of some profiles, the keys of its blocks.
    pub fn keys(&self, profiles: &[u32]) -> Lists<u32> {
        Lists::build(
            profiles.len(),
            || (),
            |(), at, keys| {
                keys.extend(self.blocks(profiles[at]).map(|(key, _)| key));
                keys.sort_unstable();
                keys.dedup();
            },
        )
    }

    /// An entry for each value that each search sees.
    pub fn vocabulary(&self) -> Lists<u32> {
        let mut all = Lists::default();
        for search in &self.searches {
            let entry =
                |(): &mut (), code, entry: &mut Vec<u32>| entry.extend(search.term(code as u32).entry());
            all.append(&Lists::build(search.field.values.len(), || (), entry));
        }
        all
    }
}

impl<'a> Search<'a> {
    fn of(rule: &Rule, field: &'a Field, feature_salt: u64) -> Option<Self> {
        let (gram_length, count_table, count, least, max_size) = match rule {
            Rule::Canopies(rule) => {
                let count_table = field.count_table(Counted::ValuesPerWord)?;
                let count = canopy::neighbours(rule, count_table.total as usize);
                (None, count_table, count, 1.0 - rule.eps, rule.max_size)
            }
            Rule::Neighbours(rule) => {
                let counted = |length| Some((length, field.count_table(Counted::ValuesPerGram(length))?));
                let (length, count_table) = counted(4).or_else(|| counted(3))?;
                (Some(length), count_table, rule.count, rule.min_similarity, rule.max_size)
            }
            Rule::Key(_) | Rule::Semantic(_) => return None,
        };
        let (key_salt, cap) = (hash_text(rule.columns()[0]), Cap::new(max_size, Oversize::Split));
        Some(Self {
            field,
            count,
            least: least as f32,
            cap,
            key_salt,
            feature_salt,
            gram_length,
            count_table,
        })
    }

    /// How many values the census saw.
    pub fn values(&self) -> usize {
        self.count_table.total as usize
    }

    pub fn term(&self, code: u32) -> Term {
        let value = &self.field.values[code];
        let counted = |hash: u64| (self.count_table.get(hash), hash);
        let mut counted: Vec<(u32, u64)> = match self.gram_length {
            Some(length) => gram_hashes(value, length).map(counted).collect(),
            None => {
                let words = self.field.words();
                words.of_value[code].iter().map(|word| counted(words.hash(word.number))).collect()
            }
        };
        counted.sort_unstable();
        counted.dedup();
        counted.truncate(if self.values() > MANY_VALUES { RAREST } else { 8 * RAREST });
        let feature = |(holders, hash): (u32, u64)| Feature {
            hash: mix(hash ^ self.feature_salt) as u32,
            holders,
            weight: idf(holders, self.count_table.total.max(1)),
        };
        let features: Vec<Feature> = counted.into_iter().map(feature).collect();
        let norm = features.iter().map(|feature| feature.weight.powi(2)).sum::<f32>().sqrt();
        Term { key: extend(self.key_salt, value) as u32, norm, features }
    }
}

impl Term {
    /// As it is stored: its key, its norm, and its features' hashes.
    pub fn entry(&self) -> Vec<u32> {
        [self.key, self.norm.to_bits()]
            .into_iter()
            .chain(self.features.iter().map(|feature| feature.hash))
            .collect()
    }
}

/// The key of the block of an embedded text, from its hash.
pub(super) fn meaning_key(text: u64) -> u32 {
    mix(mix(MEANING) ^ text) as u32
}

fn extend(key: u64, value: &str) -> u64 {
    mix(mix(key) ^ hash_text(value))
}

fn prefix(value: &str, length: usize) -> &str {
    let end = (length < value.len()).then(|| value.char_indices().nth(length)).flatten();
    end.map_or(value, |(end, _)| &value[..end])
}
