//! Grows clusters along the strongest edges, within each connected component.

use foldhash::HashMap;
use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::Labels;
use super::union_find::UnionFind;
use crate::block::Population;
use crate::compare::Memos;
use crate::config::{ClusterOptions, Linkage};
use crate::model::{Edge, Scorer, weight};
use crate::packed::Lists;
use crate::seeded::draw;

/// Surer merges come first. Passes at these averages stand in for a queue of all cluster pairs.
const BARS: [f64; 3] = [0.95, 0.8, 0.65];
/// An average over more pairs than this is estimated from this many.
const MOST_SAMPLED: usize = 64;
const SURE: f64 = 0.99;

pub(crate) fn link(
    edges: &[Edge],
    scorer: &Scorer,
    population: &Population,
    options: &ClusterOptions,
) -> Labels {
    let (profiles, least) = (population.profiles(), weight(options.threshold) as f32);
    let is_strong = |edge: &&Edge| edge.weight >= least;
    let connect = || {
        let mut components = UnionFind::new(profiles);
        edges.iter().filter(is_strong).for_each(|edge| components.join(edge.left, edge.right));
        let labels = components.into_labels();
        (Lists::grouped(profiles, labels.iter().copied().zip(0..)), labels)
    };
    let ((members, mut labels), starts) = rayon::join(connect, || starts_by_left(edges, profiles));

    let grow = |(memos, own): &mut (Memos, Vec<Edge>), members: &[u32]| {
        own.clear();
        for (&member, left) in members.iter().zip(0..) {
            let seated = |edge: &Edge| {
                let right = members.partition_point(|&member| member < edge.right) as u32;
                Edge { left, right, weight: edge.weight }
            };
            let from_member = &edges[starts[member as usize]..starts[member as usize + 1]];
            own.extend(from_member.iter().filter(is_strong).map(seated));
        }
        let mut growth = Growth::new(members, scorer, population, options, memos);
        growth.follow(own);
        growth.departures()
    };
    let components = (0..profiles as u32)
        .into_par_iter()
        .with_max_len(2048)
        .map(|label| &members[label])
        .filter(|all| all.len() > 1);
    let moved: Vec<_> =
        components.map_init(|| (scorer.comparers.memos(), Vec::new()), grow).flatten_iter().collect();
    moved.into_iter().for_each(|(profile, label)| labels[profile as usize] = label);
    labels
}

