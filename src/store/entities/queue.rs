//! Keeps a store's review queue up to date, by replacing the entries of the clusters that a run has
//! touched.
//!
//! [`ReviewQueue`] makes the entries, as it does for a run without a store. Most of its work needs
//! only the index. Records are read only where their identifiers, marks or types could rule an
//! entry out.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

use crate::Result;
use crate::base::ids::{ClusterId, Pair, ProfileId, RecordId, ordered};
use crate::base::packed::IdMap;
use crate::config::Config;
use crate::resolve::cluster::{Held, Members, QueueEntry, ReviewQueue};
use crate::resolve::labels::{Label, Resolution};
use crate::score::model::{Edge, weight};
use crate::store::db::tables::QUEUE;
use crate::store::db::{Action, row};
use crate::store::index::Index;
use crate::store::index::prepared::PreparedProfiles;
use crate::store::transaction::Transaction;

/// What is needed to remake the review queue's entries for the clusters that a run has touched.
pub(crate) struct QueueUpdate {
    /// Whether the run has touched each cluster, indexed by the cluster's id.
    is_touched: Vec<bool>,
    /// The profiles of the clusters that `edges` run between, in order. `edges` and `apart` name a
    /// profile by its position here.
    profiles: Vec<ProfileId>,
    /// The edges from a touched cluster to another cluster that reach the lowest threshold for
    /// review.
    edges: Vec<Edge>,
    /// The pairs of profiles that were decided to be different.
    apart: Vec<Pair>,
    /// For each cluster, one profile for each different set of identifiers in it. A cluster is
    /// listed only if one of `edges` links it to another cluster and both have identifiers.
    identified: HashMap<ClusterId, Vec<ProfileId>>,
}

/// An entry as the store keeps it. `clusters` has two ids, in its high and its low 32 bits.
#[derive(PartialEq)]
struct StoredEntry {
    clusters: i64,
    records: (RecordId, RecordId),
    probability: Option<f64>,
    priority: Option<f64>,
}

/// Returns the lowest weight at which an edge may be worth a review.
fn least_to_review(config: &Config) -> f32 {
    config.cluster.bands().map(|band| weight(band.review) as f32).fold(f32::MAX, f32::min)
}

impl QueueUpdate {
    /// Loads the clusters that an edge worth a review leads to, since an entry's priority depends
    /// on both its clusters.
    pub fn load_bordering_clusters(tx: &mut Transaction, index: &mut Index) -> Result<()> {
        let least = least_to_review(tx.trained()?.config());
        let is_border = |edge: &&Edge| {
            edge.weight >= least && index.cluster_of(edge.left) != index.cluster_of(edge.right)
        };
        let ends = index.edges().filter(is_border).flat_map_iter(|edge| [edge.left, edge.right]);
        let ends: Vec<ProfileId> = ends.collect();
        index.load_profiles(tx, ends.iter().copied())?;
        let ids = Vec::from_iter(ends.into_iter().map(|end| index.cluster_of(end)));
        index.load_clusters(tx, ids).map(drop)
    }

    /// Finds the edges that may need a review. This uses only the index in memory, so it can run
    /// while another thread writes to the database.
    pub fn find(
        index: &Index,
        is_touched: Vec<bool>,
        decisions: &[Label],
        config: &Config,
    ) -> Self {
        let clusters_of = |edge: &Edge| [edge.left, edge.right].map(|end| index.cluster_of(end));
        let least = least_to_review(config);
        let is_open = |edge: &&Edge| {
            let [a, b] = clusters_of(edge);
            a != b
                && a.min(b).is_assigned()
                && edge.weight >= least
                && (is_touched[a] || is_touched[b])
        };
        let mut edges: Vec<Edge> = index.edges().filter(is_open).copied().collect();
        edges.sort_unstable_by_key(Edge::ends);

        let mut identities = IdMap::below(is_touched.len());
        edges.iter().flat_map(clusters_of).for_each(|id| identities.insert(id, IndexMap::new()));
        let is_bordering = |&profile: &_| identities.get(index.cluster_of(profile)).is_some();
        let mut profiles = Vec::from_iter(index.profiles().filter(is_bordering));
        profiles.sort_unstable();
        let can_conflict = config.cluster.identifiers_separate || !config.rules.is_empty();
        for &profile in profiles.iter().filter(|_| can_conflict) {
            if let identity @ 1.. = index.summary(profile).identity {
                identities[index.cluster_of(profile)].entry(identity).or_insert(profile);
            }
        }
        let may_conflict = |ids: &[ClusterId; 2]| ids.iter().all(|&id| !identities[id].is_empty());
        let mut identified = HashMap::default();
        for id in edges.iter().map(clusters_of).filter(may_conflict).flatten() {
            identified.entry(id).or_insert_with(|| identities[id].values().copied().collect());
        }

        let position = |profile| profiles.binary_search(&profile).ok().map(ProfileId::new);
        let edges = edges.into_iter().filter_map(|edge| edge.renumbered(position)).collect();
        let apart = Resolution::of(decisions, |record| index.profile_of(record)).constraints.apart;
        let apart = apart.into_iter().filter_map(|(a, b)| position(a).zip(position(b))).collect();
        Self { is_touched, profiles, edges, apart, identified }
    }

