//! Turns clusters of profiles into entities of records, and picks the canonical record that
//! represents each entity.
//!
//! Entities are numbered by their earliest records in the table's canonical order, which goes by
//! source and id. So their ids do not depend on the order of the input's rows.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Rules, UnionFind};
use crate::base::ids::{ClusterId, EntityId, ProfileId, RecordId};
use crate::base::packed::Lists;
use crate::config::{Config, Keep};
use crate::prepare::field::{Profiles, alias_recipe};
use crate::score::compare::Memos;
use crate::score::model::{Edge, Scorer, probability};

pub(crate) struct Entities {
    /// The rows of each entity. The record that represents the entity comes first, and the rest
    /// follow in the table's canonical order.
    pub rows: Lists<RecordId>,
    /// The entity that each row belongs to.
    pub of_row: Vec<EntityId>,
    /// For each row, the probability of its strongest match inside its entity. A row that is an
    /// entity by itself has none.
    pub strongest_link: Vec<Option<f32>>,
    /// The `cluster_id` of each entity, if a store assigned the ids. Without a store, entities are
    /// simply numbered from 1.
    pub ids: Option<Vec<ClusterId>>,
    /// For each entity, the lowest entity in its corporate group. The list is empty until
    /// `find_groups` has run.
    pub groups: Vec<EntityId>,
    /// The name that the user's aliases give to some of the entities. It is empty until
    /// `name_by_aliases` has run.
    pub stated_names: HashMap<EntityId, String>,
}

impl Entities {
    /// Rebuilds entities from the entity of each row, which was found earlier. The result has no
    /// link probabilities, and each entity's rows are simply in the given `order`.
    pub fn restore(of_row: Vec<EntityId>, order: &[RecordId]) -> Self {
        let count = of_row.iter().max().map_or(0, |&last| last.index() + 1);
        let rows = Lists::grouped(count, order.iter().map(|&row| (of_row[row], row)));
        Self {
            rows,
            of_row,
            strongest_link: Vec::new(),
            ids: None,
            groups: Vec::new(),
            stated_names: HashMap::default(),
        }
    }

    /// Makes the entities that `joins` connect. `order` lists the rows in the table's canonical
    /// order, which decides how the entities are numbered.
    pub fn new(
        joins: &[Edge],
        edges: &[Edge],
        profiles: &Profiles,
        scorer: &Scorer,
        rules: &Rules,
        order: &[RecordId],
    ) -> Self {
        let outcomes = outcomes(joins, edges, profiles, scorer, rules);
        let mut entity_of_label = vec![EntityId::NONE; profiles.len()];
        let mut of_row = vec![EntityId::NONE; order.len()];
        let mut next = EntityId(0);
        for &row in order {
            let outcome = &outcomes[row];
            let mut unshared = EntityId::NONE;
            let entity = if outcome.link.is_some() {
                &mut entity_of_label[outcome.label]
            } else {
                &mut unshared
            };
            // `NONE` sorts last, so an entity that has no number yet takes the next number.
            *entity = next.min(*entity);
            next.0 += u32::from(*entity == next);
            of_row[row] = *entity;
        }
        let mut entities = Self::restore(of_row, order);
        entities.choose_canonical(|row| Reverse(outcomes[row].merit));
        if rules.keep == Keep::First {
            entities.choose_canonical(|row| row);
        }
        entities.strongest_link = outcomes.par_iter().map(|outcome| outcome.link).collect();
        entities
    }

    /// Fills in each row's `strongest_link`, which entities made by `restore` lack.
    pub fn link(
        &mut self,
        joins: &[Edge],
        edges: &[Edge],
        profiles: &Profiles,
        scorer: &Scorer,
        rules: &Rules,
    ) {
        self.strongest_link = outcomes(joins, edges, profiles, scorer, rules)
            .iter()
            .map(|outcome| outcome.link)
            .collect();
    }

