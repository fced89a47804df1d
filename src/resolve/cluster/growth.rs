//! Grows the clusters of one connected component, by following its edges from the strongest.
//!
//! Every profile starts as a cluster by itself. An edge between two clusters merges them if they
//! meet the condition that [`join_rules`](super::join_rules) sets for that edge. For example, with
//! a threshold of 0.5 and these match probabilities:
//!
//! ```text
//! A --0.97-- B --0.90-- C --0.97-- D        A-C, A-D and B-D are 0.03
//! ```
//!
//! A joins B, and C joins D. The edge from B to C is strong too, but the four pairs across the two
//! clusters have a mean of 0.25, so average linkage leaves them apart. The method
//! `connected_components` takes no mean, and would join all four.
//!
//! Edges of equal weight keep their order, so the result is repeatable.

use foldhash::HashMap;

use super::Rules;
use super::certainties::Certainties;
use super::component::{Component, Link, Node, NodePair};
use super::join_rules::Condition;
use super::mean::MeanEstimator;
use super::partition::Partition;
use crate::config::Linkage;
use crate::score::compare::Memos;
use crate::score::model::{Edge, weight};

/// The mean probabilities that average linkage asks for in its first passes over the edges. A last
/// pass asks only for the threshold. Surer merges thus come first, much as they would from a
/// priority queue of all pairs of clusters, but at far less cost.
const EARLY_PASSES: [f64; 3] = [0.95, 0.8, 0.65];

/// Two clusters whose mean fell short of the threshold are not measured again until they have
/// grown by more than one part in this many. A few more members would hardly move the mean.
const REMEASURE_AFTER_ONE_IN: usize = 8;

/// An earlier estimate of how likely two clusters are to be one entity.
#[derive(Clone, Copy)]
struct Measurement {
    /// How many profiles the two clusters had between them when they were measured.
    joint_size: usize,
    likelihood: f64,
}

impl Measurement {
    /// Whether the measurement can be reused for clusters that have `joint_size` profiles between
    /// them. After any growth, only a measurement that keeps them apart is reused, because even one
    /// new member may bring an identifier that forbids the merge.
    fn still_holds(self, joint_size: usize, threshold: f64) -> bool {
        let has_hardly_grown =
            joint_size <= self.joint_size + self.joint_size / REMEASURE_AFTER_ONE_IN;
        joint_size == self.joint_size || has_hardly_grown && self.likelihood < threshold
    }
}

/// The state of clustering in one component.
pub(super) struct Growth<'a> {
    component: &'a Component<'a>,
    partition: Partition<'a>,
    /// What rules and decisions say about this component, if they say anything.
    certainties: Option<Certainties<Node>>,
    /// The last measurement of each pair of clusters that may be asked about again. Many edges can
    /// run between the same two clusters.
    measured: HashMap<NodePair, Measurement>,
    /// The edges that have merged two clusters so far.
    joins: Vec<Edge>,
    rules: &'a Rules,
    memos: &'a mut Memos,
}

impl<'a> Growth<'a> {
    pub fn new(
        component: &'a Component<'a>,
        certainties: Option<Certainties<Node>>,
        rules: &'a Rules,
        memos: &'a mut Memos,
    ) -> Self {
        Self {
            component,
            partition: Partition::of_single_nodes(component, rules),
            certainties,
            measured: HashMap::default(),
            joins: Vec::with_capacity(component.profiles.len() - 1),
            rules,
            memos,
        }
    }

    /// Grows the clusters, and returns the edges that merged two of them. Those edges form a
    /// spanning tree of each cluster.
    pub fn grow(mut self) -> Vec<Edge> {
        self.follow_links();
        for ((left, right), weight) in
            self.certainties.take().into_iter().flat_map(|known| known.together)
        {
            if self.partition.cluster_of(left) != self.partition.cluster_of(right) {
                self.merge(&Link { left, right, weight });
            }
        }
        self.joins
    }

    /// Passes over the links from the strongest to the weakest, and merges the clusters that they
    /// join. Each pass requires a lower probability than the pass before.
    fn follow_links(&mut self) {
        let mut links = self.component.links.items().to_vec();
        links.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let threshold = self.partition.lowest_threshold();
        let is_average = self.rules.method == Linkage::Average;
        let early = EARLY_PASSES.into_iter().filter(|&required| is_average && required > threshold);
        for required in early.chain([threshold]) {
            let least_weight = weight(required) as f32;
            for link in links.iter().take_while(|link| link.weight >= least_weight) {
                if self.should_join(link, required) {
                    self.merge(link);
                    let is_one_cluster = self.joins.len() + 1 == self.component.profiles.len();
                    if is_one_cluster {
                        return;
                    }
                }
            }
        }
    }

    /// Whether a link should merge the clusters at its ends, in a pass that asks for a mean
    /// probability of at least `required`.
    fn should_join(&mut self, link: &Link, required: f64) -> bool {
        let [a, b] = [link.left, link.right].map(|node| self.partition.cluster_of(node));
        let ends = (link.left, link.right);
        if a == b || self.certainties.as_mut().is_some_and(|known| known.marks_clash(ends)) {
            return false;
        }
        let is_met = match self.rules.condition_to_join(link.weight, self.partition.ends(link)) {
            Condition::Always => true,
            Condition::NoConflict => !self.partition.identifiers_conflict(a, b, self.memos),
            Condition::HighMean => {
                self.likelihood(a.min(b), a.max(b)) >= required.max(self.partition.threshold(a, b))
            }
        };
        is_met && !self.certainties.as_mut().is_some_and(|known| known.forbids(ends))
    }

    /// Returns how likely two clusters are to be one entity, given that a strong edge connects
    /// them. The answer is 0 if their identifiers or their numbers conflict, and otherwise the mean
    /// probability across them. It is 1 where the edge alone decides: between two single profiles,
    /// and under the method `connected_components`.
    fn likelihood(&mut self, a: Node, b: Node) -> f64 {
        let (component, partition) = (self.component, &self.partition);
        let joint_size = partition.nodes(a).len() + partition.nodes(b).len();
        let threshold = partition.threshold(a, b);
        if let Some(earlier) = self.measured.get(&(a, b))
            && earlier.still_holds(joint_size, threshold)
        {
            return earlier.likelihood;
        }
        let likelihood = if partition.identifiers_conflict(a, b, self.memos) {
            0.0
        } else if self.rules.method == Linkage::Average && joint_size > 2 {
            match partition.numbers_conflict(a, b, self.memos) {
                true => 0.0,
                false => {
                    MeanEstimator { component, partition, memos: self.memos }.mean_across(a, b)
                }
            }
        } else {
            1.0
        };
        // Clusters that would pass even the strictest test are about to merge, so their
        // measurement is not worth keeping.
        if likelihood < EARLY_PASSES[0].max(threshold) {
            self.measured.insert((a, b), Measurement { joint_size, likelihood });
        }
        likelihood
    }

    fn merge(&mut self, link: &Link) {
        let [left, right] = [link.left, link.right].map(|node| self.component.profiles[node]);
        self.joins.push(Edge { left, right, weight: link.weight });
        if let Some(certainties) = &mut self.certainties {
            certainties.join((link.left, link.right));
        }
        self.partition.merge(link, self.rules);
    }
}
