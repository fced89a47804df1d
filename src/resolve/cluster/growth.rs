//! Takes the strong edges of one connected component, and gives the pairs that join its clusters.
//!
//! Under average linkage an edge joins two clusters only if the mean probability across them
//! reaches the threshold too. One false edge between two large clusters therefore merges nothing.
//! Edges are taken from the strongest, and ties keep their order, so the result is repeatable. Each
//! join unites two clusters, so the joins make a tree of each.

use std::mem::take;

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::decided::Decided;
use super::{DECIDED, KEYED, Rules, SURE};
use crate::base::ids::{ProfileId, ValueId, id_type, ordered};
use crate::base::packed::Lists;
use crate::base::seeded::draw;
use crate::config::Linkage;
use crate::score::block::Population;
use crate::score::compare::Memos;
use crate::score::model::{Edge, Scorer, probability, weight};

/// Surer merges come first. Passes at these averages stand in for a queue of all cluster pairs.
const PASSES: [f64; 3] = [0.95, 0.8, 0.65];
/// An average over more pairs than this is estimated from this many.
const MOST_SAMPLED: usize = 64;

id_type! {
    /// A profile, by its position among those of its component. A cluster goes by one of its nodes.
    pub(super) Node
}

pub(super) type NodePair = (Node, Node);

/// An edge within a component.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub left: Node,
    pub right: Node,
    pub weight: f32,
}

/// A set of identifiers, and a profile that has just those.
#[derive(Clone, Copy)]
struct Identified {
    identity: u64,
    profile: ProfileId,
}

/// What was found when two clusters stayed apart.
#[derive(Clone, Copy)]
struct Judgement {
    joint_size: usize,
    average: f64,
}

struct Cluster {
    nodes: SmallVec<[Node; 4]>,
    /// One profile for each different set of identifiers among the members.
    identified: SmallVec<[Identified; 1]>,
    has_one_name: bool,
    /// Whether the preset `group` has joined different names in it.
    is_group: bool,
    /// The highest among the members' types.
    threshold: f64,
}

/// The clusters of one component.
pub(super) struct Growth<'a> {
    /// By node.
    members: &'a [ProfileId],
    /// By their left ends, in the order of their right ones. Their pairs need not be scored again.
    links: &'a Lists<Link>,
    /// By node, where profiles are organisations.
    names: Vec<Option<ValueId>>,
    clusters: Vec<Cluster>,
    cluster_of: Vec<Node>,
    judged: HashMap<NodePair, Judgement>,
    joins: Vec<Edge>,
    decided: Option<Decided>,
    scorer: &'a Scorer<'a>,
    population: &'a Population,
    rules: &'a Rules,
    memos: &'a mut Memos,
}

impl<'a> Growth<'a> {
    pub fn new(
        members: &'a [ProfileId],
        links: &'a Lists<Link>,
        scorer: &'a Scorer<'a>,
        population: &'a Population,
        rules: &'a Rules,
        memos: &'a mut Memos,
    ) -> Self {
        let alone = |(node, &profile)| {
            let identity =
                scorer.comparers.identity(profile).filter(|_| rules.identifiers_separate);
            let identified =
                SmallVec::from_iter(identity.map(|identity| Identified { identity, profile }));
            Cluster {
                nodes: smallvec![node],
                identified,
                has_one_name: true,
                is_group: false,
                threshold: rules.band(profile, profile).merge,
            }
        };
        Self {
            members,
            links,
            names: members
                .iter()
                .map(|&member| scorer.comparers.organisation_name(member))
                .collect(),
            clusters: Node::each(members).map(alone).collect(),
            cluster_of: Node::all(members.len()).collect(),
            judged: HashMap::default(),
            decided: None,
            joins: Vec::with_capacity(members.len() - 1),
            scorer,
            population,
            rules,
            memos,
        }
    }

    /// Takes decisions between nodes. Gives the pairs of profiles that joined two clusters.
    pub fn grow(mut self, decided: Option<Decided>) -> Vec<Edge> {
        self.decided = decided;
        let mut strongest_first = self.links.items().to_vec();
        strongest_first.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        self.follow(&strongest_first);
        for (left, right) in self.decided.take().into_iter().flat_map(|decided| decided.together) {
            if self.cluster_of[left] != self.cluster_of[right] {
                self.merge(&Link { left, right, weight: DECIDED });
            }
        }
        self.joins
    }

