//! Finds which organisations belong to the same corporate group, for the `group_id` column.
//!
//! Two entities are in one group if they share a group key. A key is either the name of a parent,
//! as "Orr" may be for "Orr Valves" and "Orr Dental", or a distinctive start of a name together
//! with an address or a contact. [`Groups`] makes the keys.

use std::num::NonZeroU32;

use rayon::prelude::*;

use super::{Entities, UnionFind};
use crate::base::ids::{EntityId, ProfileId};
use crate::base::packed::Lists;
use crate::config::{Config, EntityLevel};
use crate::prepare::field::Profiles;
use crate::score::compare::{Groups, KeyScope};

impl Entities {
    /// Fills in `groups` by connecting the entities that share a group key. Each group is named
    /// after its lowest entity.
    pub fn find_groups(&mut self, parents: Option<Parents>) {
        let links = parents.map_or(Vec::new(), |parents| Membership::of(self, parents).links());
        self.groups = UnionFind::labels(self.rows.len(), links.into_iter());
    }

    /// Returns every group key with each entity that has it, sorted. The keys can be compared with
    /// those of entities that were clustered elsewhere, such as on another Spark worker.
    pub fn group_keys(&self, config: &Config, profiles: &Profiles) -> Vec<(u64, EntityId)> {
        let membership = Parents::of(config, profiles).map(|parents| Membership::of(self, parents));
        membership.map_or(Vec::new(), |membership| {
            membership.keys(&membership.parents.groups.named(), KeyScope::AnyProfiles)
        })
    }
}

/// The parent company that a profile's name points to: how many names start with the parent's name,
/// and the parent's key. The count is never 0, so the `Option` takes no extra space.
type Parent = Option<(NonZeroU32, u64)>;

/// The parent company of each profile. Parents depend only on names, so they can be found before
/// clustering has finished.
pub(crate) struct Parents<'a> {
    profiles: &'a Profiles,
    groups: Groups<'a>,
    of_profile: Vec<Parent>,
}

impl<'a> Parents<'a> {
    /// Finds each profile's parent. Returns `None` if the records are not organisations, or if each
    /// entity is already a whole group.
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

/// The entities and their parent companies, from which each entity's group keys are made.
struct Membership<'a> {
    parents: Parents<'a>,
    /// For each profile, the entities that its records are in.
    entities: Lists<EntityId>,
    /// For each entity, the parent with the most names among the parents of its profiles. An entity
    /// has only one parent, because otherwise each false merge would unite two groups.
    largest_parents: Vec<Parent>,
}

impl<'a> Membership<'a> {
    fn of(clustered: &Entities, parents: Parents<'a>) -> Self {
        let entities = parents.profiles.records.par_map(|&row| clustered.of_row[row]);
        let mut largest_parents = vec![None; clustered.rows.len()];
        for (profile, &entity) in entities.entries::<ProfileId>() {
            largest_parents[entity] = parents.of_profile[profile].max(largest_parents[entity]);
        }
        Self { parents, entities, largest_parents }
    }

    /// Returns the group keys of some profiles, each with an entity that has the key, sorted.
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

    /// Returns enough pairs of entities to connect all the entities that share a group key.
    fn links(&self) -> Vec<(EntityId, EntityId)> {
        let span_several_entities = |profiles: &&[ProfileId]| {
            let first = self.entities[profiles[0]][0];
            profiles
                .iter()
                .flat_map(|&profile| &self.entities[profile])
                .any(|&entity| entity != first)
        };
        let links = |profiles: &[ProfileId]| {
            let keys = self.keys(profiles, KeyScope::TheseProfiles);
            let shared = keys.windows(2).filter(|two| two[0].0 == two[1].0);
            Vec::from_iter(shared.map(|two| (two[0].1, two[1].1)))
        };
        let groups = &self.parents.groups;
        let named = groups.named();
        let alike = named.par_chunk_by(|&a, &b| groups.first_word(a) == groups.first_word(b));
        alike.filter(span_several_entities).flat_map_iter(links).collect()
    }
}
