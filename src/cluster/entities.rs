//! From clusters of profiles to entities of records.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::{Rules, UnionFind};
use crate::compare::Memos;
use crate::field::Profiles;
use crate::model::{Edge, Scorer, probability};
use crate::packed::Lists;

pub(crate) struct Entities {
    /// Each entity's rows: its canonical record first, then the rest in canonical order.
    pub rows: Lists<u32>,
    /// For each row, its entity.
    pub of_row: Vec<u32>,
    /// For each row, the probability of its strongest link inside its entity.
    pub strongest_link: Vec<Option<f32>>,
    /// Each entity's `cluster_id`, if a store gave them. Otherwise entities count from 1, in the
    /// canonical order of their earliest records.
    pub ids: Option<Vec<u32>>,
}

impl Entities {
    /// Entities that were found earlier, without their links or canonical records.
    pub fn restore(of_row: Vec<u32>, order: &[u32]) -> Self {
        let count = of_row.iter().max().map_or(0, |&last| last as usize + 1);
        let rows = Lists::grouped(count, order.iter().map(|&row| (of_row[row as usize], row)));
        Self { rows, of_row, strongest_link: Vec::new(), ids: None }
    }

    /// `order` is the table's canonical order.
    pub fn new(
        joins: &[Edge],
        edges: &[Edge],
        profiles: &Profiles,
        scorer: &Scorer,
        rules: &Rules,
        order: &[u32],
    ) -> Self {
        let outcomes = outcomes(joins, edges, profiles, scorer, rules);
        let (mut entity_of_label, mut of_row) = (vec![NONE; profiles.len()], vec![0; order.len()]);
        let mut count = 0;
        for &row in order {
            let (outcome, mut own) = (&outcomes[row as usize], NONE);
            let entity =
                if outcome.link.is_some() { &mut entity_of_label[outcome.label as usize] } else { &mut own };
            *entity = count.min(*entity);
            count += u32::from(*entity == count);
            of_row[row as usize] = *entity;
        }
        let mut entities = Self::restore(of_row, order);
        entities.choose_canonical(|row| Reverse(outcomes[row as usize].merit));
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
    pub fn choose_canonical<K: Ord>(&mut self, key: impl Fn(u32) -> K + Sync) {
        let several: Vec<_> = self.rows.iter_mut().filter(|rows| rows.len() > 1).collect();
        several.into_par_iter().for_each(|rows| {
            let best = (0..rows.len()).min_by_key(|&at| key(rows[at]));
            rows[..=best.unwrap_or(0)].rotate_right(1);
        });
    }

    /// An entity's `cluster_id`.
    pub fn id(&self, entity: u32) -> u32 {
        self.ids.as_ref().map_or(entity + 1, |ids| ids[entity as usize])
    }
}

const NONE: u32 = u32::MAX;

/// What a profile gives its records.
#[derive(Clone, Copy)]
struct ProfileOutcome {
    label: u32,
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
    let labels = UnionFind::labels(profiles.len(), joins.iter().map(|join| (join.left, join.right)));
    let (strongest, profile_of) =
        rayon::join(|| strongest_weights(&labels, edges.iter().chain(joins)), || profiles.of_rows());
    let outcome_of = |memos: &mut Memos, profile: u32| {
        let (strongest, copies) = (strongest[profile as usize], profiles.records[profile].len());
        let among_copies = (copies > 1).then(|| rules.link_among_copies(profile, scorer, memos)).flatten();
        let to_others = (strongest > f32::NEG_INFINITY).then(|| probability(strongest.into()));
        let link = among_copies.into_iter().chain(to_others).reduce(f64::max);
        let merit = (profiles.completeness(profile) as u16, copies.try_into().unwrap_or(u16::MAX));
        ProfileOutcome { label: labels[profile as usize], link: link.map(|link| link as f32), merit }
    };
    let by_profile: Vec<ProfileOutcome> = (0..profiles.len() as u32)
        .into_par_iter()
        .map_init(|| scorer.comparers.memos(), outcome_of)
        .collect();
    profile_of.par_iter().map(|&at| by_profile[at as usize]).collect()
}

/// For each profile, the weight of its strongest edge inside its cluster.
fn strongest_weights<'a>(labels: &[u32], edges: impl Iterator<Item = &'a Edge>) -> Vec<f32> {
    let mut strongest = vec![f32::NEG_INFINITY; labels.len()];
    for edge in edges.filter(|edge| labels[edge.left as usize] == labels[edge.right as usize]) {
        for end in [edge.left, edge.right] {
            strongest[end as usize] = strongest[end as usize].max(edge.weight);
        }
    }
    strongest
}
