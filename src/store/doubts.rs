//! Keeps the stored review queue as a whole run would make it.

use foldhash::HashMap;
use rayon::prelude::*;

use super::bench::Bench;
use super::database::tables::DOUBTS;
use super::database::{Action, row};
use super::index::Index;
use super::ledger::Ledger;
use crate::Result;
use crate::labels::{Label, Resolution};
use crate::model::{Edge, probability, weight};
use crate::packed::Lists;

/// Two clusters that stayed apart.
struct Doubt {
    strongest: Edge,
    /// How many true pairs are expected between them.
    priority: f64,
}

/// Replaces the entries that have one of the `touched` clusters.
pub(super) fn renew(
    ledger: &mut Ledger,
    index: &Index,
    members: &Lists<u32>,
    cluster_ids: &[u32],
    touched: impl Iterator<Item = u32>,
    decisions: &[Label],
) -> Result<()> {
    let mut is_touched = vec![false; ledger.state.last_cluster_id as usize + 1];
    touched.for_each(|id| is_touched[id as usize] = true);
    let concerns = |(a, b): (u32, u32)| [a, b].iter().any(|&id| is_touched.get(id as usize) != Some(&false));
    let stored = ledger.database.collect("SELECT clusters FROM onefold_doubts", |row| row[0].integer())?;
    let stale = stored.into_iter().filter(|&key| concerns(((key >> 32) as u32, key as u32)));
    ledger.database.write(&DOUBTS, Action::Delete("clusters"), stale.map(|key| row![key]))?;

    let ends = |a: u32, b: u32| {
        let (a, b) = (cluster_ids[a as usize], cluster_ids[b as usize]);
        (a.min(b), a.max(b))
    };
    let model = ledger.trained()?.scores.model.clone();
    let options = &model.config().cluster;
    let least = options.bands().map(|band| weight(band.review) as f32).fold(f32::MAX, f32::min);
    let mut doubts = HashMap::<(u32, u32), Doubt>::default();
    let is_open = |edge: &&Edge| {
        let clusters = ends(edge.left, edge.right);
        clusters.0 != clusters.1 && clusters.0 != 0 && edge.weight >= least && concerns(clusters)
    };
    for &edge in index.edges.par_iter().filter(is_open).collect::<Vec<_>>() {
        let doubt =
            doubts.entry(ends(edge.left, edge.right)).or_insert(Doubt { strongest: edge, priority: 0.0 });
        doubt.priority +=
            probability(edge.weight.into()) * (members[edge.left].len() * members[edge.right].len()) as f64;
        doubt.strongest = if edge.weight > doubt.strongest.weight { edge } else { doubt.strongest };
    }
    for (a, b) in Resolution::of(decisions, |record| index.seats[record as usize].profile).constraints.apart {
        doubts.remove(&ends(a, b));
    }

    // Identifiers and types are read only where they could rule an entry out.
    let mut is_doubted = vec![false; is_touched.len()];
    doubts
        .keys()
        .filter(|_| options.identifiers_separate)
        .for_each(|&(a, b)| [a, b].into_iter().for_each(|id| is_doubted[id as usize] = true));
    let mut identified = HashMap::<u32, HashMap<u32, u32>>::default();
    for ((head, &id), profile) in index
        .heads
        .iter()
        .zip(cluster_ids)
        .zip(0..)
        .filter(|&((head, &id), _)| is_doubted[id as usize] && head.identity != 0)
    {
        identified.entry(id).or_default().entry(head.identity).or_insert(profile);
    }
    let identified = |(a, b): (u32, u32)| identified.get(&a).zip(identified.get(&b));
    let typed = doubts
        .values()
        .filter(|_| !options.types.is_empty())
        .flat_map(|doubt| [doubt.strongest.left, doubt.strongest.right]);
    let bearers = doubts
        .keys()
        .filter_map(|&clusters| identified(clusters))
        .flat_map(|(a, b)| a.values().chain(b.values()));
    let bench = Bench::of_profiles(ledger, index, members, bearers.copied().chain(typed))?;
    let (scorer, rules) = (bench.scorer(&model)?, bench.rules(model.config(), Default::default()));
    let mut memos = scorer.comparers.memos();
    doubts.retain(|&clusters, &mut Doubt { strongest: edge, .. }| {
        let pairs = identified(clusters)
            .into_iter()
            .flat_map(|(a, b)| a.values().flat_map(|&a| b.values().map(move |&b| (a, b))));
        let conflict = pairs
            .filter_map(|pair| bench.places(pair))
            .any(|(a, b)| scorer.comparers.identifiers_conflict(a, b, &mut memos));
        let band = bench.places((edge.left, edge.right)).map(|(a, b)| rules.band(a, b));
        !conflict && band.is_none_or(|band| edge.weight >= weight(band.review) as f32)
    });

    let mut doubts = Vec::from_iter(doubts);
    doubts.sort_unstable_by_key(|&(clusters, _)| clusters);
    let rows = doubts.into_iter().map(|((a, b), Doubt { strongest: edge, priority })| {
        let (left, right) = (members[edge.left][0], members[edge.right][0]);
        row![
            i64::from(a) << 32 | i64::from(b),
            left.min(right),
            left.max(right),
            probability(edge.weight.into()),
            priority
        ]
    });
    ledger.database.write(&DOUBTS, Action::Insert, rows)
}
