//! Takes entities of organisations, and gives the corporate groups that they make.

use std::num::NonZeroU32;

use rayon::prelude::*;

use super::{Entities, UnionFind};
use crate::base::ids::{EntityId, ProfileId};
use crate::base::packed::Lists;
use crate::config::{Config, EntityLevel};
use crate::prepare::field::Profiles;
use crate::score::compare::{Groups, KeyScope};

impl Entities {
    /// Joins the entities that share a key. A group goes by its first entity.
    pub fn find_groups(&mut self, parents: Option<Parents>) {
        let links = parents.map_or(Vec::new(), |parents| Membership::of(self, parents).links());
        self.groups = UnionFind::labels(self.rows.len(), links.into_iter());
    }

    /// Each key with each entity that has it, in order, for a caller that has other entities too.
    pub fn group_keys(&self, config: &Config, profiles: &Profiles) -> Vec<(u64, EntityId)> {
        let membership = Parents::of(config, profiles).map(|parents| Membership::of(self, parents));
        membership
            .map_or(Vec::new(), |own| own.keys(&own.parents.groups.named(), KeyScope::AnyProfiles))
    }
}

/// How many names a parent has, and its key. The count is never 0, which makes the option free.
type Parent = Option<(NonZeroU32, u64)>;

/// All that is known of groups before there are entities.
pub(crate) struct Parents<'a> {
    profiles: &'a Profiles,
    groups: Groups<'a>,
    of_profile: Vec<Parent>,
}

impl<'a> Parents<'a> {
    /// None where entities are groups already, or are no organisations.
    pub fn of(config: &Config, profiles: &'a Profiles) -> Option<Self> {
        let groups =
            (config.level() != EntityLevel::Group).then(|| Groups::of(config, profiles))??;
        let rank = |profile| {
            let parent = groups.parent(profile)?;
            Some((NonZeroU32::new(parent.names).unwrap_or(NonZeroU32::MIN), parent.hash))
        };
        let of_profile = ProfileId::par_all(profiles.len()).map(rank).collect();
        Some(Self { profiles, groups, of_profile })
    }
}

/// What says which groups entities are in.
struct Membership<'a> {
    parents: Parents<'a>,
    /// By profile, those of its records.
    entities: Lists<EntityId>,
    /// By entity. It has one parent, or each false merge would unite two groups.
    largest_parents: Vec<Parent>,
}

impl<'a> Membership<'a> {
    fn of(all: &Entities, parents: Parents<'a>) -> Self {
        let entities = parents.profiles.records.par_map(|&row| all.of_row[row]);
        let mut largest_parents = vec![None; all.rows.len()];
        for (profile, &entity) in entities.entries::<ProfileId>() {
            largest_parents[entity] = parents.of_profile[profile].max(largest_parents[entity]);
        }
        Self { parents, entities, largest_parents }
    }

    /// Those of some profiles, each with its entity, in order.
    fn keys(&self, profiles: &[ProfileId], scope: KeyScope) -> Vec<(u64, EntityId)> {
        let mut keys = Vec::with_capacity(3 * profiles.len());
        for &profile in profiles {
            let parent = self.parents.of_profile[profile];
            for &entity in &self.entities[profile] {
                if self.largest_parents[entity] == parent {
                    keys.extend(parent.map(|(_, key)| (key, entity)));
                    keys.extend(
                        self.parents
                            .groups
                            .keys_of_premises(profile, scope)
                            .map(|key| (key, entity)),
                    );
                }
            }
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Pairs of entities that share a key.
    fn links(&self) -> Vec<(EntityId, EntityId)> {
        let has_several = |profiles: &&[ProfileId]| {
            let first = self.entities[profiles[0]][0];
            profiles.iter().flat_map(|&profile| &self.entities[profile]).any(|&own| own != first)
        };
        let links = |profiles: &[ProfileId]| {
            let keys = self.keys(profiles, KeyScope::TheseProfiles);
            let shared = keys.windows(2).filter(|two| two[0].0 == two[1].0);
            Vec::from_iter(shared.map(|two| (two[0].1, two[1].1)))
        };
        let groups = &self.parents.groups;
        let named = groups.named();
        let alike = named.par_chunk_by(|&a, &b| groups.first_word(a) == groups.first_word(b));
        alike.filter(has_several).flat_map_iter(links).collect()
    }
}