    /// Takes edges from the strongest.
    fn follow(&mut self, edges: &[Link]) {
        let lowest = self.clusters.iter().map(|cluster| cluster.threshold).fold(1.0, f64::min);
        let passes = PASSES
            .into_iter()
            .filter(|&required| self.rules.method == Linkage::Average && required > lowest);
        for required in passes.chain([lowest]) {
            let least = weight(required) as f32;
            let sure = weight(SURE) as f32;
            for edge in edges.iter().take_while(|edge| edge.weight >= least) {
                let a = self.cluster_of[edge.left];
                let b = self.cluster_of[edge.right];
                let joins = a != b
                    && (edge.weight == KEYED
                        || edge.weight >= sure && self.adds_namesake(edge)
                        || self.joins_a_group(edge)
                        || self.judge(a.min(b), a.max(b)) >= required.max(self.threshold(a, b)))
                    && !self.is_forbidden(edge);
                if joins {
                    self.merge(edge);
                    if self.joins.len() + 1 == self.members.len() {
                        return;
                    }
                }
            }
        }
    }

    fn is_forbidden(&mut self, edge: &Link) -> bool {
        self.decided.as_mut().is_some_and(|decided| decided.forbids((edge.left, edge.right)))
    }

    fn threshold(&self, a: Node, b: Node) -> f64 {
        self.clusters[a].threshold.max(self.clusters[b].threshold)
    }

    /// Whether an edge is within a corporate group, or brings one a cluster that is in none. It
    /// need then be like one member only, since the others have other names. Two groups are judged
    /// as any clusters are, or one joint venture would unite them.
    fn joins_a_group(&self, edge: &Link) -> bool {
        let [a, b] =
            [edge.left, edge.right].map(|node| self.clusters[self.cluster_of[node]].is_group);
        edge.weight >= self.rules.of_one_group || a != b
    }

    /// Whether an edge brings profiles of one name to a cluster that has it, and so bridges
    /// nothing.
    fn adds_namesake(&mut self, edge: &Link) -> bool {
        let [a, b] = [edge.left, edge.right].map(|node| self.cluster_of[node]);
        let is_all_one_name = |cluster: Node| self.clusters[cluster].has_one_name;
        (is_all_one_name(a) || is_all_one_name(b))
            && self.are_namesakes(edge.left, edge.right)
            && !self.identifiers_conflict(a, b)
    }

    /// How likely two clusters that an edge joins are to be one.
    fn judge(&mut self, a: Node, b: Node) -> f64 {
        let size = self.clusters[a].nodes.len() + self.clusters[b].nodes.len();
        let threshold = self.threshold(a, b);
        match self.judged.get(&(a, b)) {
            // A few more members would hardly move the average, but one may bring an identifier.
            Some(&Judgement { joint_size: then, average })
                if size == then || size <= then + then / 8 && average < threshold =>
            {
                return average;
            }
            _ => {}
        }
        let average = match (self.identifiers_conflict(a, b), self.rules.method) {
            (true, _) => 0.0,
            (_, Linkage::Average) if size > 2 => self.average(a, b),
            _ => 1.0,
        };
        if average < PASSES[0].max(threshold) {
            self.judged.insert((a, b), Judgement { joint_size: size, average });
        }
        average
    }

    fn identifiers_conflict(&mut self, a: Node, b: Node) -> bool {
        let [a, b] = [a, b].map(|cluster| &self.clusters[cluster].identified);
        let mut pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
        pairs.any(|(a, b)| {
            a.identity != b.identity
                && self.scorer.comparers.identifiers_conflict(a.profile, b.profile, self.memos)
        })
    }

