//! Blocking keys. Two profiles that have the same key are in the same block, and so are compared.
//!
//! This is the one key generator: a run in memory, a store and Spark all call it. A key is a hash
//! of cleaned text and never of a value's number, so it is the same in whatever company a profile
//! is prepared. That lets a store find a new record's partners without reading the earlier records.

use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::blocks::{Cap, Proposal};
use super::long_lists::{LEADING_NAMES, is_name};
use super::recipes;
use crate::base::ids::{ProfileId, ValueId};
use crate::base::packed::{KeyedLists, Lists};
use crate::base::seeded::{hash_text, mix};
use crate::config::{Config, KeyPart, KeyRule, Rule};
use crate::prepare::field::{Field, Profiles, key_recipes};

/// The most keys that one rule gives a profile. A profile has a key for each combination of its
/// values, so three names and two postcodes make six keys.
const MOST_KEYS: usize = 64;

/// The salt in the keys of texts that have embeddings. It cannot clash with a key rule's salt,
/// which is the rule's position counted from 1.
const MEANING_SALT: u64 = 0;

/// The hash that names a block, with the limit on that block's size.
#[derive(Clone, Copy)]
pub(crate) struct BlockKey {
    pub hash: u64,
    pub cap: Cap,
}

impl BlockKey {
    /// Shortens the key to the 32 bits that a store keeps. Two blocks whose short keys collide only
    /// cost a few more comparisons.
    pub(super) fn short(self) -> u32 {
        self.hash as u32
    }
}

/// How many copies of a record are all compared with each other under one exact key. Past that,
/// each is compared with the next, which is enough to join them.
const EXACT_KEY_CAP: usize = 4;

/// Computes the blocking keys of prepared profiles, for every rule and exact key of a config.
pub(crate) struct KeyGenerator<'a> {
    functions: Vec<KeyFunction<'a>>,
}

impl<'a> KeyGenerator<'a> {
    /// Prepares a key function for each rule. A rule that searches for similar values gets a key
    /// for each whole value, and its search later links those blocks to each other.
    pub fn new(config: &Config, profiles: &'a Profiles) -> Self {
        let mut functions = Vec::new();
        for (rule, position) in config.blocking.iter().zip(1..) {
            let fields: Vec<&Field> =
                recipes(rule, config).iter().map(|recipe| &profiles[recipe]).collect();
            let by_value = |salt, max_size| {
                KeyFunction::of_whole_value(fields[0], salt, Cap::splitting(max_size))
            };
            functions.push(match rule {
                Rule::Key(rule) => KeyFunction::of_rule(rule, config, &fields, position),
                Rule::Semantic(rule) => by_value(MEANING_SALT, rule.max_size),
                Rule::Canopies(search) => by_value(search_salt(rule), search.max_size),
                Rule::Neighbours(search) => by_value(search_salt(rule), search.max_size),
            });
        }
        for (recipe, position) in key_recipes(config).zip(0_u64..) {
            // Each exact key is hashed with two salts, so that a chance collision with a large
            // block cannot hide a duplicate.
            for salt in [!(2 * position), !(2 * position + 1)] {
                functions.push(KeyFunction::of_whole_value(
                    &profiles[&recipe],
                    salt,
                    Cap::splitting(EXACT_KEY_CAP),
                ));
            }
        }
        Self { functions }
    }

    /// Drops the keys of the canopy and neighbour rules, for a caller whose own search already
    /// pairs the profiles that share a value.
    pub fn without_searches(mut self, config: &Config) -> Self {
        let mut rules = config.blocking.iter();
        self.functions
            .retain(|_| !matches!(rules.next(), Some(Rule::Canopies(_) | Rule::Neighbours(_))));
        self
    }

    pub fn keys(&self, profile: ProfileId) -> impl Iterator<Item = BlockKey> {
        self.functions.iter().flat_map(move |function| {
            function.hashes(profile).into_iter().map(|hash| BlockKey { hash, cap: function.cap })
        })
    }

    /// Lists the members of each block that some profiles are in, as a store keeps them. In the
    /// store, the profiles have consecutive ids from `first` on.
    pub fn stored_blocks(&self, profiles: &[ProfileId], first: ProfileId) -> KeyedLists {
        let fill = |(): &mut (), at: usize, keys: &mut Vec<u32>| {
            keys.extend(self.keys(profiles[at]).map(BlockKey::short));
        };
        let keys = Lists::build(profiles.len(), || (), fill);
        KeyedLists::of_pairs(keys.entries::<u32>().map(|(at, &key)| (key, first.0 + at)))
    }
}

/// Computes a profile's keys under one rule.
struct KeyFunction<'a> {
    /// A number that is hashed into every key, so that different rules' keys differ.
    salt: u64,
    parts: Vec<Part<'a>>,
    cap: Cap,
}

/// One column of a key, or the first characters of one.
struct Part<'a> {
    field: &'a Field,
    /// The hash of each of the field's values, or of the value's prefix if the key takes only that.
    hashes: Vec<u64>,
    /// If a profile has a list of values, only the first so many make keys.
    most_values: usize,
}

