//! From clusters of profiles to entities of records.

use rayon::prelude::*;

use super::Labels;
use crate::field::Profiles;
use crate::model::{Edge, Scorer, probability};
use crate::packed::Lists;

pub(crate) struct Entities {
    /// Each entity's rows: its canonical record first, then the rest in canonical order.
    /// Entities are in the canonical order of their earliest records.
    pub rows: Lists<u32>,
    /// For each row, its entity.
    pub of_row: Vec<u32>,
    /// For each row, the probability of its strongest link inside its entity.
    pub strongest_link: Vec<Option<f32>>,
}

impl Entities {
    /// `order` is the table's canonical order.
    pub fn new(
        labels: &Labels,
        edges: &[Edge],
        profiles: &Profiles,
        scorer: &Scorer,
        threshold: f64,
        order: &[u32],
    ) -> Self {
        let mut strongest = vec![f32::NEG_INFINITY; profiles.len()];
        for edge in edges.iter().filter(|edge| labels[edge.left as usize] == labels[edge.right as usize]) {
            for end in [edge.left, edge.right] {
                strongest[end as usize] = strongest[end as usize].max(edge.weight);
            }
        }
        // Two records that say only "John Smith" are equal, and still may be two people.
        let among_copies = (0..profiles.len() as u32).into_par_iter().map_init(
            || scorer.comparers.memos(),
            |memos, profile| {
                let has_copies = profiles.records[profile].len() > 1;
                has_copies
                    .then(|| scorer.probability(profile, profile, memos))
                    .filter(|&probability| probability >= threshold)
            },
        );
        let among_copies: Vec<Option<f64>> = among_copies.collect();

        let profile_of = profiles.of_rows();
        let mut entity_of_label = vec![None; profiles.len()];
        let (mut of_row, mut strongest_link, mut count) = (vec![0; order.len()], vec![None; order.len()], 0);
        for &row in order {
            let profile = profile_of[row as usize] as usize;
            let follows_profile = among_copies[profile].is_some() || strongest[profile].is_finite();
            let mut new_entity = || {
                count += 1;
                count - 1
            };
            if follows_profile {
                let label = labels[profile] as usize;
                of_row[row as usize] = *entity_of_label[label].get_or_insert_with(new_entity);
                let link = probability(strongest[profile].into()).max(among_copies[profile].unwrap_or(0.0));
                strongest_link[row as usize] = Some(link as f32);
            } else {
                of_row[row as usize] = new_entity();
            }
        }

        let mut rows = Lists::grouped(count as usize, order.iter().map(|&row| (of_row[row as usize], row)));
        // The canonical record is the fullest and, of those, the most repeated.
        let merit: Vec<(usize, usize)> = (0..profiles.len() as u32)
            .into_par_iter()
            .map(|profile| (profiles.completeness(profile), profiles.records[profile].len()))
            .collect();
        for rows in rows.iter_mut().filter(|rows| rows.len() > 1) {
            let merit_at = |&at: &usize| std::cmp::Reverse(merit[profile_of[rows[at] as usize] as usize]);
            let best = (0..rows.len()).min_by_key(merit_at).unwrap_or(0);
            rows[..=best].rotate_right(1);
        }
        Self { rows, of_row, strongest_link }
    }
}
