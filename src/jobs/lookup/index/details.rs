//! Matches on a query's details, which are its values other than the name: a postcode or a tax
//! number, for example. Details find the entries that share them, and add evidence for each
//! candidate.
//!
//! The keys, the comparisons and their priors are the same as in a dedupe. Values are counted in
//! the register alone, so a pair gets the same levels whichever other queries are in the file.

use std::sync::Arc;

use rayon::prelude::*;

use crate::Result;
use crate::base::ids::{EntityId, ProfileId, RecordId};
use crate::config::{Comparison, Config, Preset, Rule};
use crate::io::table::Table;
use crate::jobs::lookup::model::{ComparisonWeights, LevelWeights};
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::prepare::field::{Frequencies, Profiles, RecordFields};
use crate::score::compare::{self, Pattern};
use crate::score::matcher::{Grouping, MatchPlan};
use crate::score::model::chance_shares;

/// A key that more than this many entries share says too little to find candidates by.
const MOST_SHARING: usize = 24;
/// The assumed share of sister organisations (members of the same group) among the wrong entries
/// whose names are like a query's.
const SISTERS: f64 = 0.05;
/// The m and u of two identifiers that agree, and then of two that differ. An official number is
/// almost never shared by two organisations, and is seldom mistyped.
const IDENTIFIER: [(f64, f64); 2] = [(0.998, 1e-6), (0.002, 1.0 - 1e-6)];

pub(in crate::jobs::lookup) struct Details {
    plan: MatchPlan,
    /// The register's details, with the profiles numbered as they are in the index of names.
    profiles: Profiles,
    /// For each field, whether a comparison of details reads it.
    is_read: Vec<bool>,
    frequencies: Arc<Frequencies>,
    /// The blocking keys in sorted order. Each key is listed with one profile of every entry that
    /// has it.
    keys: Vec<(u64, ProfileId)>,
    /// For each comparison of details, its position in the config and the weights that are assumed
    /// before any query is seen.
    pub assumed: Vec<(usize, ComparisonWeights)>,
}

impl Details {
    /// Returns the config's comparisons of details, each with its position. These are all the
    /// comparisons except those of the name and the legal form.
    pub fn compared(config: &Config) -> impl Iterator<Item = (usize, &Comparison)> {
        let is_of_name = |comparison: &Comparison| {
            matches!(comparison.preset, Some(Preset::OrganisationName | Preset::LegalForm))
        };
        config.comparisons.iter().enumerate().filter(move |(_, comparison)| !is_of_name(comparison))
    }

    pub fn new(
        config: &Config,
        records: &Table,
        order: &Profiles,
        entry_of: &[EntityId],
    ) -> Result<Self> {
        // Rules are applied to the candidates afterwards, so comparing needs no marks.
        let mut without_rules = config.clone();
        without_rules.rules = Default::default();
        let config = &without_rules;
        let plan = MatchPlan::new(config.clone());
        let counting = Arc::new(Frequencies::default());
        let profiles = plan.prepare(records, Grouping::Known(order.records.clone()))?;
        let profiles = profiles.counted_by(Some(&counting));
        let levels = plan.comparers(&profiles).levels();
        let assumed = Self::compared(config).map(|(position, comparison)| {
            (position, assume(comparison, &levels[position], config))
        });

        let read =
            Self::compared(config).flat_map(|(_, details)| compare::recipes(details, config));
        let read = Vec::from_iter(read);
        let is_read = plan.recipes().iter().map(|recipe| read.contains(recipe)).collect();

        let generator = plan.keys(&profiles);
        let keys_of = |profile| generator.keys(profile).map(move |key| (key.hash, profile));
        let mut keys: Vec<_> = ProfileId::par_all(profiles.len()).flat_map_iter(keys_of).collect();
        keys.par_sort_unstable_by_key(|&(key, profile)| (key, entry_of[profile], profile));
        keys.dedup_by_key(|&mut (key, profile)| (key, entry_of[profile]));
        Ok(Self {
            assumed: assumed.collect(),
            frequencies: counting.frozen(),
            is_read,
            keys,
            profiles,
            plan,
        })
    }