    /// The mean match probability across two clusters, whether or not blocking proposed the pairs.
    fn average(&mut self, a: Node, b: Node) -> f64 {
        let size = |cluster: Node| self.clusters[cluster].nodes.len();
        let (small, large) = if size(a) <= size(b) { (a, b) } else { (b, a) };
        let width = size(large);
        let pairs = size(a) * size(b);
        let mut sum = 0.0;
        let mut count = 0.0;
        for index in 0..pairs.min(MOST_SAMPLED) {
            // 67 is a prime above any count that is walked whole, so this visits each pair once.
            let pair = if pairs <= MOST_SAMPLED {
                index * 67 % pairs
            } else {
                draw(0, index as u64, pairs)
            };
            let own = self.clusters[small].nodes[pair / width];
            let other = self.clusters[large].nodes[pair % width];
            if let Some(probability) = self.best_under_names(own, other) {
                sum += probability;
                count += 1.0;
                let is_clear = (sum / count - self.threshold(a, b)).abs() * f64::sqrt(count) > 0.95;
                if is_clear {
                    break;
                }
            }
        }
        if count > 0.0 { sum / count } else { 1.0 }
    }

    /// An organisation has many offices, and two of its names need only meet at one. So a pair
    /// counts as the best among the profiles that have its names in its clusters.
    fn best_under_names(&mut self, own: Node, other: Node) -> Option<f64> {
        let mut best = self.probability(own, other);
        if best < Some(SURE) {
            let owns = self.namesakes(own, 4);
            let others = self.namesakes(other, 16);
            let mut pairs =
                owns.iter().flat_map(|&own| others.iter().map(move |&other| (own, other))).skip(1);
            while let Some((own, other)) = pairs.next().filter(|_| best < Some(SURE)) {
                best = self.probability(own, other).into_iter().chain(best).reduce(f64::max);
            }
        }
        best
    }

    fn probability(&mut self, a: Node, b: Node) -> Option<f64> {
        let (left, right) = ordered(a, b);
        let links = &self.links[left];
        let linked = links.binary_search_by_key(&right, |link| link.right);
        if let Some(link) = linked.ok().map(|at| links[at]).filter(|link| link.weight < KEYED) {
            return Some(probability(link.weight.into()));
        }
        let a = self.members[a];
        let b = self.members[b];
        self.population.holds(a, b).then(|| self.scorer.probability(a, b, self.memos))
    }

    /// A node, then others of its cluster that have its name, up to `most` in all.
    fn namesakes(&self, node: Node, most: usize) -> SmallVec<[Node; 16]> {
        let is_namesake = |&other: &Node| self.are_namesakes(node, other);
        // Profiles are sorted by name, so namesakes lie side by side.
        let before = Node::all(node.index()).rev().take(4 * most).take_while(is_namesake);
        let after = (node.0 + 1..self.members.len() as u32)
            .map(Node)
            .take(4 * most)
            .take_while(is_namesake);
        let in_cluster = |other: &Node| self.cluster_of[*other] == self.cluster_of[node];
        let nodes = [node].into_iter().chain(before.chain(after).filter(in_cluster));
        nodes.take(most).collect()
    }

    fn are_namesakes(&self, a: Node, b: Node) -> bool {
        self.names[a].is_some() && self.names[a] == self.names[b]
    }

    fn merge(&mut self, edge: &Link) {
        const MOST_IDENTITIES: usize = 64;
        let [left, right] = [edge.left, edge.right].map(|node| self.members[node]);
        self.joins.push(Edge { left, right, weight: edge.weight });
        self.decided.iter_mut().for_each(|decided| decided.join((edge.left, edge.right)));
        let [a, b] = [edge.left, edge.right].map(|node| self.cluster_of[node]);
        let size = |cluster: Node| self.clusters[cluster].nodes.len();
        let (kept, gone) = if size(a) >= size(b) { (a, b) } else { (b, a) };
        let gone = &mut self.clusters[gone];
        let nodes = take(&mut gone.nodes);
        let identified = take(&mut gone.identified);
        let threshold = gone.threshold;
        let is_group = gone.is_group;
        let has_one_name = gone.has_one_name && self.names[a] == self.names[b];
        nodes.iter().for_each(|&node| self.cluster_of[node] = kept);
        let kept = &mut self.clusters[kept];
        kept.nodes.extend(nodes);
        kept.has_one_name &= has_one_name;
        kept.is_group |= is_group
            || !kept.has_one_name && (self.rules.of_one_group..KEYED).contains(&edge.weight);

        kept.threshold = kept.threshold.max(threshold);
        for new in identified {
            if kept.identified.len() < MOST_IDENTITIES
                && kept.identified.iter().all(|known| known.identity != new.identity)
            {
                kept.identified.push(new);
            }
        }
    }
}
