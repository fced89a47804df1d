//! Follows the joins that hold a cluster together. A join is a pair of profiles that merged two
//! clusters into one, so the joins of a cluster form a tree.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::Findings;
use crate::base::ids::{EntityId, Pair, ProfileId, ordered};
use crate::base::numbers;
use crate::resolve::cluster::{ALIASED, DECIDED, KEYED};
use crate::resolve::labels::Origin;
use crate::score::matcher::Waterfall;
use crate::score::model::Edge;

impl Findings<'_> {
    /// Says why a join was made, such as "probability 0.97" or "the same exact key".
    pub fn reason_for(&self, join: &Edge) -> String {
        match join.weight {
            DECIDED => match self.rules.constraints.origin_of(join.ends()) {
                Origin::Pair => "decided to be the same".into(),
                Origin::Split => "kept together by a split".into(),
                Origin::Judge => "the same to the judge (model-labelled)".into(),
            },
            ALIASED => "names of one entity (--aliases)".into(),
            KEYED => "the same exact key".into(),
            _ => format!("probability {}", numbers::probability(join.probability())),
        }
    }

    /// Finds a pair with an end in each of two entities that a decision keeps apart.
    pub fn decision_between(&self, a: EntityId, b: EntityId) -> Option<Pair> {
        let entities = |(a, b): Pair| ordered(self.entity_of(a), self.entity_of(b));
        self.rules.constraints.apart.iter().copied().find(|&pair| entities(pair) == ordered(a, b))
    }

    /// Maps every other profile in the cluster of `root` to the first join on its path to `root`.
    /// Each join is turned so that `left` is that profile and `right` is a step nearer to `root`.
    pub fn joins_towards(&self, root: ProfileId) -> HashMap<ProfileId, Edge> {
        let entity = self.entity_of(root);
        let mut arriving = HashMap::<ProfileId, Vec<Edge>>::default();
        for &join in self.joins.iter().filter(|join| self.entity_of(join.left) == entity) {
            arriving.entry(join.right).or_default().push(join);
            arriving.entry(join.left).or_default().push(Edge {
                left: join.right,
                right: join.left,
                ..join
            });
        }
        let mut onwards = HashMap::<ProfileId, Edge>::default();
        let mut pending = VecDeque::from([root]);
        while let Some(profile) = pending.pop_front() {
            for join in arriving.remove(&profile).unwrap_or_default() {
                if join.left != root && !onwards.contains_key(&join.left) {
                    onwards.insert(join.left, join);
                    pending.push_back(join.left);
                }
            }
        }
        onwards
    }

    /// Counts the joins of these clusters whose two ends are apart in the `other` findings.
    pub fn joins_missing_from(&self, other: &Findings) -> usize {
        self.joins
            .iter()
            .filter(|join| other.entity_of(join.left) != other.entity_of(join.right))
            .count()
    }

    /// Returns the path of joins between two profiles of one cluster. Each join is turned so that
    /// its `right` end is nearer to `to`.
    pub fn chain(&self, from: ProfileId, to: ProfileId) -> Vec<Edge> {
        let onwards = self.joins_towards(to);
        std::iter::successors(onwards.get(&from), |join| onwards.get(&join.right))
            .copied()
            .collect()
    }

    /// Breaks a pair's match weight into steps. In a one-to-one link, a last step shows the effect
    /// of rival pairs, so that the total is the weight that clustering used.
    pub fn waterfall_among_rivals(&self, a: ProfileId, b: ProfileId) -> Waterfall {
        let mut waterfall = self.waterfall(a, b);
        if let Some(edge) =
            self.edge(a, b).filter(|edge| self.rules.one_to_one && edge.weight < KEYED)
        {
            waterfall.step_to(edge.weight.into(), "rivals", "each record has one partner at most");
        }
        waterfall
    }
}
