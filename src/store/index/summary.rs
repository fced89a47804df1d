//! The few numbers that a store keeps about each profile, so that a sync can recognise, sort and
//! rank profiles without reading and cleaning their records again.

use rayon::prelude::*;

use crate::base::ids::{Pair, ProfileId};
use crate::base::seeded::{hash_text, mix};
use crate::config::{Config, Preset};
use crate::prepare::field::{Field, Profiles, alias_recipe, key_recipes, mark_recipes};
use crate::score::compare;

/// How many leading bytes of a name go into its sort key. The other bytes of the key are a hash.
const ORDER_PREFIX_BYTES: usize = 6;

/// The last word of a stored summary holds the completeness in this many low bits, then one bit for
/// `is_entry`, and then the tie.
const COMPLETENESS_BITS: u32 = 7;
const TIE_SHIFT: u32 = COMPLETENESS_BITS + 1;
const MOST_COMPLETENESS: u32 = (1 << COMPLETENESS_BITS) - 1;

#[derive(Clone, Copy)]
pub(crate) struct ProfileSummary {
    /// A hash of the profile's cleaned values. A new record with the same hash shares this profile.
    /// Zero means that the profile is never shared, even with an equal record.
    pub digest: u64,
    /// A key that sorts profiles roughly in the order of their names, and is equal for equal names.
    pub order: u64,
    /// A hash of the profile's identifiers and of the marks that rules give it, or zero if it has
    /// neither.
    pub identity: u32,
    /// How many of the profile's fields have a value. An entity is represented by its fullest
    /// record.
    pub completeness: u32,
    /// Whether the profile is a record of a distinct source.
    pub is_entry: bool,
    /// Profiles with the same tie are always clustered together, though no stored edge connects
    /// them. It is a short hash of the entity that the aliases give the profile, or zero if none.
    pub tie: u32,
}

impl ProfileSummary {
    pub(super) const WORDS: usize = 6;

    pub fn of_all(config: &Config, profiles: &Profiles) -> Vec<Self> {
        let identifiers = config
            .comparisons
            .iter()
            .filter(|comparison| comparison.preset == Some(Preset::Identifier));
        let identifiers =
            identifiers.map(|comparison| &profiles[&compare::recipes(comparison, config)[0]]);
        let identifiers = identifiers.chain(mark_recipes(config).map(|recipe| &profiles[&recipe]));
        let aliases = alias_recipe(config).map(|recipe| &profiles[&recipe]);
        // A rule may part the holders of an exact key, which are then no longer connected by their
        // cluster. A summary has room for one tie, so all such profiles get the same.
        let keys = key_recipes(config).filter(|_| !config.rules.is_empty());
        let keys = Vec::from_iter(keys.map(|recipe| &profiles[&recipe]));
        let tie_of = |profile| {
            let entity = aliases.and_then(|field| Some(&field.values[field.first(profile)?]));
            match keys[..] {
                [] => entity.map_or(0, |entity| (hash_text(entity) as u32 >> TIE_SHIFT).max(1)),
                _ => u32::from(
                    entity.is_some() || keys.iter().any(|key| key.cell(profile).is_some()),
                ),
            }
        };
        let identifiers = Vec::from_iter(identifiers.map(|field| (field, field.hashes())));
        let fields = Vec::from_iter(profiles.fields().map(|(_, field)| (field, field.hashes())));
        let summary = |profile: ProfileId| {
            let name =
                fields.first().and_then(|(field, _)| Some(&field.values[field.first(profile)?]));
            let (completeness, is_entry) =
                (profiles.completeness(profile), profiles.is_entry(profile));
            let may_collapse = !config.is_imported() && completeness > 0 && !is_entry;
            Self {
                digest: if may_collapse { digest(&fields, profile) } else { 0 },
                order: name.map_or(u64::MAX, order),
                identity: digest(&identifiers, profile) as u32,
                completeness: MOST_COMPLETENESS.min(completeness as u32),
                is_entry,
                tie: tie_of(profile),
            }
        };
        ProfileId::par_all(profiles.len()).map(summary).collect()
    }

    /// Zeroes the digests of equal profiles that a decision is about. They then stay separate
    /// profiles, and no later record is taken for a copy of either.
    pub fn keep_apart(summaries: &mut [Self], decided: impl Iterator<Item = Pair>) {
        let equal: Vec<Pair> =
            decided.filter(|&(a, b)| summaries[a].digest == summaries[b].digest).collect();
        equal
            .into_iter()
            .flat_map(|(a, b)| [a, b])
            .for_each(|profile| summaries[profile].digest = 0);
    }

    /// Returns the key under which a store finds the profiles that have this digest, if it is
    /// shared.
    pub fn digest_key(&self) -> Option<u32> {
        (self.digest != 0).then(|| mix(self.digest) as u32)
    }

    /// Returns the key under which a store finds the profiles that have this tie, if there is one.
    pub fn tie_key(&self) -> Option<u32> {
        (self.tie != 0).then(|| mix(self.tie.into()) as u32)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = u32> + use<> {
        self.digest_key().into_iter().chain(self.tie_key())
    }

    pub(super) fn to_words(self) -> [u32; Self::WORDS] {
        let Self { digest, order, identity, completeness, is_entry, tie } = self;
        [
            digest as u32,
            (digest >> 32) as u32,
            order as u32,
            (order >> 32) as u32,
            identity,
            completeness | u32::from(is_entry) << COMPLETENESS_BITS | tie << TIE_SHIFT,
        ]
    }

    pub(super) fn from_words(words: [u32; Self::WORDS]) -> Self {
        let wide = |at: usize| u64::from(words[at + 1]) << 32 | u64::from(words[at]);
        Self {
            digest: wide(0),
            order: wide(2),
            identity: words[4],
            completeness: words[5] & MOST_COMPLETENESS,
            is_entry: words[5] >> COMPLETENESS_BITS & 1 == 1,
            tie: words[5] >> TIE_SHIFT,
        }
    }
}

/// Returns a sort key for a name: the name's first bytes, followed by part of its hash. The hash
/// keeps equal names together among other names that start alike.
fn order(name: &str) -> u64 {
    let mut order = hash_text(name).to_be_bytes();
    order[..ORDER_PREFIX_BYTES]
        .iter_mut()
        .zip(name.bytes().chain([0; ORDER_PREFIX_BYTES]))
        .for_each(|(slot, byte)| *slot = byte);
    u64::from_be_bytes(order)
}

/// Hashes a profile's values in some fields, and returns zero if it has no values there. Each field
/// comes with the hashes of all its distinct values.
fn digest(fields: &[(&Field, Vec<u64>)], profile: ProfileId) -> u64 {
    let values = fields.iter().zip(1..).flat_map(|((field, hashes), salt)| {
        field.values_of(profile).iter().map(move |&value| mix(hashes[value] ^ mix(salt)))
    });
    values.fold(0, |digest, value| mix(digest) ^ value)
}
