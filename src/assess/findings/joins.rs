//! Takes a cluster, and gives what holds it together.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::Findings;
use crate::base::ids::ProfileId;
use crate::base::numbers;
use crate::resolve::cluster::{DECIDED, KEYED};
use crate::score::matcher::Waterfall;
use crate::score::model::Edge;

pub(crate) fn reason_for(join: &Edge) -> String {
    match join.weight {
        DECIDED => "decided to be the same".into(),
        KEYED => "the same exact key".into(),
        _ => format!("probability {}", numbers::probability(join.probability())),
    }
}

impl Findings<'_> {
    /// For each other profile of its cluster, the join that leads towards `root`, with that profile
    /// on the left.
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

    /// The joins between two profiles of a cluster, each turned to point onwards.
    pub fn chain(&self, from: ProfileId, to: ProfileId) -> Vec<Edge> {
        let onwards = self.joins_towards(to);
        std::iter::successors(onwards.get(&from), |join| onwards.get(&join.right))
            .copied()
            .collect()
    }

    /// A pair's waterfall as far as the weight that clustering went by.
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
