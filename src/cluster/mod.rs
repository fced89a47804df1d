//! Weighted pairs and constraints to entities.

mod decided;
mod entities;
mod growth;
mod linkage;
mod one_to_one;
mod rules;
mod union_find;

pub(crate) use entities::Entities;
pub(crate) use one_to_one::{LOWEST_WEIGHT, reweigh};
pub(crate) use rules::{Rules, type_recipe};

use crate::block::Population;
use crate::model::{Edge, Scorer};

/// The weight of a pair that a person has decided to be the same.
pub(crate) const DECIDED: f32 = f32::INFINITY;

/// The pairs that join two clusters into one, which make a tree of each cluster.
pub(crate) fn joins(edges: &[Edge], scorer: &Scorer, population: &Population, rules: &Rules) -> Vec<Edge> {
    if rules.one_to_one {
        one_to_one::assign(edges, population, rules)
    } else {
        linkage::link(edges, scorer, population, rules)
    }
}
