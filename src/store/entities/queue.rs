//! Keeps the stored review queue as a whole run would make it.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::Result;
use crate::config::ClusterOptions;
use crate::field::Pair;
use crate::labels::{Label, Resolution};
use crate::model::{Edge, probability, weight};
use crate::packed::Lists;
use crate::store::db::tables::QUEUE;
use crate::store::db::{Action, row};
use crate::store::index::Index;
use crate::store::index::loaded::LoadedProfiles;
use crate::store::transaction::Transaction;

/// The entries of the queue that have a cluster that the run has touched.
pub(crate) struct Doubts {
    /// By cluster id.
    is_touched: Vec<bool>,
    /// By two cluster ids.
    open: HashMap<Pair, Doubt>,
    /// By cluster id, a profile for each different set of identifiers.
    identified: HashMap<u32, HashMap<u32, u32>>,
}

struct Doubt {
    strongest: Edge,
    /// How many true pairs are expected between the clusters.
    priority: f64,
}

impl Doubts {
    /// `cluster_ids` are by profile.
    pub fn find(
        index: &Index,
        members: &Lists<u32>,
        cluster_ids: &[u32],
        is_touched: Vec<bool>,
        decisions: &[Label],
        options: &ClusterOptions,
    ) -> Self {
        let ends = |a: u32, b: u32| {
            let (a, b) = (cluster_ids[a as usize], cluster_ids[b as usize]);
            (a.min(b), a.max(b))
        };
        let least = options.bands().map(|band| weight(band.review) as f32).fold(f32::MAX, f32::min);
        let is_open = |edge: &&Edge| {
            let (a, b) = ends(edge.left, edge.right);
            a != b && a != 0 && edge.weight >= least && (is_touched[a as usize] || is_touched[b as usize])
        };
        let mut open = HashMap::<Pair, Doubt>::default();
        for &edge in index.edges.par_iter().filter(is_open).collect::<Vec<_>>() {
            let doubt =
                open.entry(ends(edge.left, edge.right)).or_insert(Doubt { strongest: edge, priority: 0.0 });
            doubt.priority += probability(edge.weight.into())
                * (members[edge.left].len() * members[edge.right].len()) as f64;
            doubt.strongest = if edge.weight > doubt.strongest.weight { edge } else { doubt.strongest };
        }
        for (a, b) in
            Resolution::of(decisions, |record| index.placements[record as usize].profile).constraints.apart
        {
            open.remove(&ends(a, b));
        }

        let (mut is_doubted, mut identified) =
            (vec![false; is_touched.len()], HashMap::<u32, HashMap<_, _>>::default());
        for id in open.keys().filter(|_| options.identifiers_separate).flat_map(|&(a, b)| [a, b]) {
            is_doubted[id as usize] = true;
        }
        for ((summary, &id), profile) in index.summaries.iter().zip(cluster_ids).zip(0..) {
            if is_doubted[id as usize] && summary.identity != 0 {
                identified.entry(id).or_default().entry(summary.identity).or_insert(profile);
            }
        }
        Self { is_touched, open, identified }
    }

    pub fn write(mut self, tx: &mut Transaction, index: &Index, members: &Lists<u32>) -> Result<()> {
        self.rule_out(tx, index, members)?;
        let stored = tx.database.collect("SELECT clusters FROM onefold_doubts", |row| row[0].integer())?;
        let is_stale = |key: &i64| {
            [key >> 32, key & 0xffff_ffff].iter().any(|&id| self.is_touched.get(id as usize) != Some(&false))
        };
        tx.database.write(
            &QUEUE,
            Action::Delete("clusters"),
            stored.into_iter().filter(is_stale).map(|key| row![key]),
        )?;

        let mut open = Vec::from_iter(self.open);
        open.sort_unstable_by_key(|&(clusters, _)| clusters);
        let rows = open.into_iter().map(|((a, b), Doubt { strongest: edge, priority })| {
            let (left, right) = (members[edge.left][0], members[edge.right][0]);
            row![
                i64::from(a) << 32 | i64::from(b),
                left.min(right),
                left.max(right),
                probability(edge.weight.into()),
                priority
            ]
        });
        tx.database.write(&QUEUE, Action::Insert, rows)
    }

    /// Drops what identifiers or a type's own threshold settle, reading only the profiles that could.
    fn rule_out(&mut self, tx: &mut Transaction, index: &Index, members: &Lists<u32>) -> Result<()> {
        let model = tx.trained()?.scores.model.clone();
        let identified = |(a, b): Pair| self.identified.get(&a).zip(self.identified.get(&b));
        let identified_profiles = self
            .open
            .keys()
            .filter_map(|&clusters| identified(clusters))
            .flat_map(|(a, b)| a.values().chain(b.values()));
        let typed = self.open.values().filter(|_| !model.config().cluster.types.is_empty());
        let typed = typed.flat_map(|doubt| [doubt.strongest.left, doubt.strongest.right]);
        let loaded =
            LoadedProfiles::of_profiles(tx, index, members, identified_profiles.copied().chain(typed))?;
        let (scorer, rules) = (loaded.scorer(&model)?, loaded.rules(model.config(), Default::default()));
        let mut memos = scorer.comparers.memos();
        self.open.retain(|&clusters, &mut Doubt { strongest: edge, .. }| {
            let pairs = identified(clusters)
                .into_iter()
                .flat_map(|(a, b)| a.values().flat_map(|&a| b.values().map(move |&b| (a, b))));
            let conflict = pairs
                .filter_map(|pair| loaded.places(pair))
                .any(|(a, b)| scorer.comparers.identifiers_conflict(a, b, &mut memos));
            let band = loaded.places((edge.left, edge.right)).map(|(a, b)| rules.band(a, b));
            !conflict && band.is_none_or(|band| edge.weight >= weight(band.review) as f32)
        });
        Ok(())
    }
}
