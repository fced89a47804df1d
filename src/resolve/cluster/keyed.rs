//! Connects the profiles that share an exact key, such as a URL that the config says proves a
//! match.
//!
//! All the holders of a key are joined to one of them, the hub. So a key with 1,000 holders costs
//! 999 edges, and not half a million.

use std::cell::LazyCell;

use super::KEYED;
use super::marks::Marks;
use crate::base::ids::ProfileId;
use crate::config::Config;
use crate::prepare::field::{Profiles, key_recipes};
use crate::score::block::Population;
use crate::score::model::Edge;

/// Adds enough edges to connect all the profiles that share an exact key. Such an edge replaces any
/// scored edge between the same profiles. `edges` must be sorted, and stays sorted.
pub(crate) fn add_keyed(
    edges: &mut Vec<Edge>,
    config: &Config,
    profiles: &Profiles,
    population: &Population,
) {
    let scored = edges.len();
    let mut connect = |sharing: &[ProfileId]| {
        let hub = sharing[0];
        // A job that links two sources pairs no profiles of the same source. So the profiles in the
        // hub's source are joined to a second hub, in the other source.
        let Some(&far_hub) = sharing.iter().find(|&&other| population.holds(hub, other)) else {
            return;
        };
        edges.extend(sharing[1..].iter().map(|&member| {
            let partner = if population.holds(hub, member) { hub } else { far_hub };
            Edge::between(member, partner, KEYED)
        }));
    };
    let marks = LazyCell::new(|| Marks::of(config, profiles));
    for recipe in key_recipes(config) {
        for sharing in profiles[&recipe].profiles_by_value().iter().filter(|all| all.len() > 1) {
            connect(sharing);
            // The holders that a rule keeps from the hub need a hub of their own.
            if !marks.is_empty() {
                marks.parts(sharing).iter().for_each(|part| connect(part));
            }
        }
    }
    if edges.len() > scored {
        edges.sort_by_key(|edge| (edge.left, edge.right, edge.weight != KEYED));
        edges.dedup_by_key(|edge| edge.ends());
    }
}