/// Where each profile's edges start, given edges in the order of their left profiles.
fn starts_by_left(edges: &[Edge], profiles: usize) -> Vec<usize> {
    let mut starts = vec![0; profiles + 1];
    edges.iter().for_each(|edge| starts[edge.left as usize + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    starts
}

#[derive(Default)]
struct Cluster {
    seats: SmallVec<[u32; 4]>,
    /// One profile for each different set of identifiers among the members.
    identified: SmallVec<[(u64, u32); 1]>,
}

/// The clusters of one component. Its profiles go by their seat: their position in `members`.
struct Growth<'a> {
    members: &'a [u32],
    /// By seat, where profiles are organisations.
    names: Vec<Option<u32>>,
    clusters: Vec<Cluster>,
    cluster_of: Vec<u32>,
    /// For pairs of clusters that stayed apart: their joint size at the time, and their average.
    judged: HashMap<(u32, u32), (usize, f64)>,
    scorer: &'a Scorer<'a>,
    population: &'a Population,
    options: &'a ClusterOptions,
    memos: &'a mut Memos,
}

impl<'a> Growth<'a> {
    fn new(
        members: &'a [u32],
        scorer: &'a Scorer<'a>,
        population: &'a Population,
        options: &'a ClusterOptions,
        memos: &'a mut Memos,
    ) -> Self {
        let alone = |(&profile, seat)| {
            let identity = scorer.comparers.identity(profile).filter(|_| options.identifiers_separate);
            Cluster { seats: smallvec![seat], identified: SmallVec::from_iter(identity.zip(Some(profile))) }
        };
        let clusters = members.iter().zip(0..).map(alone).collect();
        let cluster_of = (0..members.len() as u32).collect();
        let names = members.iter().map(|&member| scorer.comparers.organisation_name(member)).collect();
        Self {
            members,
            names,
            clusters,
            cluster_of,
            judged: HashMap::default(),
            scorer,
            population,
            options,
            memos,
        }
    }

    fn follow(&mut self, edges: &mut [Edge]) {
        edges.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let (threshold, averaging) = (self.options.threshold, self.options.method == Linkage::Average);
        let bars = BARS.into_iter().filter(|&bar| averaging && bar > threshold);
        let mut clusters = self.members.len();
        for bar in bars.chain([threshold]) {
            let (least, sure) = (weight(bar) as f32, weight(SURE) as f32);
            for edge in edges.iter().take_while(|edge| edge.weight >= least) {
                let (a, b) = (self.cluster_of[edge.left as usize], self.cluster_of[edge.right as usize]);
                if a != b
                    && (edge.weight >= sure && self.adds_namesake(edge)
                        || self.judge(a.min(b), a.max(b)) >= bar)
                {
                    self.merge(a, b);
                    clusters -= 1;
                    if clusters == 1 {
                        return;
                    }
                }
            }
        }
    }

    /// Whether an edge brings a lone profile to a cluster that has its name, and so bridges nothing.
    fn adds_namesake(&mut self, edge: &Edge) -> bool {
        let [a, b] = [edge.left, edge.right].map(|seat| self.cluster_of[seat as usize]);
        let is_lone = |cluster: u32| self.clusters[cluster as usize].seats.len() == 1;
        (is_lone(a) || is_lone(b))
            && self.are_namesakes(edge.left, edge.right)
            && !self.identifiers_conflict(a, b)
    }

    /// How likely two clusters that an edge joins are to be one.
    fn judge(&mut self, a: u32, b: u32) -> f64 {
        let size = self.clusters[a as usize].seats.len() + self.clusters[b as usize].seats.len();
        match self.judged.get(&(a, b)) {
            // A few more members would hardly move the average, but one may bring an identifier.
            Some(&(then, average))
                if size == then || size <= then + then / 8 && average < self.options.threshold =>
            {
                return average;
            }
            _ => {}
        }
        let average = match (self.identifiers_conflict(a, b), self.options.method) {
            (true, _) => 0.0,
            (_, Linkage::Average) if size > 2 => self.average(a, b),
            _ => 1.0,
        };
        if average < BARS[0].max(self.options.threshold) {
            self.judged.insert((a, b), (size, average));
        }
        average
    }

    fn identifiers_conflict(&mut self, a: u32, b: u32) -> bool {
        let [a, b] = [a, b].map(|cluster| &self.clusters[cluster as usize].identified);
        let mut pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
        pairs.any(|(a, b)| a.0 != b.0 && self.scorer.comparers.identifiers_conflict(a.1, b.1, self.memos))
    }

    /// The mean match probability across two clusters, whether or not blocking proposed the pairs.
    fn average(&mut self, a: u32, b: u32) -> f64 {
        let size = |cluster: u32| self.clusters[cluster as usize].seats.len();
        let (small, large) = if size(a) <= size(b) { (a, b) } else { (b, a) };
        let (width, pairs) = (size(large), size(a) * size(b));
        let (mut sum, mut count) = (0.0, 0.0);
        for index in 0..pairs.min(MOST_SAMPLED) {
            // 67 is a prime above any count that is walked whole, so this visits each pair once.
            let pair = if pairs <= MOST_SAMPLED { index * 67 % pairs } else { draw(0, index as u64, pairs) };
            let own = self.clusters[small as usize].seats[pair / width];
            let other = self.clusters[large as usize].seats[pair % width];
            if let Some(probability) = self.best_under_names(own, other) {
                (sum, count) = (sum + probability, count + 1.0);
                let is_clear = (sum / count - self.options.threshold).abs() * f64::sqrt(count) > 0.95;
                if is_clear {
                    break;
                }
            }
        }
        if count > 0.0 { sum / count } else { 1.0 }
    }

    /// An organisation has many offices, and two of its names need only meet at one. So a pair
    /// counts as the best among the profiles that have its names in its clusters.
    fn best_under_names(&mut self, own: u32, other: u32) -> Option<f64> {
        let mut best = self.probability(own, other);
        if best < Some(SURE) {
            let (owns, others) = (self.namesakes(own, 4), self.namesakes(other, 16));
            let mut pairs =
                owns.iter().flat_map(|&own| others.iter().map(move |&other| (own, other))).skip(1);
            while let Some((own, other)) = pairs.next().filter(|_| best < Some(SURE)) {
                best = self.probability(own, other).into_iter().chain(best).reduce(f64::max);
            }
        }
        best
    }

    fn probability(&mut self, a: u32, b: u32) -> Option<f64> {
        let (a, b) = (self.members[a as usize], self.members[b as usize]);
        self.population.holds(a, b).then(|| self.scorer.probability(a, b, self.memos))
    }

    /// A seat, then others of its cluster that have its name, up to `most` in all.
    fn namesakes(&self, seat: u32, most: usize) -> SmallVec<[u32; 16]> {
        let is_namesake = |&other: &u32| self.are_namesakes(seat, other);
        // Profiles are sorted by name, so namesakes sit side by side.
        let before = (0..seat).rev().take(4 * most).take_while(is_namesake);
        let after = (seat + 1..self.members.len() as u32).take(4 * most).take_while(is_namesake);
        let in_cluster = |other: &u32| self.cluster_of[*other as usize] == self.cluster_of[seat as usize];
        let seats = [seat].into_iter().chain(before.chain(after).filter(in_cluster));
        seats.take(most).collect()
    }

    fn are_namesakes(&self, a: u32, b: u32) -> bool {
        self.names[a as usize].is_some() && self.names[a as usize] == self.names[b as usize]
    }

    fn merge(&mut self, a: u32, b: u32) {
        const MOST_IDENTITIES: usize = 64;
        let size = |cluster: u32| self.clusters[cluster as usize].seats.len();
        let (kept, gone) = if size(a) >= size(b) { (a, b) } else { (b, a) };
        let Cluster { seats, identified } = std::mem::take(&mut self.clusters[gone as usize]);
        seats.iter().for_each(|&seat| self.cluster_of[seat as usize] = kept);
        let kept = &mut self.clusters[kept as usize];
        kept.seats.extend(seats);
        for new in identified {
            if kept.identified.len() < MOST_IDENTITIES && kept.identified.iter().all(|known| known.0 != new.0)
            {
                kept.identified.push(new);
            }
        }
    }

    /// The profiles that are not in the first one's cluster, each with its cluster's first profile.
    fn departures(self) -> Vec<(u32, u32)> {
        let others = self.clusters.iter().filter(|cluster| !cluster.seats.contains(&0));
        let label = |cluster: &Cluster| {
            let first = cluster.seats.iter().min().map_or(0, |&seat| self.members[seat as usize]);
            cluster.seats.iter().map(|&seat| (self.members[seat as usize], first)).collect::<Vec<_>>()
        };
        others.flat_map(label).collect()
    }
}
