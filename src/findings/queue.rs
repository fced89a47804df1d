//! The pairs of clusters that a person should look at.

use std::sync::OnceLock;

use foldhash::HashSet;
use rayon::prelude::*;

use super::Findings;
use crate::model::{Edge, probability, weight};

/// Two entities that stayed apart, and the strongest pair between them.
#[derive(Clone, Copy)]
pub(crate) struct Doubt {
    pub entities: (u32, u32),
    pub edge: Edge,
}

impl Findings<'_> {
    /// One entry for each two clusters that neither identifiers nor a decision keep apart. Those
    /// come first that are expected to have the most true pairs between them.
    pub fn queue(&self) -> Vec<Doubt> {
        let entity_of: Vec<u32> =
            (0..self.profiles.len() as u32).into_par_iter().map(|at| self.entity_of(at)).collect();
        let ends = |a: u32, b: u32| {
            let (a, b) = (entity_of[a as usize], entity_of[b as usize]);
            (a.min(b), a.max(b))
        };
        let decided: HashSet<_> = self.rules.constraints.apart.iter().map(|&(a, b)| ends(a, b)).collect();
        let doubt = |&edge: &Edge| {
            let (entities, band) = (ends(edge.left, edge.right), || self.rules.band(edge.left, edge.right));
            let is_open = entities.0 != entities.1 && edge.weight >= weight(band().review) as f32;
            (is_open && !decided.contains(&entities)).then_some(Doubt { entities, edge })
        };
        let mut doubts: Vec<Doubt> = self.edges.par_iter().filter_map(doubt).collect();
        doubts.par_sort_by(|a, b| a.entities.cmp(&b.entities).then(b.edge.weight.total_cmp(&a.edge.weight)));

        // Once for each entity, because a large one has many neighbours.
        let identified: Vec<OnceLock<Vec<u32>>> = vec![OnceLock::new(); self.entities.rows.len()];
        let identified =
            |entity: u32| identified[entity as usize].get_or_init(|| self.identified_profiles(entity));
        let usefulness = |memos: &mut _, between: &[Doubt]| {
            let copies = |profile: u32| self.profiles.records[profile].len() as f64;
            let true_pairs = |Doubt { edge, .. }: &Doubt| {
                probability(edge.weight.into()) * copies(edge.left) * copies(edge.right)
            };
            let (a, b) = between[0].entities;
            self.conflict_between(identified(a), identified(b), memos)
                .is_none()
                .then(|| (between.iter().map(true_pairs).sum(), between[0]))
        };
        let start = || self.scorer.comparers.memos();
        let mut ranked: Vec<(f64, Doubt)> = doubts
            .par_chunk_by(|a, b| a.entities == b.entities)
            .map_init(start, usefulness)
            .flatten_iter()
            .collect();
        ranked.par_sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, doubt)| doubt).collect()
    }
}