    /// Replaces the stored entries that involve a touched cluster, where they have changed.
    pub fn write(self, tx: &mut Transaction, index: &Index) -> Result<()> {
        let first_of = |end: ProfileId| index.members(self.profiles[end])[0];
        let as_stored = |QueueEntry { clusters: (a, b), shown, priority, .. }| {
            let [ClusterId(a), ClusterId(b)] = [a, b];
            StoredEntry {
                clusters: i64::from(a) << 32 | i64::from(b),
                records: ordered(first_of(shown.left), first_of(shown.right)),
                probability: Some(shown.probability()),
                priority: Some(priority),
            }
        };
        let entries = self.queue(tx, index)?.entries.into_iter().map(as_stored);
        let mut new: IndexMap<i64, StoredEntry> = entries.map(|it| (it.clusters, it)).collect();

        let (stale, current): (Vec<_>, Vec<_>) =
            self.stored_entries(tx)?.into_iter().partition(|it| new.get(&it.clusters) != Some(it));
        let current = HashSet::from_iter(current.into_iter().map(|entry| entry.clusters));
        new.retain(|clusters, _| !current.contains(clusters));
        let stale = stale.into_iter().map(|entry| row![entry.clusters]);
        tx.write_undoably(&QUEUE, Action::Delete("clusters"), stale)?;
        let rows = new.into_values().map(|entry| {
            let (earlier, later) = entry.records;
            row![entry.clusters, earlier, later, entry.probability, entry.priority]
        });
        tx.write_undoably(&QUEUE, Action::Insert, rows)
    }

    /// Reads the stored entries that involve a touched cluster.
    fn stored_entries(&self, tx: &mut Transaction) -> Result<Vec<StoredEntry>> {
        let is_touched = |id: i64| self.is_touched.get(id as usize) != Some(&false);
        let mut keys =
            tx.database.collect("SELECT clusters FROM onefold_doubts", |row| row[0].integer())?;
        keys.retain(|key| is_touched(key >> 32) || is_touched(key & 0xffff_ffff));
        keys.sort_unstable();
        let mut entries = Vec::new();
        let columns = ["clusters", "earlier", "later", "probability", "priority"];
        let keys = keys.into_iter().map(|key| row![key]);
        tx.database.find(&QUEUE, &["clusters"], keys, &columns, |row| {
            entries.push(StoredEntry {
                clusters: row[0].integer(),
                records: (row[1].id(), row[2].id()),
                probability: row[3].optional_real(),
                priority: row[4].optional_real(),
            });
        })?;
        Ok(entries)
    }

    fn queue(&self, tx: &mut Transaction, index: &Index) -> Result<ReviewQueue<ClusterId>> {
        // The edges' ends are prepared only if the config has types or rules. Otherwise there is a
        // single threshold for review, and every edge in `self.edges` has passed it.
        let config = tx.trained()?.config();
        let identifiers_separate = config.cluster.identifiers_separate;
        let reads_ends = !config.cluster.types.is_empty() || !config.rules.is_empty();
        let ends = self.edges.iter().filter(|_| reads_ends).flat_map(|it| [it.left, it.right]);
        let ends = ends.map(|end| self.profiles[end]);
        let wanted = self.identified.values().flatten().copied().chain(ends);
        let prepared = PreparedProfiles::of_profiles(tx, index, wanted)?;
        let rules = prepared.rules(Default::default());
        let scorer = prepared.scorer()?;
        let localise = |profiles: &[ProfileId]| {
            profiles.iter().filter_map(|&profile| prepared.local_id(profile)).collect()
        };
        let identified: HashMap<ClusterId, Vec<ProfileId>> =
            self.identified.iter().map(|(&id, profiles)| (id, localise(profiles))).collect();
        let held: HashMap<ClusterId, Held> = identified
            .iter()
            .map(|(&id, profiles)| (id, rules.marks.held_by(profiles.iter().copied())))
            .collect();
        let marks_around = |local: ProfileId| {
            held.get(&index.cluster_of(prepared.in_store[local])).map_or(&[][..], Held::marks)
        };
        let weigh = scorer.weigher();
        let weight_of = |a, b| weigh(a, b) as f32;
        let is_open = |edge: Edge| {
            rules.is_worth_review(&edge) && !rules.settles(&edge, marks_around, weight_of)
        };

        let mut queue = ReviewQueue::of_near_misses(
            &self.edges,
            |edge| edge.renumbered(|end| prepared.local_id(self.profiles[end])).is_none_or(is_open),
            &Vec::from_iter(self.profiles.iter().map(|&profile| index.cluster_of(profile))),
            &StoredMembers { index, profiles: &self.profiles },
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

/// Some of an index's profiles, known by their positions in a list.
struct StoredMembers<'a> {
    index: &'a Index,
    profiles: &'a [ProfileId],
}

impl Members for StoredMembers<'_> {
    fn copies(&self, profile: ProfileId) -> usize {
        self.index.members(self.profiles[profile]).len()
    }

    fn name(&self, profile: ProfileId) -> u64 {
        self.index.summary(self.profiles[profile]).order
    }
}
