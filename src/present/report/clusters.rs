//! Takes the entities, and gives the sections on their sizes and on those most worth a look.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::card::Card;
use super::{Bar, Wording};
use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::EntityId;
use crate::base::numbers;
use crate::resolve::cluster::{DECIDED, Entities, KEYED};
use crate::score::model::Edge;

const MOST_CARDS: usize = 8;

pub(super) struct List {
    pub title: &'static str,
    pub note: &'static str,
    pub cards: Vec<Card>,
}

pub(super) fn sizes(entities: &Entities) -> Vec<Bar> {
    const SMALLEST: [usize; 9] = [1, 2, 3, 4, 6, 11, 31, 101, 1001];
    let mut counts = [0_u64; SMALLEST.len()];
    entities
        .rows
        .iter()
        .for_each(|rows| counts[SMALLEST.partition_point(|&size| size <= rows.len()) - 1] += 1);
    let label = |at: usize| match SMALLEST.get(at + 1).map(|next| next - 1) {
        Some(largest) if largest == SMALLEST[at] => largest.to_string(),
        Some(largest) => format!("{} to {}", SMALLEST[at], numbers::count(largest)),
        None => format!("over {}", numbers::count(SMALLEST[at] - 1)),
    };
    let most = counts.into_iter().max().unwrap_or(0);
    let last = counts.iter().rposition(|&count| count > 0);
    (0..=last.unwrap_or(0)).map(|at| Bar::logarithmic(label(at), counts[at], most)).collect()
}

pub(super) fn lists(findings: &Findings, wording: &Wording) -> Result<[List; 2]> {
    let entities = &findings.entities.rows;
    let mut weakest: Vec<Option<&Edge>> = vec![None; entities.len()];
    let joined: Vec<EntityId> =
        findings.joins.par_iter().map(|join| findings.entity_of(join.left)).collect();
    for (join, &entity) in findings.joins.iter().zip(&joined) {
        let so_far = &mut weakest[entity];
        *so_far = so_far.filter(|so_far| so_far.weight <= join.weight).or(Some(join));
    }
    let weight = |entity: EntityId| weakest[entity].map_or(DECIDED, |join| join.weight);
    let all = EntityId::all(entities.len());
    let largest = first(
        all.clone()
            .filter(|&at| entities[at].len() > 1)
            .map(|at| (Reverse(entities[at].len()), at)),
    );
    let weakest_first =
        all.filter(|&at| weight(at) < KEYED).map(|at| ((weight(at) * 1e4) as i64, at));
    let weakest_first = first(weakest_first);
    // A card walks its cluster's joins, which are few among all.
    let is_shown = |entity| weakest_first.contains(entity) || largest.contains(entity);
    let shown = findings.joins.iter().zip(&joined).filter(|(_, entity)| is_shown(*entity));
    let joins = Vec::from_iter(shown.map(|(&join, _)| join));
    let findings = &Findings { joins: &joins, ..*findings };
    let cards = |entities: Vec<EntityId>| {
        entities
            .into_iter()
            .map(|at| Card::of(findings, at, weakest[at], wording))
            .collect::<Result<_>>()
    };
    let note = "The first two records are the weakest link that joined the cluster, \
         and the waterfall is theirs.";
    Ok([
        List { title: "Least certain clusters", note, cards: cards(weakest_first)? },
        List {
            title: "Largest clusters",
            note: "A false merge does the most harm here.",
            cards: cards(largest)?,
        },
    ])
}

/// The entities with the lowest keys, in order.
fn first<K: Ord>(keyed: impl Iterator<Item = (K, EntityId)>) -> Vec<EntityId> {
    let mut keyed: Vec<_> = keyed.collect();
    if keyed.len() > MOST_CARDS {
        keyed.select_nth_unstable(MOST_CARDS);
        keyed.truncate(MOST_CARDS);
    }
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, entity)| entity).collect()
}
