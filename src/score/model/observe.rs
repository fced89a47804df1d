//! Counts the pairs that training learns from.
//!
//! The candidates, which blocking proposed, are counted by their evidence, and a random sample
//! stands for all other pairs. Together they describe every pair, so m, u and the prior are
//! estimated over the same population whatever blocking proposed.

use std::iter::repeat_n;

use foldhash::HashMap;
use rayon::prelude::*;

use super::batch::{Batch, Sample};
use super::em::Observations;
use super::mixture::floor_log2;
use crate::base::ids::{Pair, ProfileId, ValueId};
use crate::base::seeded::draw;
use crate::config::{Comparison, Config, Preset, Training};
use crate::score::block::{Candidates, Population};
use crate::score::compare::{Comparers, Evidence, Memos, Pattern};

/// Counts the evidence of all pairs. `repeated` lists the profiles that stand for several equal
/// records, and each of those adds one pair to the counts.
pub(super) fn observe(
    candidates: &Candidates,
    compared: &Sample,
    repeated: &[ProfileId],
    comparers: &Comparers,
    config: &Config,
) -> Observations {
    let training = &config.model;
    let pairs = candidates.population.pairs() + repeated.len() as f64;
    let weights = training_weights(candidates.population.profiles(), comparers);
    let mut counted = count_candidates(compared, &weights);
    counted.extend(summed(count_copies(repeated, comparers, config), 1.0));
    let sample = sample_rest(candidates, training);
    of_all_pairs(pairs, counted, tally(&sample, comparers), sample.len())
}

/// Combines the `counted` pairs with an estimate for all the others. `rest` holds the levels of
/// `drawn` random unrelated pairs, and is scaled up so that there are `pairs` in all.
pub(super) fn of_all_pairs(
    pairs: f64,
    counted: Vec<(Evidence, f64)>,
    mut rest: Vec<Vec<f64>>,
    drawn: usize,
) -> Observations {
    let rest_pairs = (pairs - counted.iter().map(|(_, count)| count).sum::<f64>()).max(0.0);
    rest.iter_mut().flatten().for_each(|count| *count *= rest_pairs / drawn.max(1) as f64);
    Observations { candidates: counted, rest, pairs }
}

/// How much an ordinary pair counts in training. Training weights are whole numbers, so that their
/// sums do not depend on the order of adding.
pub(super) const FULL_WEIGHT: u8 = u8::MAX;

/// Returns how much a profile's pairs count in training, if `namesakes` profiles have its name.
/// Their pairs grow with the square of their number, so at full weight one railway with 300 offices
/// would outvote every other firm.
pub(crate) fn training_weight(namesakes: usize) -> u8 {
    const MOST: usize = 60;
    (usize::from(FULL_WEIGHT) * MOST).div_ceil(namesakes.max(MOST)) as u8
}

/// Returns how much each profile's pairs count in training.
pub(super) fn training_weights(profiles: usize, comparers: &Comparers) -> Vec<u8> {
    let names = ProfileId::all(profiles).map(|profile| comparers.organisation_name(profile));
    weights_by_name(&Vec::from_iter(names))
}

fn weights_by_name(names: &[Option<ValueId>]) -> Vec<u8> {
    names
        .chunk_by(|a, b| a.is_some() && a == b)
        .flat_map(|namesakes| repeat_n(training_weight(namesakes.len()), namesakes.len()))
        .collect()
}

fn count_candidates(compared: &Sample, training_weights: &[u8]) -> Vec<(Evidence, f64)> {
    let count = |mut counts: HashMap<Rounded, u64>, batch: &Batch| {
        for (&(left, right), &evidence) in batch.pairs.iter().zip(&batch.evidence) {
            *counts.entry(rounded(evidence)).or_default() +=
                u64::from(training_weights[left].min(training_weights[right]));
        }
        counts
    };
    summed(
        compared.batches.par_iter().fold(HashMap::default, count).flatten_iter().collect(),
        compared.stride as f64 / f64::from(FULL_WEIGHT),
    )
}

/// Lists the evidence of each profile that stands for several equal records, with a count of 1.
pub(super) fn count_copies(
    repeated: &[ProfileId],
    comparers: &Comparers,
    config: &Config,
) -> Vec<(Rounded, u64)> {
    let count =
        |memos: &mut _, &profile| (rounded(of_copies(profile, comparers, config, memos)), 1);
    repeated.par_iter().map_init(|| comparers.memos(), count).collect()
}

