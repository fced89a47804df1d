//! Scores the pairs that a sync's new profiles are in, and finds the stored cluster, if any, that
//! each new profile clearly belongs to.
//!
//! A large sync adds such a profile to its cluster without reading the cluster's other records.
//! The rules for joining are those of a whole run, [`Rules::condition_to_join`]. But a whole run
//! takes the mean probability over the entire cluster, while only the scored pairs are known here.
//! Blocking proposed those pairs for being alike, so their mean must reach a higher bar.

use foldhash::HashMap;

use crate::Result;
use crate::base::ids::{ClusterId, Pair, ProfileId};
use crate::resolve::cluster::{self, Condition, End, Makeup, Rules};
use crate::score::block::Population;
use crate::score::compare::{Comparers, Memos};
use crate::score::model::{Edge, Histogram, weight};
use crate::store::index::Index;
use crate::store::index::prepared::PreparedProfiles;
use crate::store::transaction::Transaction;

/// A new profile clearly belongs to a cluster if its scored pairs with that cluster have at least
/// this mean probability, and at least the threshold.
const CLEAR_MEAN: f64 = 0.9;

/// What scoring found out about a sync's new profiles.
#[derive(Default)]
pub(crate) struct Links {
    /// The pairs that reach the threshold or share an exact key. The right end of each edge is a
    /// new profile, and the left end may be new or stored.
    pub strong: Vec<Edge>,
    /// The stored cluster that each new profile clearly belongs to. A profile is left out if it has
    /// no such cluster, or has strong edges to several clusters.
    pub clear_clusters: HashMap<ProfileId, ClusterId>,
    /// The distribution of the scores of all the pairs that were compared.
    pub histogram: Histogram,
}

/// What the scored pairs between one new profile and one stored cluster show.
#[derive(Default)]
struct Support {
    /// The weakest condition under which one of the strong edges would join the profile to the
    /// cluster. There is none if no edge is strong.
    condition: Option<Condition>,
    /// Whether the profile and a member are named as two members of a series.
    numbers_conflict: bool,
    sum_of_probabilities: f64,
    pairs: f64,
}

impl Support {
    /// Counts an edge between a new profile and a member of the cluster. The strong edges come
    /// first, since they decide whether the names of the weak ones need comparing.
    fn add(&mut self, edge: &Edge, rules: &Rules, comparers: &Comparers, memos: &mut Memos) {
        self.sum_of_probabilities += edge.probability();
        self.pairs += 1.0;
        if rules.is_strong(edge) {
            // The rules treat both ends alike, so it does not matter which end is the new profile.
            let ends = [(edge.left, Makeup::ONE_PROFILE), (edge.right, Makeup::UNKNOWN)].map(
                |(profile, cluster)| End { name: comparers.organisation_name(profile), cluster },
            );
            let condition = rules.condition_to_join(edge.weight, ends);
            self.condition = Some(self.condition.map_or(condition, |known| known.min(condition)));
        } else if self.condition == Some(Condition::HighMean) && !self.numbers_conflict {
            self.numbers_conflict = comparers.numbers_conflict(edge.left, edge.right, memos);
        }
    }

    /// Whether the profile clearly belongs to the cluster, leaving identifiers aside. Those are
    /// checked record by record in [`reclustering`](super::reclustering).
    fn is_clear(&self, threshold: f64) -> bool {
        self.condition.is_some_and(|condition| match condition {
            Condition::Always | Condition::NoConflict => true,
            Condition::HighMean => {
                !self.numbers_conflict
                    && self.sum_of_probabilities >= CLEAR_MEAN.max(threshold) * self.pairs
            }
        })
    }
}

impl Links {
    /// Scores the candidate `pairs`, and adds to the index those that are likely enough to be kept.
    pub fn score(tx: &mut Transaction, index: &mut Index, pairs: &[Pair]) -> Result<Self> {
        let ends = pairs.iter().flat_map(|&(a, b)| [a, b]);
        let prepared = PreparedProfiles::of_profiles(tx, index, ends)?;
        let config = prepared.matcher.config();
        let floor = weight(tx.trained()?.scores.floor);
        let scorer = prepared.scorer()?;
        let rules = prepared.rules(Default::default());
        let mut local: Vec<Pair> =
            pairs.iter().filter_map(|&pair| prepared.local_pair(pair)).collect();
        local.sort_unstable();

        let mut links = Self::default();
        let mut scored = Vec::new();
        for (&(left, right), weight) in local.iter().zip(scorer.weigh_all(&local)) {
            let edge = Edge { left, right, weight: weight as f32 };
            links.histogram.count(weight.exp2());
            index.new_edges.extend((weight >= floor).then(|| prepared.stored_edge(&edge)));
            scored.push(edge);
        }
        cluster::add_keyed(
            &mut scored,
            config,
            &prepared.profiles,
            &Population::Within(prepared.profiles.len()),
        );

        let mut supports = HashMap::<(ProfileId, ClusterId), Support>::default();
        let mut memos = scorer.comparers.memos();
        let strong = scored.iter().filter(|edge| rules.is_strong(edge));
        let weak = scored.iter().filter(|edge| !rules.is_strong(edge));
        for edge in strong.chain(weak) {
            let stored = prepared.stored_edge(edge);
            if stored.right < index.first_new {
                continue;
            }
            links.strong.extend(rules.is_strong(edge).then_some(stored));
            if stored.left < index.first_new {
                let cluster_id = index.placement_before(index.members(stored.left)[0]).cluster_id;
                let support = supports.entry((stored.right, cluster_id)).or_default();
                support.add(edge, &rules, &scorer.comparers, &mut memos);
            }
        }
        links.clear_clusters = clear_clusters(&supports, config.cluster.threshold);
        Ok(links)
    }
}

/// Returns the cluster that each new profile clearly belongs to. A profile with strong edges to two
/// clusters has none, since it may unite them.
fn clear_clusters(
    supports: &HashMap<(ProfileId, ClusterId), Support>,
    threshold: f64,
) -> HashMap<ProfileId, ClusterId> {
    let strong = supports.iter().filter(|(_, support)| support.condition.is_some());
    let mut cluster_counts = HashMap::<ProfileId, u32>::default();
    for (&(profile, _), _) in strong.clone() {
        *cluster_counts.entry(profile).or_default() += 1;
    }
    strong
        .filter(|((profile, _), support)| {
            cluster_counts[profile] == 1 && support.is_clear(threshold)
        })
        .map(|(&profile_and_cluster, _)| profile_and_cluster)
        .collect()
}
