//! A block per text, linked to the blocks of the texts whose embeddings are nearest.

use super::Population;
use super::blocks::Proposal;
use crate::Result;
use crate::config::{Oversize, SemanticRule};
use crate::field::{Field, Pair};
use crate::packed::Lists;
use crate::semantic::{self, Query};

pub(super) fn propose(rule: &SemanticRule, field: &Field, population: &Population) -> Result<Proposal> {
    let (members, query) =
        (field.rows_by_value(), Query { count: rule.count, least: rule.min_similarity as f32 });
    let held_by = |holds: &dyn Fn(u32) -> bool| {
        let values =
            (0..members.len() as u32).filter(|&value| members[value].iter().any(|&profile| holds(profile)));
        values.map(|value| (value.into(), field.embeddings.of(value))).collect::<Vec<(u64, &[i16])>>()
    };
    let search = |wanted: &[(u64, &[i16])], among: &[(u64, &[i16])]| -> Result<Vec<Pair>> {
        let found = wanted.iter().zip(semantic::nearest(wanted, among, query)?);
        Ok(found
            .flat_map(|(&(own, _), near)| near.into_iter().map(move |other| (own as u32, other as u32)))
            .collect())
    };
    let found = match population {
        Population::Within(_) => {
            let all = held_by(&|_| true);
            search(&all, &all)?
        }
        Population::Across(is_right) => {
            let [left, right] =
                [false, true].map(|side| held_by(&|profile| is_right[profile as usize] == side));
            let (rightwards, leftwards) = rayon::join(|| search(&left, &right), || search(&right, &left));
            [rightwards?, leftwards?].concat()
        }
    };
    let mut both_ways: Vec<Pair> = found.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
    both_ways.sort_unstable();
    both_ways.dedup();
    let links = Lists::grouped(members.len(), both_ways.into_iter());
    Ok(Proposal { members, links, max_size: rule.max_size, oversize: Oversize::Split, splits: 0, lost: 0 })
}
