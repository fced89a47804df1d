//! Takes the new profiles' pairs, and gives their strong edges and the cluster that each clearly
//! joins.

use foldhash::HashMap;

use crate::Result;
use crate::base::ids::{ClusterId, Pair, ProfileId, RecordId};
use crate::base::packed::Lists;
use crate::resolve::cluster::{self, SURE};
use crate::score::block::Population;
use crate::score::model::{Edge, Histogram, weight};
use crate::store::index::Index;
use crate::store::index::loaded::LoadedProfiles;
use crate::store::transaction::Transaction;

#[derive(Default)]
pub(crate) struct Links {
    /// The pairs that would merge, by their scores or by exact keys. A new profile is on the right.
    pub strong: Vec<Edge>,
    /// By new profile, the one cluster of the store that it clearly belongs to, if there is one.
    pub clear_clusters: HashMap<ProfileId, ClusterId>,
    pub histogram: Histogram,
}

/// What a new profile's pairs say of one cluster.
#[derive(Default)]
struct Support {
    has_strong: bool,
    has_sure_namesake: bool,
    probabilities: f64,
    pairs: f64,
}

/// The mean probability from which a profile needs no closer look to join a cluster.
const CLEAR: f64 = 0.9;

impl Links {
    /// The profiles from `first_new` on are new. The edges that may matter are added to the index.
    pub fn score(
        tx: &mut Transaction,
        index: &mut Index,
        members: &Lists<RecordId>,
        pairs: &[Pair],
        first_new: ProfileId,
    ) -> Result<Self> {
        let loaded = LoadedProfiles::of_profiles(
            tx,
            index,
            members,
            pairs.iter().flat_map(|&(a, b)| [a, b]),
        )?;
        let config = loaded.matcher.config();
        let floor = weight(tx.trained()?.scores.floor);
        let scorer = loaded.scorer()?;
        let rules = loaded.rules(Default::default());
        let mut local: Vec<Pair> =
            pairs.iter().filter_map(|&pair| loaded.local_pair(pair)).collect();
        local.sort_unstable();

        let mut links = Self::default();
        let mut scored = Vec::new();
        for (&(left, right), weight) in local.iter().zip(scorer.weigh_all(&local)) {
            let edge = Edge { left, right, weight: weight as f32 };
            links.histogram.count(weight.exp2());
            index.edges.extend((weight >= floor).then(|| loaded.stored_edge(&edge)));
            scored.push(edge);
        }
        cluster::add_keyed(
            &mut scored,
            config,
            &loaded.profiles,
            &Population::Within(loaded.profiles.len()),
        );

        let mut supports = HashMap::<(ProfileId, ClusterId), Support>::default();
        let sure = weight(SURE) as f32;
        for (edge, stored) in scored
            .into_iter()
            .map(|edge| (edge, loaded.stored_edge(&edge)))
            .filter(|(_, stored)| stored.right >= first_new)
        {
            let is_strong = rules.is_strong(&edge);
            links.strong.extend(is_strong.then_some(stored));
            if stored.left < first_new {
                let cluster_id = index.placement_before(members[stored.left][0]).cluster_id;
                let support = supports.entry((stored.right, cluster_id)).or_default();
                let [a, b] =
                    [edge.left, edge.right].map(|local| scorer.comparers.organisation_name(local));
                support.has_strong |= is_strong;
                support.probabilities += edge.probability();
                support.pairs += 1.0;
                support.has_sure_namesake |= edge.weight >= sure && a.is_some() && a == b;
            }
        }
        let mut strong_clusters = HashMap::<ProfileId, u32>::default();
        for (&(profile, cluster_id), support) in
            supports.iter().filter(|(_, support)| support.has_strong)
        {
            *strong_clusters.entry(profile).or_default() += 1;
            if support.has_sure_namesake
                || support.probabilities >= CLEAR.max(config.cluster.threshold) * support.pairs
            {
                links.clear_clusters.insert(profile, cluster_id);
            }
        }
        links.clear_clusters.retain(|profile, _| strong_clusters[profile] == 1);
        Ok(links)
    }
}
