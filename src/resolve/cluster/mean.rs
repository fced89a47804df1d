//! Estimates the mean match probability of the pairs across two clusters, for average linkage.
//!
//! Every pair counts, whether or not blocking proposed it. The pairs that blocking passed over are
//! mostly the unlike ones, and they are the evidence against a merge. Two clusters of 1,000 have a
//! million pairs, so the mean is taken from a sample, which ends as soon as the answer is clear.

use smallvec::SmallVec;

use super::component::{Component, Node};
use super::join_rules::{SURE, are_namesakes};
use super::partition::Partition;
use crate::base::seeded::draw;
use crate::score::compare::Memos;

/// If two clusters have more pairs across them than this, only this many are drawn, at random.
const MOST_SAMPLED: usize = 64;

/// When every pair across two clusters is to be visited, the walk takes steps of this size, so
/// that the first few pairs are spread over both clusters. It is a prime above `MOST_SAMPLED`,
/// which makes the walk reach each pair exactly once.
const STRIDE: usize = 67;

/// Sampling stops once the mean of `n` pairs is further than `CLEAR_MARGIN / sqrt(n)` from the
/// threshold. That is about two standard errors at worst, since probabilities have a standard
/// deviation of at most 0.5. At a threshold of 0.5, four pairs that average 0.98 are enough.
const CLEAR_MARGIN: f64 = 0.95;

/// At most this many profiles of one name are tried from the smaller of two clusters.
const MOST_NAMESAKES_IN_SMALLER: usize = 4;
/// At most this many profiles of one name are tried from the larger of two clusters.
const MOST_NAMESAKES_IN_LARGER: usize = 16;

/// The search for profiles with a node's name looks at this many nodes on each side of the node
/// for every profile that is wanted, because some of those nodes are in other clusters.
const LOOKS_PER_NAMESAKE: usize = 4;

pub(super) struct MeanEstimator<'a> {
    pub component: &'a Component<'a>,
    pub partition: &'a Partition<'a>,
    pub memos: &'a mut Memos,
}

impl MeanEstimator<'_> {
    /// Estimates the mean match probability across two clusters, raised by [`Self::leniency`].
    /// Returns 1 if none of the sampled pairs can be compared, since nothing then speaks against a
    /// merge.
    pub fn mean_across(&mut self, a: Node, b: Node) -> f64 {
        let partition = self.partition;
        let threshold = partition.threshold(a, b);
        let [a, b] = [a, b].map(|cluster| partition.nodes(cluster));
        let (smaller, larger) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        let pairs = smaller.len() * larger.len();
        let leniency = self.leniency(larger);
        let threshold = threshold.powf(leniency);
        let mut sum = 0.0;
        let mut count = 0.0;
        for step in 0..pairs.min(MOST_SAMPLED) {
            let pair = if pairs <= MOST_SAMPLED {
                step * STRIDE % pairs
            } else {
                draw(0, step as u64, pairs)
            };
            let (in_smaller, in_larger) =
                (smaller[pair / larger.len()], larger[pair % larger.len()]);
            if let Some(probability) = self.best_among_namesakes(in_smaller, in_larger) {
                sum += probability;
                count += 1.0;
                if (sum / count - threshold).abs() * f64::sqrt(count) > CLEAR_MARGIN {
                    break;
                }
            }
        }
        if count > 0.0 { f64::powf(sum / count, leniency.recip()) } else { 1.0 }
    }

    /// Returns which root of the mean is taken when a cluster joins the one with these nodes. It is
    /// 1 for a cluster of one or two names.
    ///
    /// A large firm has dozens of spellings, and a new one resembles only some of them. So the more
    /// names a cluster has already, the lower the mean that it asks for.
    fn leniency(&self, nodes: &[Node]) -> f64 {
        const MOST_LOOKED_AT: usize = 64;
        const MOST_LENIENT: f64 = 3.0;
        let spread = nodes.iter().step_by(nodes.len().div_ceil(MOST_LOOKED_AT));
        let mut names: SmallVec<[_; MOST_LOOKED_AT]> =
            spread.map(|&node| self.component.names[node]).collect();
        names.sort_unstable();
        names.dedup();
        (names.len() as f64 / 2.0).sqrt().clamp(1.0, MOST_LENIENT)
    }

    /// Returns the best match probability between two nodes' names, trying several profiles that
    /// have each name.
    ///
    /// An organisation has many offices, and two of its names need only meet at one. "Orr Valves"
    /// in Leeds is a poor match for "Orr Valve Co" in Hull, but the pair counts as a good match if
    /// the first cluster also has an "Orr Valves" in Hull. In the same way, a record of "Tarn,
    /// formerly Orr" stands for either name.
    fn best_among_namesakes(&mut self, in_smaller: Node, in_larger: Node) -> Option<f64> {
        let mut best = self.component.probability(in_smaller, in_larger, self.memos);
        if best >= Some(SURE) {
            return best;
        }
        let smaller = self.namesakes(in_smaller, MOST_NAMESAKES_IN_SMALLER);
        let larger = self.namesakes(in_larger, MOST_NAMESAKES_IN_LARGER);
        let pairs = smaller.iter().flat_map(|&a| larger.iter().map(move |&b| (a, b)));
        // The first pair is `(in_smaller, in_larger)`, whose probability is in `best` already.
        for (a, b) in pairs.skip(1) {
            let probability = self.component.probability(a, b, self.memos);
            best = probability.into_iter().chain(best).reduce(f64::max);
            if best >= Some(SURE) {
                break;
            }
        }
        best
    }

    /// Returns `node`, followed by other nodes of its cluster that have the same organisation
    /// name, up to `most` nodes in all.
    fn namesakes(&self, node: Node, most: usize) -> SmallVec<[Node; MOST_NAMESAKES_IN_LARGER]> {
        let names = &self.component.names;
        let is_namesake = |&other: &Node| are_namesakes(names[node], names[other]);
        let reach = LOOKS_PER_NAMESAKE * most;
        // Profiles are sorted by name, so nodes with the same name lie side by side.
        let before = Node::all(node.index()).rev().take(reach).take_while(is_namesake);
        let after =
            (node.index() + 1..names.len()).map(Node::new).take(reach).take_while(is_namesake);
        let cluster = self.partition.cluster_of(node);
        let also_known = self.component.also_known_as(node).take(reach);
        let others = before
            .chain(after)
            .chain(also_known)
            .filter(|&other| self.partition.cluster_of(other) == cluster);
        [node].into_iter().chain(others).take(most).collect()
    }
}
