//! The report's sections on clusters: a chart of their sizes, and lists of the least certain and
//! the largest ones.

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

/// Returns the bars of a chart of how many clusters there are in each range of sizes.
pub(super) fn sizes(entities: &Entities) -> Vec<Bar> {
    const RANGE_STARTS: [usize; 9] = [1, 2, 3, 4, 6, 11, 31, 101, 1001];
    let mut counts = [0_u64; RANGE_STARTS.len()];
    entities
        .rows
        .iter()
        .for_each(|rows| counts[RANGE_STARTS.partition_point(|&size| size <= rows.len()) - 1] += 1);
    let label = |range: usize| match RANGE_STARTS.get(range + 1).map(|next| next - 1) {
        Some(largest) if largest == RANGE_STARTS[range] => largest.to_string(),
        Some(largest) => format!("{} to {}", RANGE_STARTS[range], numbers::count(largest)),
        None => format!("over {}", numbers::count(RANGE_STARTS[range] - 1)),
    };
    let most = counts.into_iter().max().unwrap_or(0);
    let last = counts.iter().rposition(|&count| count > 0);
    (0..=last.unwrap_or(0))
        .map(|range| Bar::logarithmic(label(range), counts[range], most))
        .collect()
}

/// Returns the list of the least certain clusters, unless exact keys alone made them all, and the
/// list of the largest clusters.
pub(super) fn lists(findings: &Findings, wording: &Wording) -> Result<Vec<List>> {
    let entities = &findings.entities.rows;
    let mut weakest: Vec<Option<&Edge>> = vec![None; entities.len()];
    let joined: Vec<EntityId> =
        findings.joins.par_iter().map(|join| findings.entity_of(join.left)).collect();
    for (join, &entity) in findings.joins.iter().zip(&joined) {
        let so_far = &mut weakest[entity];
        *so_far = so_far.filter(|so_far| so_far.weight <= join.weight).or(Some(join));
    }
    let weight = |entity: EntityId| weakest[entity].map_or(DECIDED, |join| join.weight);
    let ids = EntityId::all(entities.len());
    let largest = lowest(
        ids.clone()
            .filter(|&entity| entities[entity].len() > 1)
            .map(|entity| (Reverse(entities[entity].len()), entity)),
    );
    let weakest_first = ids
        .filter(|&entity| weight(entity) < KEYED)
        .map(|entity| ((weight(entity) * 1e4) as i64, entity));
    let weakest_first = lowest(weakest_first);
    // Making a card scans the list of joins, so that list is first cut down to the joins of the
    // clusters that are shown.
    let is_shown = |entity| weakest_first.contains(entity) || largest.contains(entity);
    let shown = findings.joins.iter().zip(&joined).filter(|(_, entity)| is_shown(*entity));
    let joins = Vec::from_iter(shown.map(|(&join, _)| join));
    let findings = &Findings { joins: &joins, ..*findings };
    let cards = |entities: Vec<EntityId>| {
        entities
            .into_iter()
            .map(|entity| Card::of(findings, entity, weakest[entity], wording))
            .collect::<Result<_>>()
    };
    let doubtful = List {
        title: "Least certain clusters",
        note: "The first two records are the weakest link that joined the cluster. \
               Below them is the evidence on those two, each piece weighed given those above it.",
        cards: cards(weakest_first)?,
    };
    let largest = List {
        title: "Largest clusters",
        note: "A false merge does the most harm here.",
        cards: cards(largest)?,
    };
    Ok(if findings.config.exact.alone { vec![largest] } else { vec![doubtful, largest] })
}

/// Returns the [`MOST_CARDS`] entities with the lowest keys, from the lowest up.
fn lowest<K: Ord>(keyed: impl Iterator<Item = (K, EntityId)>) -> Vec<EntityId> {
    let mut keyed: Vec<_> = keyed.collect();
    if keyed.len() > MOST_CARDS {
        keyed.select_nth_unstable(MOST_CARDS);
        keyed.truncate(MOST_CARDS);
    }
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, entity)| entity).collect()
}
