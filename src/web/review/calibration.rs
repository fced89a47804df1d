//! Draws pairs from the whole range of match weights. Once a person has labelled them, they show
//! whether the model's probabilities can be trusted.

use std::collections::BTreeMap;

use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::Pair;
use crate::base::seeded::mix;
use crate::score::model::Sample;

/// Weights are clamped to plus or minus this many bits, because pairs beyond that are all equally
/// certain.
const FARTHEST: f64 = 20.0;
/// Pairs are grouped by their match weight into bins that are this many bits wide.
const BIN_WIDTH: f64 = 2.0;

/// Draws up to `count` pairs of profiles, as evenly as possible from each bin of weight, and
/// returns them in shuffled order.
pub(super) fn draw_pairs(findings: &Findings, count: usize) -> Result<Vec<Pair>> {
    let lot = |&(a, b): &Pair| mix(mix(a.0.into()) ^ u64::from(b.0));
    let mut bins = BTreeMap::<i32, Vec<Pair>>::new();
    for (pair, evidence) in
        Sample::draw(&findings.candidates()?, &findings.scorer.comparers).pairs()
    {
        let weight = findings.scorer.weigh(pair, evidence).clamp(-FARTHEST, FARTHEST);
        bins.entry((weight / BIN_WIDTH).floor() as i32).or_default().push(pair);
    }
    bins.values_mut().for_each(|pairs| pairs.sort_unstable_by_key(lot));
    let rounds = (0..count.min(bins.values().map(Vec::len).max().unwrap_or(0)))
        .flat_map(|round| bins.values().filter_map(move |pairs| pairs.get(round)));
    let mut pairs: Vec<Pair> = rounds.take(count).copied().collect();
    pairs.sort_unstable_by_key(|pair| mix(lot(pair)));
    Ok(pairs)
}
