//! Takes a run, and gives pairs from the whole range of weights, whose labels show whether the
//! probabilities are honest.

use std::collections::BTreeMap;

use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::Pair;
use crate::base::seeded::mix;
use crate::score::model::Sample;

/// Past this weight either way, all pairs are equally certain.
const FARTHEST: f64 = 20.0;

/// As many profiles' pairs from each two bits of weight as from any other, shuffled.
pub(super) fn draw_pairs(findings: &Findings, count: usize) -> Result<Vec<Pair>> {
    let lot = |&(a, b): &Pair| mix(mix(a.0.into()) ^ u64::from(b.0));
    let mut bins = BTreeMap::<i32, Vec<Pair>>::new();
    for (pair, evidence) in
        Sample::draw(&findings.candidates()?, &findings.scorer.comparers).pairs()
    {
        let weight = findings.scorer.weigh(evidence).clamp(-FARTHEST, FARTHEST);
        bins.entry((weight / 2.0).floor() as i32).or_default().push(pair);
    }
    bins.values_mut().for_each(|pairs| pairs.sort_unstable_by_key(lot));
    let rounds = (0..count.min(bins.values().map(Vec::len).max().unwrap_or(0)))
        .flat_map(|round| bins.values().filter_map(move |pairs| pairs.get(round)));
    let mut pairs: Vec<Pair> = rounds.take(count).copied().collect();
    pairs.sort_unstable_by_key(|pair| mix(lot(pair)));
    Ok(pairs)
}
