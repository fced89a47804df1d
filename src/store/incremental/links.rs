//! Scores the new profiles against their partners.

use foldhash::HashMap;

use crate::Result;
use crate::block::Population;
use crate::cluster::{self, SURE};
use crate::field::Pair;
use crate::model::{Edge, Histogram, probability, weight};
use crate::packed::Lists;
use crate::store::index::Index;
use crate::store::index::loaded::LoadedProfiles;
use crate::store::transaction::Transaction;

#[derive(Default)]
pub(crate) struct Links {
    /// The pairs that would merge, by their scores or by exact keys. A new profile is on the right.
    pub strong: Vec<Edge>,
    /// By new profile, the one cluster of the store that it leaves no doubt about, if there is one.
    pub clear_clusters: HashMap<u32, u32>,
    pub histogram: Histogram,
}

/// What a new profile's pairs say of one cluster.
#[derive(Default)]
struct Case {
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
        members: &Lists<u32>,
        pairs: &[Pair],
        first_new: u32,
    ) -> Result<Self> {
        let loaded =
            LoadedProfiles::of_profiles(tx, index, members, pairs.iter().flat_map(|&(a, b)| [a, b]))?;
        let scores = &tx.trained()?.scores;
        let (config, floor) = (scores.model.config(), weight(scores.floor));
        let (scorer, rules) = (loaded.scorer(&scores.model)?, loaded.rules(config, Default::default()));
        let mut placed: Vec<Pair> = pairs.iter().filter_map(|&pair| loaded.places(pair)).collect();
        placed.sort_unstable();
        let in_store = |edge: Edge| {
            let [a, b] = [edge.left, edge.right].map(|place| loaded.numbers[place as usize]);
            Edge { left: a.min(b), right: a.max(b), ..edge }
        };

        let (mut links, mut scored) = (Self::default(), Vec::new());
        for (&(left, right), evidence) in placed.iter().zip(scorer.comparers.compare_all(&placed)) {
            let weight = scorer.weigh(evidence);
            links.histogram.count(weight.exp2());
            scored.push(Edge { left, right, weight: weight as f32 });
            index.edges.extend((weight >= floor).then(|| in_store(scored[scored.len() - 1])));
        }
        cluster::add_keyed(&mut scored, config, &loaded.profiles, &Population::Within(loaded.numbers.len()));

        let (mut cases, sure) = (HashMap::<(u32, u32), Case>::default(), weight(SURE) as f32);
        for (edge, stored) in scored
            .into_iter()
            .map(|edge| (edge, in_store(edge)))
            .filter(|(_, stored)| stored.right >= first_new)
        {
            let is_strong = rules.is_strong(&edge);
            links.strong.extend(is_strong.then_some(stored));
            if stored.left < first_new {
                let cluster_id = index.placement_before(members[stored.left][0]).cluster_id;
                let case = cases.entry((stored.right, cluster_id)).or_default();
                let [a, b] = [edge.left, edge.right].map(|place| scorer.comparers.organisation_name(place));
                case.has_strong |= is_strong;
                (case.probabilities, case.pairs) =
                    (case.probabilities + probability(edge.weight.into()), case.pairs + 1.0);
                case.has_sure_namesake |= edge.weight >= sure && a.is_some() && a == b;
            }
        }
        let mut strong_clusters = HashMap::<u32, u32>::default();
        for (&(profile, cluster_id), case) in cases.iter().filter(|(_, case)| case.has_strong) {
            *strong_clusters.entry(profile).or_default() += 1;
            if case.has_sure_namesake
                || case.probabilities >= CLEAR.max(config.cluster.threshold) * case.pairs
            {
                links.clear_clusters.insert(profile, cluster_id);
            }
        }
        links.clear_clusters.retain(|profile, _| strong_clusters[profile] == 1);
        Ok(links)
    }
}
