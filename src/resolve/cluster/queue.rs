//! Takes the edges that clustering left between clusters or only just followed, and gives the
//! review queue.
//!
//! A folder's queue and a store's are both made here. An entry's priority is how many records an
//! answer is expected to put right. An answer moves whole clusters, so the pair that is shown is
//! not the closest, which may be two strays, but one whose names are typical of both.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::UnionFind;
use crate::base::ids::{Id, Pair, ProfileId, ordered};
use crate::score::compare::Comparers;

use crate::score::model::{Edge, probability, weight};

/// An edge from this probability is not asked about.
const BEYOND_DOUBT: f64 = 0.999;

/// What the queue needs to know of any profile.
pub(crate) trait Members: Sync {
    /// How many records it stands for.
    fn copies(&self, profile: ProfileId) -> usize;

    /// A number that only namesakes share.
    fn name(&self, profile: ProfileId) -> u64;
}

#[derive(Clone, Copy)]
pub(crate) struct QueueEntry<C> {
    /// The lower first. They are one for a doubtful merge.
    pub clusters: (C, C),
    pub shown: Edge,
    pub priority: f64,
}

pub(crate) struct ReviewQueue<C> {
    pub entries: Vec<QueueEntry<C>>,
}

impl<C: Id> ReviewQueue<C> {
    /// An entry for each two clusters that have [open edges](open_edges).
    pub fn of_near_misses(
        edges: &[Edge],
        is_worth_review: impl Fn(&Edge) -> bool + Sync,
        cluster_of: &[C],
        members: &impl Members,
        apart: &[Pair],
    ) -> Self {
        let open = open_edges(edges, is_worth_review, cluster_of, apart);
        let entry = |border: Border<C>| QueueEntry {
            clusters: border.sides,
            shown: border.shown,
            // A strong edge that clustering did not follow has the rest of its clusters against it.
            priority: border.stake()
                * tempered(border.shown.weight.min(2.0))
                * border.typicality.powf(0.4),
        };
        Self { entries: Border::all(open, cluster_of, members).into_iter().map(entry).collect() }
    }

    /// Cuts each cluster into cores, within which edges are sure or were decided `together`. Each
    /// core but the largest gets an entry for the edge that holds it to a larger one.
    pub fn of_doubtful_merges(
        edges: &[Edge],
        cluster_of: &[C],
        members: &impl Members,
        together: &[Pair],
    ) -> Self {
        let sure = weight(BEYOND_DOUBT) as f32;
        let inside = edges.iter().filter(|edge| cluster_of[edge.left] == cluster_of[edge.right]);
        let firm = inside.clone().filter(|edge| edge.weight >= sure).map(Edge::ends);
        let core_of = UnionFind::labels(cluster_of.len(), firm.chain(together.iter().copied()));
        let loose = inside.filter(|edge| core_of[edge.left] != core_of[edge.right]);

        let mut holds = Border::all(loose.copied().collect(), &core_of, members);
        let smaller = |hold: &Border<ProfileId>| {
            if hold.sizes[0] < hold.sizes[1] { hold.sides.0 } else { hold.sides.1 }
        };
        holds.sort_by(|a, b| {
            smaller(a).cmp(&smaller(b)).then(b.shown.weight.total_cmp(&a.shown.weight))
        });
        holds.dedup_by_key(|hold| smaller(hold));
        let entry = |hold: Border<ProfileId>| {
            let cluster = cluster_of[hold.shown.left];
            // Clustering has found the rest of the cluster in favour.
            let doubt = tempered(-hold.shown.weight) / 2.0;
            QueueEntry {
                clusters: (cluster, cluster),
                shown: hold.shown,
                priority: hold.stake() * doubt,
            }
        };
        Self { entries: holds.into_iter().map(entry).collect() }
    }

