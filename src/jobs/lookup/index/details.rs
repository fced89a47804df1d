//! Takes what queries have beside a name, and gives the entries that share it and each pair's
//! levels.
//!
//! The keys, the comparisons and their priors are those of deduplication. Values are counted in the
//! register alone, so a pair has the same levels whichever queries it comes with.

use std::sync::Arc;

use indexmap::IndexSet;
use rayon::prelude::*;

use crate::Result;
use crate::base::ids::{EntityId, ProfileId, RecordId};
use crate::config::{Comparison, Config, Preset, Rule};
use crate::io::table::Table;
use crate::jobs::lookup::model::{ComparisonWeights, LevelWeights};
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::prepare::field::{Frequencies, Profiles, RecordFields, portable};
use crate::score::compare::{self, Pattern};
use crate::score::matcher::{Grouping, MatchPlan};
use crate::score::model::chance_shares;

/// A value that more entries have says too little to search by.
const MOST_SHARING: usize = 24;
/// Of the entries whose names are like a query's, the share that are taken for its sisters.
const SISTERS: f64 = 0.05;
/// An official number is as good as never another's, and seldom mistyped.
const IDENTIFIER: [(f64, f64); 2] = [(0.998, 1e-6), (0.002, 1.0 - 1e-6)];

pub(in crate::jobs::lookup) struct Details {
    plan: MatchPlan,
    /// In the order of the index's own.
    profiles: Profiles,
    frequencies: Arc<Frequencies>,
    /// Sorted, with one profile for each entry that has a key.
    keys: Vec<(u64, ProfileId)>,
    /// Each comparison's position in the config, and its weights before any query is seen.
    pub assumed: Vec<(usize, ComparisonWeights)>,
}

impl Details {
    /// The comparisons that are not of the name.
    pub fn compared(config: &Config) -> impl Iterator<Item = (usize, &Comparison)> {
        let is_of_name = |own: &Comparison| {
            matches!(own.preset, Some(Preset::OrganisationName | Preset::LegalForm))
        };
        config.comparisons.iter().enumerate().filter(move |(_, own)| !is_of_name(own))
    }

    pub fn new(
        config: &Config,
        records: &Table,
        order: &Profiles,
        entry_of: &[EntityId],
    ) -> Result<Self> {
        let plan = MatchPlan::new(config.clone());
        let counting = Arc::new(Frequencies::default());
        let profiles = plan.prepare(records, Grouping::Known(order.records.clone()))?;
        let profiles = profiles.counted_by(Some(&counting));
        let levels = plan.comparers(&profiles).levels();
        let assumed =
            Self::compared(config).map(|(at, own)| (at, assume(own, &levels[at], config)));

        let generator = plan.keys(&profiles);
        let keys_of = |profile| generator.keys(profile).map(move |key| (key.hash, profile));
        let mut keys: Vec<_> = ProfileId::par_all(profiles.len()).flat_map_iter(keys_of).collect();
        keys.par_sort_unstable_by_key(|&(key, profile)| (key, entry_of[profile], profile));
        keys.dedup_by_key(|&mut (key, profile)| (key, entry_of[profile]));
        Ok(Self {
            assumed: assumed.collect(),
            frequencies: counting.frozen(),
            keys,
            profiles,
            plan,
        })
    }

    /// Keeps the blocking rules that find entries by these comparisons' values.
    pub fn retain_key_rules(config: &mut Config) {
        let columns = Self::compared(config).flat_map(|(_, own)| own.columns.clone());
        let columns: IndexSet<String> = columns.collect();
        let is_on_details = |rule: &Rule| rule.columns().iter().any(|&own| columns.contains(own));
        config.blocking.retain(|rule| matches!(rule, Rule::Key(_)) && is_on_details(rule));
    }

    /// A profile for each row, in the same order. A query needs no name.
    pub fn prepare(&self, queries: &Table) -> Result<Profiles> {
        let vocabulary = Vocabulary::new(&self.plan.config().words);
        let cleaned = RecordFields::clean(queries, self.plan.recipes().clone(), &vocabulary)?;
        Ok(Profiles::restore(cleaned, queries.rows().map(|row| [row]).collect()))
    }

    /// For each query, the register's profiles that share a key with it.
    pub fn sharing(&self, queries: &Profiles) -> Vec<Vec<ProfileId>> {
        let generator = self.plan.keys(queries);
        let holders = |key: u64| {
            let start = self.keys.partition_point(|&(own, _)| own < key);
            let length = self.keys[start..].partition_point(|&(own, _)| own == key);
            let few = &self.keys[start..start + if length <= MOST_SHARING { length } else { 0 }];
            few.iter().map(|&(_, profile)| profile)
        };
        let of_query = |query| generator.keys(query).flat_map(|key| holders(key.hash)).collect();
        ProfileId::par_all(queries.len()).map(of_query).collect()
    }

    /// The levels of some pairs of a query and a profile of the register.
    pub fn compare(&self, queries: &Profiles, pairs: &[(RecordId, ProfileId)]) -> Vec<Pattern> {
        let rows: IndexSet<_> = pairs.iter().map(|&(row, _)| row).collect();
        let held: IndexSet<_> = pairs.iter().map(|&(_, profile)| profile).collect();
        let written = rows.iter().map(|row| portable::write(queries, ProfileId(row.0), None, 0));
        let written =
            written.chain(held.iter().map(|&own| portable::write(&self.profiles, own, None, 0)));
        let written = Vec::from_iter(written);
        let both = Profiles::read(
            self.plan.recipes().clone(),
            &Vec::from_iter(written.iter().map(Vec::as_slice)),
            RecordId::all(written.len()).map(|row| [row]).collect(),
        );
        let both = both.counted_by(Some(&self.frequencies));

        let comparers = self.plan.comparers(&both);
        let mut memos = comparers.memos();
        let levels = pairs.iter().map(|(row, profile)| {
            let query = ProfileId::new(rows.get_index_of(row).unwrap_or_default());
            let entry = ProfileId::new(rows.len() + held.get_index_of(profile).unwrap_or_default());
            comparers.levels_in(self.assumed.iter().map(|(at, _)| *at), query, entry, &mut memos)
        });
        levels.collect()
    }
}

/// An entry that a query is not, but whose name is like its own, is mostly a look-alike.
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