    /// Removes every blocking rule from a config, except the key rules that read a column of
    /// details.
    pub fn retain_key_rules(config: &mut Config) {
        let columns = Self::compared(config).flat_map(|(_, comparison)| comparison.read_columns());
        let columns = config.input_columns(columns);
        let is_on_details = |rule: &&Rule| {
            let read = config.input_columns(rule.columns());
            matches!(rule, Rule::Key(_)) && read.iter().any(|column| columns.contains(column))
        };
        config.blocking = config.blocking.iter().filter(is_on_details).cloned().collect();
    }

    /// Cleans the details of some queries into one profile for each row, in the rows' order. A
    /// query without a name gets a profile too.
    pub fn prepare(&self, queries: &Table) -> Result<Profiles> {
        let vocabulary = Vocabulary::new(&self.plan.config().words);
        let cleaned = RecordFields::clean(queries, self.plan.recipes().clone(), &vocabulary)?;
        Ok(Profiles::restore(cleaned, queries.rows().map(|row| [row]).collect()))
    }

    /// Returns, for each query, the register's profiles that share a blocking key with it.
    pub fn sharing(&self, queries: &Profiles) -> Vec<Vec<ProfileId>> {
        let generator = self.plan.keys(queries);
        let holders = |key: u64| {
            let start = self.keys.partition_point(|&(listed, _)| listed < key);
            let next = self.keys[start..].iter().take(MOST_SHARING + 1);
            let length = next.take_while(|&&(listed, _)| listed == key).count();
            let few = &self.keys[start..start + if length <= MOST_SHARING { length } else { 0 }];
            few.iter().map(|&(_, profile)| profile)
        };
        let of_query = |query| generator.keys(query).flat_map(|key| holders(key.hash)).collect();
        ProfileId::par_all(queries.len()).map(of_query).collect()
    }

    /// Compares the details in each pair of a query and a profile of the register, and returns the
    /// pair's levels.
    pub fn compare(&self, queries: &Profiles, pairs: &[(RecordId, ProfileId)]) -> Vec<Pattern> {
        let distinct = |mut profiles: Vec<ProfileId>| {
            profiles.sort_unstable();
            profiles.dedup();
            profiles
        };
        let asked = distinct(pairs.iter().map(|&(row, _)| ProfileId(row.0)).collect());
        let held = distinct(pairs.iter().map(|&(_, profile)| profile).collect());
        let both = Profiles::gathered(&[(queries, &asked), (&self.profiles, &held)], &self.is_read);
        let both = both.counted_by(Some(&self.frequencies));

        let place = |among: &[ProfileId], profile| among.partition_point(|&other| other < profile);
        let in_both = |&(row, profile): &(RecordId, ProfileId)| {
            let query = ProfileId::new(place(&asked, ProfileId(row.0)));
            (query, ProfileId::new(asked.len() + place(&held, profile)))
        };
        let positions = self.assumed.iter().map(|(position, _)| *position);
        let pairs = Vec::from_iter(pairs.iter().map(in_both));
        compare::levels_in(positions, self.plan.config(), &both, &pairs)
    }
}

/// Returns the weights that a comparison has before any query is seen.
///
/// Here u describes the wrong entries whose names are like the query's. Most of those are unrelated
/// organisations with similar names, and a few are sister organisations.
fn assume(comparison: &Comparison, levels: &[String], config: &Config) -> ComparisonWeights {
    let prior = compare::prior(comparison, config, &chance_shares(&vec![1.0; levels.len()]));
    let [matches, sisters, look_alikes, _] = &prior.shares;
    let weights = |(level, name): (usize, &String)| {
        let (m, u) = match comparison.preset {
            Some(Preset::Identifier) => IDENTIFIER[level],
            _ => (matches[level], SISTERS * sisters[level] + (1.0 - SISTERS) * look_alikes[level]),
        };
        let assumed_pin = prior.pinned_m.iter().find(|(pinned, _)| *pinned == level);
        let m = comparison.m.get(name).or(assumed_pin.map(|(_, pin)| pin)).unwrap_or(&m);
        LevelWeights { name: name.clone(), m: *m, u: *comparison.u.get(name).unwrap_or(&u) }
    };
    let levels = levels.iter().enumerate().map(weights).collect();
    ComparisonWeights { name: comparison.name().into(), levels }
}
