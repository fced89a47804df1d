//! Takes entities of organisations, and gives the corporate groups that they make.

use rayon::prelude::*;

use super::{Entities, UnionFind};
use crate::compare::Groups;
use crate::config::{Config, EntityLevel};
use crate::field::Profiles;
use crate::ids::{EntityId, ProfileId};

/// Among so many neighbouring profiles, repeats of a key are dropped cheaply.
const AT_ONCE: usize = 32;

impl Entities {
    /// Joins the entities that share a key. A group goes by its first entity.
    pub fn find_groups(&mut self, config: &Config, profiles: &Profiles) {
        let keys = self.group_keys(config, profiles);
        let shared = keys.windows(2).filter(|two| two[0].0 == two[1].0);
        self.groups = UnionFind::labels(self.rows.len(), shared.map(|two| (two[0].1, two[1].1)));
    }

    /// Each key with each entity that has it, in order. There are none where entities are groups
    /// already, or are no organisations.
    pub fn group_keys(&self, config: &Config, profiles: &Profiles) -> Vec<(u64, EntityId)> {
        let groups = (config.level() != EntityLevel::Group).then(|| Groups::of(config, profiles));
        let Some(groups) = groups.flatten() else { return Vec::new() };
        // In the order of the profiles, which is that of their names, so that little misses the cache.
        let entities = profiles.records.par_map(|&row| self.of_row[row]);
        let held = |profile: ProfileId| entities[profile].iter().copied();
        let rank = |profile| groups.parent(profile).map(|parent| (parent.names, parent.hash));
        let parents: Vec<_> = ProfileId::par_all(profiles.len()).map(rank).collect();
        // An entity has one parent, or each false merge would unite two groups.
        let mut largest = vec![None; self.rows.len()];
        for (profile, &parent) in ProfileId::each(&parents) {
            held(profile).for_each(|entity| largest[entity] = parent.max(largest[entity]));
        }
        let keys_from = |first: ProfileId| {
            let mut keys = Vec::new();
            let neighbours = (first.index()..profiles.len()).take(AT_ONCE).map(ProfileId::new);
            groups.prefetch(neighbours.clone());
            for profile in neighbours {
                let parent = parents[profile];
                for entity in held(profile).filter(|&entity| largest[entity] == parent) {
                    keys.extend(parent.map(|(_, key)| (key, entity)));
                    keys.extend(groups.keys_of_premises(profile).map(|key| (key, entity)));
                }
            }
            keys.sort_unstable();
            keys.dedup();
            keys
        };
        let mut keys: Vec<_> =
            ProfileId::par_all(profiles.len()).step_by(AT_ONCE).flat_map_iter(keys_from).collect();
        keys.par_sort_unstable();
        keys.dedup();
        keys
    }
}
