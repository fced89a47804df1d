//! The rules that say when a strong edge joins two clusters. A whole run and a store's sync both
//! ask here. An edge is strong if its match probability reaches the threshold.
//!
//! One strong edge is usually not enough. If "Orr Valves" has 40 records and "Orr Dental" has 30,
//! one record with a muddled name must not unite the two firms. So the mean probability of the
//! pairs across the two clusters has to reach the threshold too, and their identifiers must not
//! conflict. Three kinds of edge are spared the test of the mean, which would be unfair to them:
//!
//! - **An exact key** always joins, because the user has said that the key proves a match.
//! - **An edge within a corporate group** always joins, where entities are groups. "Orr Holdings"
//!   belongs with "Orr Valves", however unlike the group's other subsidiaries it is. For that
//!   reason a cluster that is no group also joins a group through any strong edge. Between two
//!   groups an ordinary edge must pass the test, or one joint venture would unite them.
//! - **A sure edge between equal names** joins unless identifiers conflict, if all the records on
//!   one side have that name. A new record of "IBM" belongs in the cluster that has an "IBM", even
//!   if most of that cluster says "International Business Machines". The edge brings no new name
//!   into the cluster, so it cannot be a bridge between two organisations.
//!
//! The user's rules, and a person's decision that two records are different, overrule all of this.

use super::{KEYED, Rules};
use crate::base::ids::ValueId;
use crate::score::model::weight;

/// A pair with at least this match probability counts as a sure match.
pub(super) const SURE: f64 = 0.99;

/// What the rules need to know about one end of an edge.
#[derive(Clone, Copy)]
pub(crate) struct End {
    /// The organisation name of the profile at this end, if it has a name.
    pub name: Option<ValueId>,
    /// What is known of the cluster that holds the profile at this end.
    pub cluster: Makeup,
}

/// What kinds of profile a cluster is made of.
#[derive(Clone, Copy)]
pub(crate) struct Makeup {
    /// Whether all the profiles in the cluster have the same name.
    has_one_name: bool,
    /// Whether the cluster holds differently named members of a corporate group.
    is_group: bool,
}

impl Makeup {
    pub const ONE_PROFILE: Self = Self { has_one_name: true, is_group: false };

    /// Stands for a cluster whose profiles have not been read. When a single profile meets such a
    /// cluster, the rules ask at least as much as they would if the cluster were known.
    pub const UNKNOWN: Self = Self { has_one_name: false, is_group: false };
}

/// What must be true of two clusters for an edge to join them. Weaker conditions sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Condition {
    /// The edge joins the clusters whatever else they hold.
    Always,
    /// The identifiers of the two clusters must not conflict.
    NoConflict,
    /// The identifiers must not conflict, and the pairs across the two clusters must have a high
    /// enough mean probability.
    HighMean,
}

impl Rules {
    /// Returns what must be true for a strong edge to join the clusters at its two ends.
    #[inline]
    pub fn condition_to_join(&self, edge_weight: f32, [a, b]: [End; 2]) -> Condition {
        let is_within_group = edge_weight >= self.group_weight;
        let extends_group = a.cluster.is_group != b.cluster.is_group;
        if edge_weight == KEYED || is_within_group || extends_group {
            Condition::Always
        } else if are_namesakes(a.name, b.name)
            && (a.cluster.has_one_name || b.cluster.has_one_name)
            && edge_weight >= weight(SURE) as f32
        {
            Condition::NoConflict
        } else {
            Condition::HighMean
        }
    }

    /// Returns the makeup of the cluster that results when an edge joins the clusters at its ends.
    pub(super) fn joined_makeup(&self, edge_weight: f32, [a, b]: [End; 2]) -> Makeup {
        let has_one_name = a.cluster.has_one_name && b.cluster.has_one_name && a.name == b.name;
        let starts_group = !has_one_name && (self.group_weight..KEYED).contains(&edge_weight);
        Makeup { has_one_name, is_group: a.cluster.is_group || b.cluster.is_group || starts_group }
    }
}

/// Whether two profiles have the same organisation name. Two missing names are not the same.
pub(super) fn are_namesakes(a: Option<ValueId>, b: Option<ValueId>) -> bool {
    a.is_some() && a == b
}
