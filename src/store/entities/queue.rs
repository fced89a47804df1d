//! Keeps a store's review queue up to date, by replacing the entries of the clusters that a run has
//! touched.
//!
//! [`ReviewQueue`] makes the entries, as it does for a run without a store. Most of its work needs
//! only the index. Records are read only where their identifiers, marks or types could rule an
//! entry out.

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::Result;
use crate::base::ids::{ClusterId, Pair, ProfileId, RecordId, ordered};
use crate::base::packed::Lists;
use crate::config::Config;
use crate::resolve::cluster::{Held, Members, QueueEntry, ReviewQueue};
use crate::resolve::labels::{Label, Resolution};
use crate::score::model::{Edge, weight};
use crate::store::db::tables::QUEUE;
use crate::store::db::{Action, row};
use crate::store::index::Index;
use crate::store::index::loaded::LoadedProfiles;
use crate::store::transaction::Transaction;

/// What is needed to remake the review queue's entries for the clusters that a run has touched.
pub(crate) struct QueueUpdate {
    /// The cluster that each profile is in.
    cluster_ids: Vec<ClusterId>,
    /// Whether the run has touched each cluster, indexed by the cluster's id.
    is_touched: Vec<bool>,
    /// The edges from a touched cluster to another cluster that reach the lowest threshold for
    /// review.
    edges: Vec<Edge>,
    /// The pairs of profiles that were decided to be different.
    apart: Vec<Pair>,
    /// For each cluster, one profile for each different set of identifiers in it. A cluster is
    /// listed only if one of `edges` links it to another cluster and both have identifiers.
    identified: HashMap<ClusterId, Vec<ProfileId>>,
}

impl QueueUpdate {
    /// Finds the edges that may need a review. This uses only the index in memory, so it can run
    /// while another thread writes to the database.
    pub fn find(
        index: &Index,
        cluster_ids: Vec<ClusterId>,
        is_touched: Vec<bool>,
        decisions: &[Label],
        config: &Config,
    ) -> Self {
        let options = &config.cluster;
        let clusters_of = |edge: &Edge| [cluster_ids[edge.left], cluster_ids[edge.right]];
        let least = options.bands().map(|band| weight(band.review) as f32).fold(f32::MAX, f32::min);
        let is_open = |edge: &&Edge| {
            let [a, b] = clusters_of(edge);
            a != b
                && a.min(b).is_assigned()
                && edge.weight >= least
                && (is_touched[a] || is_touched[b])
        };
        let edges: Vec<Edge> = index.edges.par_iter().filter(is_open).copied().collect();

        let identities = || {
            let identified =
                ProfileId::each(&index.summaries).filter(|(_, summary)| summary.identity != 0);
            identified
                .map(|(profile, summary)| (profile, summary.identity))
                .take_while(|_| options.identifiers_separate || !config.rules.is_empty())
        };
        let mut has_identifier = vec![false; is_touched.len()];
        identities().for_each(|(profile, _)| has_identifier[cluster_ids[profile]] = true);
        let may_conflict =
            edges.iter().map(clusters_of).filter(|&[a, b]| has_identifier[a] && has_identifier[b]);
        let mut by_identity: HashMap<_, _> =
            may_conflict.flatten().map(|id| (id, IndexMap::new())).collect();
        for (profile, identity) in identities() {
            if let Some(known) = by_identity.get_mut(&cluster_ids[profile]) {
                known.entry(identity).or_insert(profile);
            }
        }
        let identified = by_identity
            .into_iter()
            .map(|(id, known)| (id, known.into_values().collect()))
            .collect();

        let apart = Resolution::of(decisions, |record| index.profile_of(record)).constraints.apart;
        Self { cluster_ids, is_touched, edges, apart, identified }
    }

    /// Deletes the stored entries that involve a touched cluster, and inserts the new entries.
    pub fn write(
        self,
        tx: &mut Transaction,
        index: &Index,
        members: &Lists<RecordId>,
    ) -> Result<()> {
        let queue = self.queue(tx, index, members)?;
        let stored =
            tx.database.collect("SELECT clusters FROM onefold_doubts", |row| row[0].integer())?;
        // An entry's key holds the ids of its two clusters, in its high and its low 32 bits.
        let is_stale = |key: &i64| {
            [key >> 32, key & 0xffff_ffff]
                .iter()
                .any(|&id| self.is_touched.get(id as usize) != Some(&false))
        };
        tx.write_undoably(
            &QUEUE,
            Action::Delete("clusters"),
            stored.into_iter().filter(is_stale).map(|key| row![key]),
        )?;

        let rows = queue.entries.into_iter().map(
            |QueueEntry { clusters: (a, b), shown, priority, .. }| {
                let (earlier, later) = ordered(members[shown.left][0], members[shown.right][0]);
                row![
                    i64::from(a.0) << 32 | i64::from(b.0),
                    earlier,
                    later,
                    shown.probability(),
                    priority
                ]
            },
        );
        tx.write_undoably(&QUEUE, Action::Insert, rows)
    }

    fn queue(
        &self,
        tx: &mut Transaction,
        index: &Index,
        members: &Lists<RecordId>,
    ) -> Result<ReviewQueue<ClusterId>> {
        // The edges' ends are loaded only if the config has types or rules. Otherwise there is a
        // single threshold for review, and every edge in `self.edges` has passed it.
        let config = tx.trained()?.config();
        let identifiers_separate = config.cluster.identifiers_separate;
        let reads_ends = !config.cluster.types.is_empty() || !config.rules.is_empty();
        let ends =
            self.edges.iter().filter(|_| reads_ends).flat_map(|edge| [edge.left, edge.right]);
        let wanted = self.identified.values().flatten().copied().chain(ends);
        let loaded = LoadedProfiles::of_profiles(tx, index, members, wanted)?;
        let rules = loaded.rules(Default::default());
        let scorer = loaded.scorer()?;
        let localise = |profiles: &[ProfileId]| {
            profiles.iter().filter_map(|&profile| loaded.local_id(profile)).collect()
        };
        let identified: HashMap<ClusterId, Vec<ProfileId>> =
            self.identified.iter().map(|(&id, profiles)| (id, localise(profiles))).collect();
        let held: HashMap<ClusterId, Held> = identified
            .iter()
            .map(|(&id, profiles)| (id, rules.marks.held_by(profiles.iter().copied())))
            .collect();
        let marks_around = |local: ProfileId| {
            held.get(&self.cluster_ids[loaded.in_store[local]]).map_or(&[][..], Held::marks)
        };
        let weigh = scorer.weigher();
        let weight_of = |a, b| weigh(a, b) as f32;
        let is_open = |edge: Edge| {
            rules.is_worth_review(&edge) && !rules.settles(&edge, marks_around, weight_of)
        };

        let mut queue = ReviewQueue::of_near_misses(
            &self.edges,
            |edge| loaded.local_edge(edge).is_none_or(is_open),
            &self.cluster_ids,
            &StoredMembers { index, members },
            &self.apart,
        );
        if identifiers_separate {
            queue.drop_conflicting(
                |id| identified.get(&id).map_or(&[], Vec::as_slice),
                &scorer.comparers,
            );
        }
        Ok(queue)
    }
}

struct StoredMembers<'a> {
    index: &'a Index,
    members: &'a Lists<RecordId>,
}

impl Members for StoredMembers<'_> {
    fn copies(&self, profile: ProfileId) -> usize {
        self.members[profile].len()
    }

    fn name(&self, profile: ProfileId) -> u64 {
        self.index.summaries[profile].order
    }
}
