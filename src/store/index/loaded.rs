//! Some of a store's records, read and cleaned so that they can be compared.

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Index, ProfileSummary, vectors};
use crate::Result;
use crate::cluster::Rules;
use crate::compare::{self, Comparers};
use crate::config::{Config, Preset, same_column};
use crate::field::{Field, Profiles};
use crate::labels::Constraints;
use crate::model::{Model, Scorer};
use crate::packed::Lists;
use crate::pipeline::recipes;
use crate::seeded::{hash_text, mix};
use crate::store::transaction::Transaction;

/// A profile for each record that was asked for. They are in the order that a whole run would have
/// them in, and are judged by the store's census, so a pair scores as it would there.
pub(crate) struct LoadedProfiles {
    pub profiles: Profiles,
    /// For each of those, the number that it was asked for by.
    pub numbers: Vec<u32>,
    places: HashMap<u32, u32>,
}

impl LoadedProfiles {
    /// Takes each record's version, and a number to know it by.
    pub fn of_versions(tx: &mut Transaction, mut wanted: Vec<(u32, u32)>) -> Result<Self> {
        wanted.sort_unstable();
        wanted.dedup();
        let config = &tx.trained()?.config().clone();
        let (recipes, is_imported) = (recipes(config), config.is_imported());
        let columns: Vec<String> =
            recipes.iter().flatten().flat_map(|reading| reading.columns.clone()).collect();
        // A list of structs is read by its members, whose names start with its own.
        let is_read = |name: &str| {
            columns.iter().any(|read| {
                read.get(..name.len()).is_some_and(|start| same_column(start, name))
                    || same_column(read, name)
            })
        };
        let (versions, numbers): (Vec<u32>, Vec<u32>) = wanted.into_iter().unzip();
        let table = tx.table(&versions, is_read)?;
        let profiles = if is_imported {
            Profiles::as_they_are(&table, recipes)
        } else {
            Profiles::new(&table, recipes, false, &[])
        };
        let mut profiles = profiles?.counted_by(Some(&tx.frequencies()?));
        vectors::embed(tx, config, &mut profiles)?;
        let numbers: Vec<u32> = profiles.records.items().iter().map(|&row| numbers[row as usize]).collect();
        Ok(Self { places: numbers.iter().copied().zip(0..).collect(), profiles, numbers })
    }

    /// Reads each of the store's `profiles` from its first record.
    pub fn of_profiles(
        tx: &mut Transaction,
        index: &Index,
        members: &Lists<u32>,
        profiles: impl Iterator<Item = u32>,
    ) -> Result<Self> {
        let version = |profile: u32| (index.placements[members[profile][0] as usize].version, profile);
        Self::of_versions(tx, profiles.map(version).collect())
    }

    /// The position among `profiles` of what was asked for by a number.
    pub fn place(&self, number: u32) -> Option<u32> {
        self.places.get(&number).copied()
    }

    pub fn places(&self, (a, b): (u32, u32)) -> Option<(u32, u32)> {
        let (a, b) = (self.place(a)?, self.place(b)?);
        Some((a.min(b), a.max(b)))
    }

    pub fn scorer(&self, model: &Model) -> Result<Scorer<'_>> {
        Scorer::new(model, Comparers::new(model.config(), &self.profiles))
    }

    pub fn rules(&self, config: &Config, constraints: Constraints) -> Rules {
        Rules::new(config, &self.profiles, constraints, false)
    }
}

/// A head for each profile.
pub(crate) fn summaries(config: &Config, profiles: &Profiles) -> Vec<ProfileSummary> {
    let identifiers =
        config.comparisons.iter().filter(|comparison| comparison.preset == Some(Preset::Identifier));
    let identifiers: Vec<&Field> =
        identifiers.map(|comparison| &profiles[&compare::recipes(comparison, config)[0]]).collect();
    let (all, may_collapse): (Vec<&Field>, _) =
        (profiles.fields().map(|(_, field)| field).collect(), !config.is_imported());
    let summary = |profile: u32| {
        let lead = all.first().and_then(|field| Some(&field.values[field.first(profile)?]));
        ProfileSummary {
            digest: if may_collapse { digest(&all, profile) } else { 0 },
            order: lead.map_or(u64::MAX, |name| {
                let mut order = hash_text(name).to_be_bytes();
                order[..6].iter_mut().zip(name.bytes().chain([0; 6])).for_each(|(slot, byte)| *slot = byte);
                u64::from_be_bytes(order)
            }),
            identity: digest(&identifiers, profile) as u32,
            completeness: profiles.completeness(profile) as u32,
        }
    };
    (0..profiles.len() as u32).into_par_iter().map(summary).collect()
}

/// Zero for no values at all.
fn digest(fields: &[&Field], profile: u32) -> u64 {
    let values = fields.iter().zip(1..).flat_map(|(field, salt)| {
        field.codes(profile).iter().map(move |&code| mix(hash_text(&field.values[code]) ^ mix(salt)))
    });
    values.fold(0, |digest, value| mix(digest) ^ value)
}