    /// Fills in `stated_names` from the aliases that the profiles have.
    pub fn name_by_aliases(&mut self, config: &Config, profiles: &Profiles) {
        let Some(field) = alias_recipe(config).map(|recipe| &profiles[&recipe]) else { return };
        for (profile, rows) in ProfileId::each(profiles.records.iter()) {
            if let Some(alias) = field.first(profile) {
                self.stated_names
                    .entry(self.of_row[rows[0]])
                    .or_insert_with(|| field.values[alias].into());
            }
        }
    }

    /// Moves the row with the least `key` to the front of each entity, which makes it the record
    /// that represents the entity. Of rows with equal keys, the earliest wins.
    pub fn choose_canonical<K: Ord>(&mut self, key: impl Fn(RecordId) -> K + Sync) {
        let several: Vec<_> = self.rows.iter_mut().filter(|rows| rows.len() > 1).collect();
        several.into_par_iter().for_each(|rows| {
            let best = (0..rows.len()).min_by_key(|&at| key(rows[at]));
            rows[..=best.unwrap_or(0)].rotate_right(1);
        });
    }

    /// Returns an entity's `group_id`: the `cluster_id` of the first entity in its corporate group.
    pub fn group_id(&self, entity: EntityId) -> ClusterId {
        self.id(self.groups.get(entity.index()).copied().unwrap_or(entity))
    }

    /// Returns the `cluster_id` that users see for an entity.
    pub fn id(&self, entity: EntityId) -> ClusterId {
        self.ids.as_ref().map_or(ClusterId(entity.0 + 1), |ids| ids[entity])
    }
}

/// What clustering found for one profile. It applies to all the profile's records.
#[derive(Clone, Copy)]
struct ProfileOutcome {
    /// The lowest profile in this profile's cluster.
    label: ProfileId,
    /// The probability of the profile's strongest match, either with another profile in its cluster
    /// or among its equal records. If there is none, each record is a separate entity.
    link: Option<f32>,
    /// Whether the profile is of a distinct source, how many fields it has filled, and then how
    /// many records it has. The record with the highest merit represents its entity.
    merit: (bool, u8, u16),
}

/// Returns, for each row, what clustering found for the row's profile.
fn outcomes(
    joins: &[Edge],
    edges: &[Edge],
    profiles: &Profiles,
    scorer: &Scorer,
    rules: &Rules,
) -> Vec<ProfileOutcome> {
    let labels = UnionFind::labels(profiles.len(), joins.iter().map(Edge::ends));
    let (strongest, profile_of) = rayon::join(
        || strongest_weights(&labels, edges.iter().chain(joins)),
        || profiles.of_rows(),
    );
    let outcome_of = |memos: &mut Memos, profile: ProfileId| {
        let strongest = strongest[profile];
        let copies = profiles.records[profile].len();
        let among_copies =
            (copies > 1).then(|| rules.link_among_copies(profile, scorer, memos)).flatten();
        let to_others = (strongest > f32::NEG_INFINITY).then(|| probability(strongest.into()));
        let link = among_copies.into_iter().chain(to_others).reduce(f64::max);
        let filled = profiles.completeness(profile).try_into().unwrap_or(u8::MAX);
        let merit = (profiles.is_entry(profile), filled, copies.try_into().unwrap_or(u16::MAX));
        ProfileOutcome { label: labels[profile], link: link.map(|link| link as f32), merit }
    };
    let by_profile: Vec<ProfileOutcome> = ProfileId::par_all(profiles.len())
        .map_init(|| scorer.comparers.memos(), outcome_of)
        .collect();
    profile_of.par_iter().map(|&profile| by_profile[profile]).collect()
}

/// Returns the weight of each profile's strongest edge inside its cluster, or minus infinity if the
/// profile has no such edge.
fn strongest_weights<'a>(labels: &[ProfileId], edges: impl Iterator<Item = &'a Edge>) -> Vec<f32> {
    let mut strongest = vec![f32::NEG_INFINITY; labels.len()];
    for edge in edges.filter(|edge| labels[edge.left] == labels[edge.right]) {
        for end in [edge.left, edge.right] {
            strongest[end] = strongest[end].max(edge.weight);
        }
    }
    strongest
}
