//! Takes weighted pairs and constraints, and gives entities and the review queue.
//!
//! Decisions always hold. Short of a decision or an exact key, two clusters whose identifiers
//! conflict are never joined. The result does not depend on the number of threads.

mod decided;
mod entities;
mod groups;
mod growth;
mod keyed;
mod linkage;
mod one_to_one;
mod queue;
mod rules;
#[cfg(test)]
mod tests;
mod union_find;

pub(crate) use entities::Entities;
pub(crate) use groups::Parents;
pub(crate) use keyed::add_keyed;
pub(crate) use one_to_one::{LOWEST_WEIGHT, reweigh};
pub(crate) use queue::{Members, QueueEntry, ReviewQueue, open_edges};
pub(crate) use rules::Rules;
pub(crate) use union_find::UnionFind;

use crate::score::block::Population;
use crate::score::model::{Edge, Scorer};

/// The weight of a pair that a person has decided to be the same.
pub(crate) const DECIDED: f32 = f32::INFINITY;

/// The weight of a pair that shares an exact key.
pub(crate) const KEYED: f32 = f32::MAX;
/// The probability from which a pair of namesakes joins whatever the rest of its clusters say.
pub(crate) const SURE: f64 = 0.99;

/// The pairs that join two clusters into one, which make a tree of each cluster.
pub(crate) fn joins(
    edges: &[Edge],
    scorer: &Scorer,
    population: &Population,
    rules: &Rules,
) -> Vec<Edge> {
    if rules.one_to_one {
        one_to_one::assign(edges, population, rules)
    } else {
        linkage::link(edges, scorer, population, rules)
    }
}
