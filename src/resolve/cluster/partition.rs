//! The clusters of one component while they grow. This module only keeps track of them, and
//! [`growth`](super::growth) decides which to merge.

use std::mem::take;

use smallvec::{SmallVec, smallvec};

use super::Rules;
use super::component::{Component, Link, Node};
use super::join_rules::{End, Makeup};
use crate::base::ids::ProfileId;
use crate::score::compare::Memos;

/// A cluster remembers at most this many different sets of identifiers. The limit bounds the cost
/// of looking for a conflict, which compares every set in one cluster with every set in another.
const MOST_IDENTITIES: usize = 64;

/// A cluster remembers at most this many of its names that may be those of a series' members.
const MOST_NUMBERED: usize = 3;

/// A set of identifiers, such as a tax number with a company number.
#[derive(Clone, Copy)]
struct Identity {
    digest: u64,
    /// A profile that has exactly these identifiers, through which they can be compared.
    holder: ProfileId,
}

struct Cluster {
    nodes: SmallVec<[Node; 4]>,
    /// The different sets of identifiers that the cluster's members have.
    identities: SmallVec<[Identity; 1]>,
    /// Some nodes whose names have a number, a letter or a direction, one for each name.
    numbered: SmallVec<[Node; MOST_NUMBERED]>,
    makeup: Makeup,
    /// The probability needed to merge with this cluster. If its members are of types with
    /// different thresholds, the highest applies.
    threshold: f64,
}

/// The current clusters of a component. Each cluster is named after one of its nodes.
pub(super) struct Partition<'a> {
    component: &'a Component<'a>,
    /// Each cluster, at the position of the node that names it. Other positions are unused.
    clusters: Vec<Cluster>,
    /// For each node, the node that names its cluster.
    cluster_of: Vec<Node>,
}

impl<'a> Partition<'a> {
    /// Puts each node of a component in a cluster by itself.
    pub fn of_single_nodes(component: &'a Component<'a>, rules: &Rules) -> Self {
        let alone = |(node, &profile)| {
            let digest = component.scorer.comparers.identity(profile);
            let digest = digest.filter(|_| rules.identifiers_separate);
            Cluster {
                nodes: smallvec![node],
                identities: SmallVec::from_iter(
                    digest.map(|digest| Identity { digest, holder: profile }),
                ),
                numbered: SmallVec::from_iter(
                    component.scorer.comparers.may_be_of_series(profile).then_some(node),
                ),
                makeup: Makeup::ONE_PROFILE,
                threshold: rules.band(profile, profile).merge,
            }
        };
        Self {
            component,
            clusters: Node::each(component.profiles).map(alone).collect(),
            cluster_of: Node::all(component.profiles.len()).collect(),
        }
    }

    pub fn cluster_of(&self, node: Node) -> Node {
        self.cluster_of[node]
    }

    pub fn nodes(&self, cluster: Node) -> &[Node] {
        &self.clusters[cluster].nodes
    }

    /// Describes the two ends of a link, as the rules for joining need them.
    pub fn ends(&self, link: &Link) -> [End; 2] {
        [link.left, link.right].map(|node| End {
            name: self.component.names[node],
            cluster: self.clusters[self.cluster_of[node]].makeup,
        })
    }

    /// Returns the probability needed to merge two clusters: the higher of their thresholds.
    pub fn threshold(&self, a: Node, b: Node) -> f64 {
        self.clusters[a].threshold.max(self.clusters[b].threshold)
    }

    pub fn lowest_threshold(&self) -> f64 {
        self.clusters.iter().map(|cluster| cluster.threshold).fold(1.0, f64::min)
    }

    /// Whether an identifier in one cluster contradicts an identifier in the other, as two
    /// different tax numbers do.
    pub fn identifiers_conflict(&self, a: Node, b: Node, memos: &mut Memos) -> bool {
        let comparers = &self.component.scorer.comparers;
        let [a, b] = [a, b].map(|cluster| &self.clusters[cluster].identities);
        let mut pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
        pairs.any(|(a, b)| {
            a.digest != b.digest && comparers.identifiers_conflict(a.holder, b.holder, memos)
        })
    }

    /// Whether the clusters are two members of a series. A plain "Tarn Plant" matches both "Tarn
    /// Plant I" and "Tarn Plant II", but must not unite them.
    pub fn numbers_conflict(&self, a: Node, b: Node, memos: &mut Memos) -> bool {
        let Component { profiles, scorer, .. } = self.component;
        let threshold = self.threshold(a, b);
        let [a, b] = [a, b].map(|cluster| &self.clusters[cluster].numbered);
        let mut pairs = a.iter().flat_map(|&a| b.iter().map(move |&b| (a, b))).peekable();
        pairs.peek().is_some()
            && pairs.all(|(a, b)| {
                scorer.comparers.numbers_conflict(profiles[a], profiles[b], memos)
                    && self.component.probability(a, b, memos) < Some(threshold)
            })
    }

    /// Merges the clusters at the two ends of a link. The larger cluster keeps its name.
    pub fn merge(&mut self, link: &Link, rules: &Rules) {
        let [a, b] = [link.left, link.right].map(|node| self.cluster_of[node]);
        let makeup = rules.joined_makeup(link.weight, self.ends(link));
        let threshold = self.threshold(a, b);
        let (kept, absorbed) =
            if self.nodes(a).len() >= self.nodes(b).len() { (a, b) } else { (b, a) };
        let nodes = take(&mut self.clusters[absorbed].nodes);
        let identities = take(&mut self.clusters[absorbed].identities);
        let numbered = take(&mut self.clusters[absorbed].numbered);
        nodes.iter().for_each(|&node| self.cluster_of[node] = kept);

        let kept = &mut self.clusters[kept];
        kept.nodes.extend(nodes);
        kept.makeup = makeup;
        kept.threshold = threshold;
        let names = &self.component.names;
        for node in numbered {
            if kept.numbered.len() < MOST_NUMBERED
                && kept.numbered.iter().all(|&known| names[known] != names[node])
            {
                kept.numbered.push(node);
            }
        }
        for identity in identities {
            if kept.identities.len() < MOST_IDENTITIES
                && kept.identities.iter().all(|known| known.digest != identity.digest)
            {
                kept.identities.push(identity);
            }
        }
    }
}
