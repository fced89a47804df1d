//! Fits a match model's weights to a file of queries by expectation-maximisation, without labels.
//!
//! Each step ranks every query's candidates under the current weights. From the resulting
//! probabilities it estimates again the share of queries that have an entry, and the m and u of
//! each comparison level. The weights of names stay fixed, which keeps the matches from drifting.

use rayon::prelude::*;

use crate::config::{Config, Preset};
use crate::jobs::lookup::evidence::Weighed;
use crate::jobs::lookup::model::{LevelWeights, USUAL_SHARE};
use crate::jobs::lookup::rank::Weights;
use crate::score::model::{probability, weight};

const MOST_STEPS: usize = 30;
/// Fitting ends once a step moves no weight by this many bits.
const SETTLED: f64 = 0.002;
/// The assumed share of queries that have an entry counts as much as this many observed queries.
const ASSUMED_QUERIES: f64 = 10.0;
/// A comparison's assumed m and u count as much as this many observed pairs.
const ASSUMED_PAIRS: f64 = 30.0;
/// u is learned from rivals: wrong entries whose names are so like the query that other values must
/// rule them out. A wrong entry with this name weight counts as half a rival.
const RIVAL_WEIGHT: f64 = -4.0;

pub(super) fn fit(assumed: Weights, by_query: &[Vec<Weighed>], config: &Config) -> Weights {
    let bits = |weights: &Weights| {
        let levels = weights.comparisons.iter().flat_map(|(_, comparison)| &comparison.levels);
        Vec::from_iter(levels.map(LevelWeights::weight).chain([weights.prior]))
    };
    let mut weights = assumed.clone();
    for _ in 0..MOST_STEPS {
        let before = bits(&weights);
        weights = step(&weights, &assumed, by_query, config);
        if before.into_iter().zip(bits(&weights)).all(|(a, b)| (a - b).abs() < SETTLED) {
            break;
        }
    }
    weights
}

fn step(
    weights: &Weights,
    assumed: &Weights,
    by_query: &[Vec<Weighed>],
    config: &Config,
) -> Weights {
    let mut matches = 0.0;
    // For each level of each comparison, this counts the expected number of matches and then of
    // rival entries (wrong entries with similar names).
    let mut counts = Vec::from_iter(
        assumed.comparisons.iter().map(|(_, comparison)| vec![[0.0; 2]; comparison.levels.len()]),
    );
    let ranked = by_query.par_iter().flat_map_iter(|candidates| weights.rank(candidates.iter()));
    let shares = ranked.map(|(ranked, candidate)| {
        let chance = ranked.probability();
        let rival = (1.0 - chance) * probability(f64::from(candidate.name_weight) - RIVAL_WEIGHT);
        (candidate.levels, chance, rival)
    });
    for (levels, chance, rival) in shares.collect::<Vec<_>>() {
        matches += chance;
        for ((position, _), counts) in assumed.comparisons.iter().zip(&mut counts) {
            if let Some(level) = levels.level(*position) {
                counts[level] = [counts[level][0] + chance, counts[level][1] + rival];
            }
        }
    }

    let mut next = assumed.clone();
    for ((position, comparison), counts) in next.comparisons.iter_mut().zip(&counts) {
        let stated = &config.comparisons[*position];
        // An identifier's weights are not learned. A few mistyped numbers would teach the model
        // that a mismatch is harmless, and two entries that share a number are duplicates rather
        // than evidence that numbers are shared.
        if stated.preset == Some(Preset::Identifier) {
            continue;
        }
        let totals = [0, 1].map(|class| counts.iter().map(|of_level| of_level[class]).sum::<f64>());
        for (level, counts) in comparison.levels.iter_mut().zip(counts) {
            let blend = |class: usize, share| {
                (counts[class] + ASSUMED_PAIRS * share) / (totals[class] + ASSUMED_PAIRS)
            };
            if !stated.m.contains_key(&level.name) {
                level.m = blend(0, level.m);
            }
            if !stated.u.contains_key(&level.name) {
                level.u = blend(1, level.u);
            }
        }
    }
    let share =
        (matches + ASSUMED_QUERIES * USUAL_SHARE) / (by_query.len() as f64 + ASSUMED_QUERIES);
    next.prior = weight(share);
    next
}
