//! Takes profiles, and gives the edges that exact keys call for.
//!
//! The holders of a key are all joined to one of them, so a key costs as many edges as it has
//! holders.

use super::KEYED;
use crate::config::Config;
use crate::prepare::field::{Profiles, key_recipes};
use crate::score::block::Population;
use crate::score::model::Edge;

/// Adds edges enough to connect all profiles that share a key. `edges` are in order, and stay so.
pub(crate) fn add_keyed(
    edges: &mut Vec<Edge>,
    config: &Config,
    profiles: &Profiles,
    population: &Population,
) {
    let scored = edges.len();
    for recipe in key_recipes(config) {
        for sharing in profiles[&recipe].profiles_by_value().iter() {
            let Some(&hub) = sharing.first() else { continue };
            // In a link, those of the hub's own source need a hub in the other.
            let Some(&far_hub) = sharing.iter().find(|&&other| population.holds(hub, other)) else {
                continue;
            };
            edges.extend(sharing[1..].iter().map(|&member| {
                let partner = if population.holds(hub, member) { hub } else { far_hub };
                Edge::between(member, partner, KEYED)
            }));
        }
    }
    if edges.len() > scored {
        edges.sort_by_key(|edge| (edge.left, edge.right, edge.weight != KEYED));
        edges.dedup_by_key(|edge| edge.ends());
    }
}
