//! Takes the edges that clustering left between clusters, and gives the review queue.
//!
//! A folder's queue and a store's are both made here. There is one entry for each two clusters that
//! neither a decision nor their identifiers keep apart. Its priority is the number of true pairs of
//! records that are expected between them, which is what one answer stands to gain.

use foldhash::HashSet;
use rayon::prelude::*;

use crate::compare::Comparers;
use crate::ids::{Id, Pair, ProfileId, ordered};
use crate::model::Edge;

#[derive(Clone, Copy)]
pub(crate) struct QueueEntry<C> {
    /// The lower first.
    pub clusters: (C, C),
    /// The pair to show.
    pub strongest: Edge,
    pub priority: f64,
}

pub(crate) struct ReviewQueue<C> {
    /// In the order of their clusters.
    pub entries: Vec<QueueEntry<C>>,
}

impl<C: Id> ReviewQueue<C> {
    /// `copies` counts a profile's records, and `apart` are the pairs decided to be different.
    pub fn gather(
        edges: &[Edge],
        is_worth_review: impl Fn(&Edge) -> bool + Sync,
        cluster_of: impl Fn(ProfileId) -> C + Sync,
        copies: impl Fn(ProfileId) -> usize + Sync,
        apart: &[Pair],
    ) -> Self {
        let clusters_of = |(a, b): Pair| ordered(cluster_of(a), cluster_of(b));
        let decided: HashSet<(C, C)> = apart.iter().copied().map(clusters_of).collect();
        let open = |edge: &Edge| {
            let clusters = clusters_of(edge.ends());
            let is_open =
                clusters.0 != clusters.1 && is_worth_review(edge) && !decided.contains(&clusters);
            is_open.then(|| QueueEntry {
                clusters,
                strongest: *edge,
                priority: edge.probability() * copies(edge.left) as f64 * copies(edge.right) as f64,
            })
        };
        let mut all: Vec<QueueEntry<C>> = edges.par_iter().filter_map(open).collect();
        all.par_sort_by(|a, b| {
            a.clusters.cmp(&b.clusters).then(b.strongest.weight.total_cmp(&a.strongest.weight))
        });

        let sum = |between: &[QueueEntry<C>]| QueueEntry {
            priority: between.iter().map(|own| own.priority).sum(),
            ..between[0]
        };
        Self { entries: all.chunk_by(|a, b| a.clusters == b.clusters).map(sum).collect() }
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
