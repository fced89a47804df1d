//! Takes a prepared profile, and gives what a store must know of it without reading its records.

use rayon::prelude::*;

use crate::base::ids::{Pair, ProfileId};
use crate::base::seeded::{hash_text, mix};
use crate::config::{Config, Preset};
use crate::prepare::field::{Field, Profiles};
use crate::score::compare;

#[derive(Clone, Copy)]
pub(crate) struct ProfileSummary {
    /// Of its cleaned values; zero if equal records are not to be copies of it.
    pub digest: u64,
    /// Sorts as its name does, nearly.
    pub order: u64,
    /// Of its identifiers; zero if it has none.
    pub identity: u32,
    pub completeness: u32,
}

impl ProfileSummary {
    pub fn of_all(config: &Config, profiles: &Profiles) -> Vec<Self> {
        let identifiers = config
            .comparisons
            .iter()
            .filter(|comparison| comparison.preset == Some(Preset::Identifier));
        let identifiers =
            identifiers.map(|comparison| &profiles[&compare::recipes(comparison, config)[0]]);
        let identifiers = Vec::from_iter(identifiers.map(|field| (field, field.hashes())));
        let all = Vec::from_iter(profiles.fields().map(|(_, field)| (field, field.hashes())));
        let may_collapse = !config.is_imported();
        let summary = |profile: ProfileId| {
            let name =
                all.first().and_then(|(field, _)| Some(&field.values[field.first(profile)?]));
            Self {
                digest: if may_collapse { digest(&all, profile) } else { 0 },
                order: name.map_or(u64::MAX, order),
                identity: digest(&identifiers, profile) as u32,
                completeness: profiles.completeness(profile) as u32,
            }
        };
        ProfileId::par_all(profiles.len()).map(summary).collect()
    }

    /// Keeps equal profiles that a decision is on from being taken for copies, now or later.
    pub fn keep_apart(summaries: &mut [Self], decided: impl Iterator<Item = Pair>) {
        let equal: Vec<Pair> =
            decided.filter(|&(a, b)| summaries[a].digest == summaries[b].digest).collect();
        equal
            .into_iter()
            .flat_map(|(a, b)| [a, b])
            .for_each(|profile| summaries[profile].digest = 0);
    }

    pub(super) fn to_words(self) -> [u32; 6] {
        let Self { digest, order, identity, completeness } = self;
        [
            digest as u32,
            (digest >> 32) as u32,
            order as u32,
            (order >> 32) as u32,
            identity,
            completeness,
        ]
    }

    pub(super) fn from_words(words: [u32; 6]) -> Self {
        let wide = |at: usize| u64::from(words[at + 1]) << 32 | u64::from(words[at]);
        Self { digest: wide(0), order: wide(2), identity: words[4], completeness: words[5] }
    }
}

/// Its first six bytes, and then enough of a hash to keep equal names together.
fn order(name: &str) -> u64 {
    let mut order = hash_text(name).to_be_bytes();
    order[..6].iter_mut().zip(name.bytes().chain([0; 6])).for_each(|(slot, byte)| *slot = byte);
    u64::from_be_bytes(order)
}

/// Takes fields with their values' hashes. Zero for no values at all.
fn digest(fields: &[(&Field, Vec<u64>)], profile: ProfileId) -> u64 {
    let values = fields.iter().zip(1..).flat_map(|((field, hashes), salt)| {
        field.values_of(profile).iter().map(move |&value| mix(hashes[value] ^ mix(salt)))
    });
    values.fold(0, |digest, value| mix(digest) ^ value)
}