    /// `identified` gives one of a cluster's profiles for each different set of identifiers in it.
    pub fn drop_conflicting<'a>(
        &mut self,
        identified: impl Fn(C) -> &'a [ProfileId] + Sync,
        comparers: &Comparers,
    ) {
        let without_conflict = |memos: &mut _, entry: &QueueEntry<C>| {
            let (a, b) = entry.clusters;
            comparers
                .conflict_between(identified(a), identified(b), memos)
                .is_none()
                .then_some(*entry)
        };
        self.entries = self
            .entries
            .par_iter()
            .map_init(|| comparers.memos(), without_conflict)
            .flatten_iter()
            .collect();
    }

    /// The most useful first.
    pub fn ranked(mut self) -> Vec<QueueEntry<C>> {
        self.entries.par_sort_by(|a, b| b.priority.total_cmp(&a.priority));
        self.entries
    }
}

/// The edges between clusters that are worth a look, unless some of their profiles were decided to
/// be `apart`.
pub(crate) fn open_edges<C: Id>(
    edges: &[Edge],
    is_worth_review: impl Fn(&Edge) -> bool + Sync,
    cluster_of: &[C],
    apart: &[Pair],
) -> Vec<Edge> {
    let clusters_of = |(a, b): Pair| ordered(cluster_of[a], cluster_of[b]);
    let decided: HashSet<(C, C)> = apart.iter().copied().map(clusters_of).collect();
    let is_open = |edge: &&Edge| {
        let clusters = clusters_of(edge.ends());
        clusters.0 != clusters.1 && is_worth_review(edge) && !decided.contains(&clusters)
    };
    edges.par_iter().filter(is_open).copied().collect()
}

/// A model is surer than it should be, so the queue goes by half of each weight.
fn tempered(weight: f32) -> f64 {
    probability(f64::from(weight) / 2.0)
}

/// The edges between two sets of profiles.
struct Border<S> {
    /// The lower first.
    sides: (S, S),
    /// In records.
    sizes: [usize; 2],
    shown: Edge,
    /// The share of the pairs across it that have the names of the one shown.
    typicality: f64,
}

impl<S: Id> Border<S> {
    /// In the order of their sides.
    fn all(mut edges: Vec<Edge>, side_of: &[S], members: &impl Members) -> Vec<Self> {
        let sides = |edge: &Edge| ordered(side_of[edge.left], side_of[edge.right]);
        let last = edges.iter().map(|edge| sides(edge).1.into_index()).max().unwrap_or(0);
        let mut sizes = vec![None; last + 1];
        let mut namesakes = HashMap::<(S, u64), usize>::default();
        for end in edges.iter().flat_map(|edge| [edge.left, edge.right]) {
            sizes[side_of[end].into_index()] = Some(0);
        }
        for (profile, &side) in ProfileId::each(side_of) {
            if let Some(Some(size)) = sizes.get_mut(side.into_index()) {
                *size += members.copies(profile);
                *namesakes.entry((side, members.name(profile))).or_default() +=
                    members.copies(profile);
            }
        }
        let size = |side: S| sizes[side.into_index()].unwrap_or(0);
        let share = |end: ProfileId| {
            namesakes[&(side_of[end], members.name(end))] as f64 / size(side_of[end]).max(1) as f64
        };
        let border = |across: &[Edge]| {
            let judged =
                across.iter().rev().map(|&edge| (edge, share(edge.left) * share(edge.right)));
            let merit =
                |(edge, typicality): &(Edge, f64)| edge.probability().powf(0.3) * typicality;
            let (shown, typicality) = judged.max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
            let (a, b) = sides(&shown);
            Some(Self { sides: (a, b), sizes: [size(a), size(b)], shown, typicality })
        };
        edges.par_sort_by_key(sides);
        edges.par_chunk_by(|a, b| sides(a) == sides(b)).filter_map(border).collect()
    }

    /// The share of its partners that each record of either side gains or loses with the other,
    /// summed.
    fn stake(&self) -> f64 {
        let [a, b] = self.sizes.map(|size| size as f64);
        2.0 * a * b / (a + b - 1.0).max(1.0)
    }
}