impl<'a> Part<'a> {
    fn new(field: &'a Field, prefix: Option<usize>) -> Self {
        let hash = |value: ValueId| {
            let text = &field.values[value];
            let end = prefix.and_then(|length| text.char_indices().nth(length));
            hash_text(end.map_or(text, |(end, _)| &text[..end]))
        };
        Self {
            field,
            hashes: ValueId::par_all(field.values.len()).map(hash).collect(),
            most_values: usize::MAX,
        }
    }
}

impl<'a> KeyFunction<'a> {
    fn of_rule(rule: &KeyRule, config: &Config, fields: &[&'a Field], salt: u64) -> Self {
        let part = |(part, field): (&KeyPart, &&'a Field)| match *part {
            KeyPart::Prefix { prefix, .. } if is_name(part.column(), config) => {
                Part { most_values: LEADING_NAMES, ..Part::new(field, Some(prefix)) }
            }
            KeyPart::Prefix { prefix, .. } => Part::new(field, Some(prefix)),
            KeyPart::Whole(_) | KeyPart::Derived(_) => Part::new(field, None),
        };
        let parts = rule.parts().iter().zip(fields).map(part).collect();
        Self { salt, parts, cap: Cap::new(rule.max_size, rule.oversize) }
    }

    fn of_whole_value(field: &'a Field, salt: u64, cap: Cap) -> Self {
        Self { salt, parts: vec![Part::new(field, None)], cap }
    }

    /// Computes a profile's keys. A profile that lacks any part of the key has none.
    fn hashes(&self, profile: ProfileId) -> SmallVec<[u64; 4]> {
        let mut keys: SmallVec<[u64; 4]> = smallvec![self.salt];
        for Part { field, hashes, most_values } in &self.parts {
            let values = field.values_of(profile);
            let values = &values[..values.len().min(*most_values)];
            if let ([key], &[value]) = (&mut keys[..], values) {
                *key = extend(*key, hashes[value]);
                continue;
            }
            let longer = values
                .iter()
                .flat_map(|&value| keys.iter().map(move |&key| extend(key, hashes[value])));
            keys = longer.take(MOST_KEYS).collect();
        }
        keys
    }
}

/// Groups the profiles of a run in memory into the blocks of one key rule.
pub(super) fn propose(rule: &KeyRule, config: &Config, fields: &[&Field]) -> Proposal {
    let members = match rule.parts()[..] {
        // The field has grouped equal values already, so their keys need not be made.
        [KeyPart::Whole(_) | KeyPart::Derived(_)] => {
            let by_value = fields[0].profiles_by_value();
            by_value
                .iter()
                .filter(|block| block.len() > 1)
                .map(|block| block.iter().copied())
                .collect()
        }
        _ => {
            let function = KeyFunction::of_rule(rule, config, fields, 0);
            let keys_of =
                |profile| function.hashes(profile).into_iter().map(move |key| (key, profile));
            let mut keyed = Vec::with_capacity(fields[0].profiles().count());
            fields[0].profiles().for_each(|profile| keyed.extend(keys_of(profile)));
            keyed.par_sort_unstable_by_key(|&(key, profile)| {
                u128::from(key) << 32 | u128::from(profile.0)
            });
            keyed.dedup();
            let blocks = keyed.chunk_by(|a, b| a.0 == b.0).filter(|block| block.len() > 1);
            blocks.map(|block| block.iter().map(|&(_, profile)| profile)).collect()
        }
    };
    Proposal::new(members, Cap::new(rule.max_size, rule.oversize))
}

/// Returns the salt for a searching rule's keys. It depends only on the column, so two rules that
/// search one column share their blocks.
fn search_salt(rule: &Rule) -> u64 {
    hash_text(rule.columns()[0])
}

/// Returns the 32-bit key of the block that holds a value's profiles, under a canopy or neighbour
/// rule.
pub(super) fn searched_value_key(rule: &Rule, value: &str) -> u32 {
    extend(search_salt(rule), hash_text(value)) as u32
}

/// Returns the 32-bit key of the block that holds an embedded text's profiles, given the text's
/// hash.
pub(super) fn meaning_key(text: u64) -> u32 {
    extend(MEANING_SALT, text) as u32
}

#[inline]
fn extend(key: u64, part: u64) -> u64 {
    mix(mix(key) ^ part)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::Cleaner;

    fn keys_by_three_letters(texts: &[&str]) -> Vec<SmallVec<[u64; 4]>> {
        let field = Field::sample(Cleaner::Of(Kind::Verbatim), texts);
        let function = KeyFunction {
            salt: 1,
            parts: vec![Part::new(&field, Some(3))],
            cap: Cap::splitting(9),
        };
        field.profiles().map(|profile| function.hashes(profile)).collect()
    }

    #[test]
    fn a_key_follows_the_characters_of_a_prefix_and_not_the_other_profiles() {
        let keys = keys_by_three_letters(&["äöü one", "äöü two", "äöx", "", "äöx\u{1e}äöü"]);
        assert_eq!(keys[0], keys[1]);
        assert_ne!(keys[0], keys[2]);
        assert!(keys[3].is_empty());
        assert_eq!(keys[4][..], [keys[2][0], keys[0][0]]);
        assert_eq!(keys_by_three_letters(&["äöx"])[0], keys[2]);
    }
}