/// Returns the evidence of a pair of equal records, by comparing their profile with itself.
///
/// For organisations only the name's level is kept. Copies show that equal names match, which a
/// file of names alone could not otherwise show. But counting their equal addresses would make it
/// seem that organisations never move.
pub(super) fn of_copies(
    profile: ProfileId,
    comparers: &Comparers,
    config: &Config,
    memos: &mut Memos,
) -> Evidence {
    let mut evidence = comparers.evidence(profile, profile, memos);
    let is_name = |comparison: &Comparison| comparison.preset == Some(Preset::OrganisationName);
    if let Some(name) = config.comparisons.iter().position(is_name) {
        let level = std::mem::take(&mut evidence.pattern).level(name);
        evidence.pattern.set(name, level.map(|level| level as u8));
    }
    evidence
}

/// A pair's levels, and the commonness of its shared values as a power of four. Rounding the
/// commonness keeps the number of different entries small.
pub(super) type Rounded = (Pattern, i32);

pub(super) fn rounded(evidence: Evidence) -> Rounded {
    // Half of a float's exponent, rounded up, says which power of four is nearest to the float.
    let exponent = floor_log2(evidence.commonness);
    (evidence.pattern, (exponent + 1) >> 1)
}

/// Adds up the counts of equal evidence, and multiplies each sum by `scale`.
pub(super) fn summed(mut counts: Vec<(Rounded, u64)>, scale: f64) -> Vec<(Evidence, f64)> {
    counts.par_sort_unstable();
    let sum = |alike: &[(Rounded, u64)]| {
        let (pattern, steps) = alike[0].0;
        let count: u64 = alike.iter().map(|(_, count)| count).sum();
        (Evidence { pattern, commonness: 4_f64.powi(steps) }, count as f64 * scale)
    };
    counts.chunk_by(|a, b| a.0 == b.0).map(sum).collect()
}

/// Returns how many random pairs to draw, to stand for the pairs that blocking does not propose.
pub(super) fn draws(population: &Population, training: &Training) -> u64 {
    const MOST_DRAWS_PER_PAIR: f64 = 20.0;
    (training.sample_pairs as f64).min(MOST_DRAWS_PER_PAIR * population.pairs()) as u64
}

/// Draws random pairs that no blocking rule proposes. A pair that was left out only because its
/// block was too large is dropped too, since it cannot be taken for unrelated.
fn sample_rest(candidates: &Candidates, training: &Training) -> Vec<Pair> {
    const AT_ONCE: u64 = 256;
    let profiles = ProfileId::all(candidates.population.profiles());
    let (lefts, rights): (Vec<ProfileId>, Vec<ProfileId>) = match candidates.population {
        Population::Within(_) => (profiles.clone().collect(), profiles.collect()),
        Population::Across(is_right) => profiles.partition(|&profile| is_right[profile]),
    };
    let draws = draws(candidates.population, training);
    let pick = |from: &[ProfileId], index| from[draw(training.seed, index, from.len())];
    let sample = |start: u64| {
        let drawn = (start..draws.min(start + AT_ONCE))
            .map(|at| (pick(&lefts, 2 * at), pick(&rights, 2 * at + 1)));
        let mut pairs = drawn.filter(|(left, right)| left != right).collect();
        candidates.retain_unrelated(&mut pairs);
        pairs
    };
    (0..draws.div_ceil(AT_ONCE))
        .into_par_iter()
        .flat_map_iter(|chunk| sample(chunk * AT_ONCE))
        .collect()
}

/// Compares some pairs, and counts how many are on each level of each comparison.
pub(super) fn tally(pairs: &[Pair], comparers: &Comparers) -> Vec<Vec<f64>> {
    let mut counts: Vec<Vec<f64>> =
        comparers.levels().iter().map(|levels| vec![0.0; levels.len()]).collect();
    for (comparison, level) in
        comparers.compare_all(pairs).into_iter().flat_map(|evidence| evidence.pattern.levels())
    {
        counts[comparison][level] += 1.0;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_of_very_many_profiles_loses_weight() {
        let training_weights = weights_by_name(
            &[vec![Some(ValueId(0)); 60], vec![Some(ValueId(1)); 300], vec![None; 300]].concat(),
        );
        assert_eq!(
            [training_weights[0], training_weights[60], training_weights[360]],
            [FULL_WEIGHT, FULL_WEIGHT / 5, FULL_WEIGHT]
        );
    }
}
