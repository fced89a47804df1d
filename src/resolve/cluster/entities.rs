//! Takes the joins among profiles, and gives entities of records.
//!
//! Entities are numbered in the canonical order of their earliest records, so their ids do not
//! depend on the order of the input.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::{Rules, UnionFind};
use crate::base::ids::{ClusterId, EntityId, ProfileId, RecordId};
use crate::base::packed::Lists;
use crate::config::Keep;
use crate::prepare::field::Profiles;
use crate::score::compare::Memos;
use crate::score::model::{Edge, Scorer, probability};

pub(crate) struct Entities {
    /// Each entity's rows: its canonical record first, then the rest in canonical order.
    pub rows: Lists<RecordId>,
    /// For each row, its entity.
    pub of_row: Vec<EntityId>,
    /// For each row, the probability of its strongest link inside its entity.
    pub strongest_link: Vec<Option<f32>>,
    /// Each entity's `cluster_id`, if a store gave them. Otherwise entities count from 1, in the
    /// canonical order of their earliest records.
    pub ids: Option<Vec<ClusterId>>,
    /// For each entity, the first of its corporate group. Empty until those are found.
    pub groups: Vec<EntityId>,
}

impl Entities {
    /// Entities that were found earlier, without their links or canonical records.
    pub fn restore(of_row: Vec<EntityId>, order: &[RecordId]) -> Self {
        let count = of_row.iter().max().map_or(0, |&last| last.index() + 1);
        let rows = Lists::grouped(count, order.iter().map(|&row| (of_row[row], row)));
        Self { rows, of_row, strongest_link: Vec::new(), ids: None, groups: Vec::new() }
    }

    /// `order` is the table's canonical order.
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
            let mut own = EntityId::NONE;
            let entity =
                if outcome.link.is_some() { &mut entity_of_label[outcome.label] } else { &mut own };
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

    /// Gives restored entities their links.
    pub fn link(
        &mut self,
        joins: &[Edge],
        edges: &[Edge],
        profiles: &Profiles,
        scorer: &Scorer,
        rules: &Rules,
    ) {
        self.strongest_link =
            outcomes(joins, edges, profiles, scorer, rules).iter().map(|own| own.link).collect();
    }

    /// Makes each entity's first row with the least key its canonical record.
    pub fn choose_canonical<K: Ord>(&mut self, key: impl Fn(RecordId) -> K + Sync) {
        let several: Vec<_> = self.rows.iter_mut().filter(|rows| rows.len() > 1).collect();
        several.into_par_iter().for_each(|rows| {
            let best = (0..rows.len()).min_by_key(|&at| key(rows[at]));
            rows[..=best.unwrap_or(0)].rotate_right(1);
        });
    }

    /// An entity's `group_id`, which is the least `cluster_id` in its group.
    pub fn group_id(&self, entity: EntityId) -> ClusterId {
        self.id(self.groups.get(entity.index()).copied().unwrap_or(entity))
    }

    /// An entity's `cluster_id`.
    pub fn id(&self, entity: EntityId) -> ClusterId {
        self.ids.as_ref().map_or(ClusterId(entity.0 + 1), |ids| ids[entity])
    }
}

/// What a profile gives its records.
#[derive(Clone, Copy)]
struct ProfileOutcome {
    label: ProfileId,
    /// Without one, each record is an entity of its own.
    link: Option<f32>,
    /// The canonical record is the fullest and, of those, the most repeated.
    merit: (u16, u16),
}

/// For each row.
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
        let merit = (profiles.completeness(profile) as u16, copies.try_into().unwrap_or(u16::MAX));
        ProfileOutcome { label: labels[profile], link: link.map(|link| link as f32), merit }
    };
    let by_profile: Vec<ProfileOutcome> = ProfileId::par_all(profiles.len())
        .map_init(|| scorer.comparers.memos(), outcome_of)
        .collect();
    profile_of.par_iter().map(|&at| by_profile[at]).collect()
}

/// For each profile, the weight of its strongest edge inside its cluster.
fn strongest_weights<'a>(labels: &[ProfileId], edges: impl Iterator<Item = &'a Edge>) -> Vec<f32> {
    let mut strongest = vec![f32::NEG_INFINITY; labels.len()];
    for edge in edges.filter(|edge| labels[edge.left] == labels[edge.right]) {
        for end in [edge.left, edge.right] {
            strongest[end] = strongest[end].max(edge.weight);
        }
    }
    strongest
}
