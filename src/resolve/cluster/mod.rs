//! Decides which records are the same entity, from scored pairs and people's decisions.
//!
//! Clustering works on profiles. A profile stands for all the records that are equal after
//! cleaning, and an edge is a scored pair of profiles. [`joins`] picks the edges that merge
//! clusters, [`Entities`] turns those into lists of records, and [`ReviewQueue`] ranks the doubtful
//! cases for a person to look at.
//!
//! The user's rules always hold, and decisions do unless a rule says otherwise. Two clusters whose
//! identifiers conflict are joined only by an alias, a decision or an exact key. The result does
//! not depend on the number of threads.

mod certainties;
mod component;
mod conflicts;
mod contests;
mod entities;
mod groups;
mod growth;
mod join_rules;
mod keyed;
mod linkage;
mod marks;
mod mean;
mod one_to_one;
mod partition;
mod queue;
mod rules;
#[cfg(test)]
mod tests;
mod union_find;
mod worth;

pub(crate) use entities::Entities;
pub(crate) use groups::Parents;
pub(crate) use join_rules::{Condition, End, Makeup};
pub(crate) use keyed::add_keyed;
pub(crate) use marks::{Held, Marks, UserRule, clash};
pub(crate) use one_to_one::{LOWEST_WEIGHT, reweigh};
pub(crate) use queue::{Members, QueueEntry, ReviewQueue, open_edges, weight_for_chance};
pub(crate) use rules::Rules;
pub(crate) use union_find::UnionFind;
pub(crate) use worth::{LEADERS, worth_moved, worth_together};

use crate::score::block::Population;
use crate::score::model::{Edge, Scorer};

/// The weight of a pair that a person has decided to be the same.
pub(crate) const DECIDED: f32 = f32::INFINITY;

/// The weight of a pair that shares an exact key.
pub(crate) const KEYED: f32 = f32::MAX;

/// The weight of a join between two names that the aliases give as one entity.
pub(crate) const ALIASED: f32 = f32::MAX / 2.0;

/// Clusters the profiles, and returns the edges that merged two clusters. Those edges form a
/// spanning tree of each cluster. `edges` must be sorted by their left and then their right ends.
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
