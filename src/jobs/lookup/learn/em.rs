//! Takes queries' candidates and assumed weights, and gives the weights that fit them, by
//! expectation-maximisation.
//!
//! The names' weights stay as they are, which keeps the matches from drifting. Each step ranks the
//! candidates, and counts the share of queries that have an entry and each level's m and u.

use crate::config::{Config, Preset};
use crate::jobs::lookup::candidates::Weighed;
use crate::jobs::lookup::model::USUAL_SHARE;
use crate::jobs::lookup::rank::Weights;
use crate::score::model::{probability, weight};

const STEPS: usize = 30;
/// As how many queries the assumed share counts, and the assumed m and u.
const ASSUMED_QUERIES: f64 = 10.0;
const ASSUMED_PAIRS: f64 = 30.0;
/// A name of this weight is as likely as not to be a rival that other values must rule out.
const RIVAL_WEIGHT: f64 = -4.0;

pub(super) fn fit(assumed: Weights, all: &[Vec<Weighed>], config: &Config) -> Weights {
    (0..STEPS).fold(assumed.clone(), |weights, _| step(&weights, &assumed, all, config))
}

fn step(weights: &Weights, assumed: &Weights, all: &[Vec<Weighed>], config: &Config) -> Weights {
    let mut matches = 0.0;
    // By comparison and level: the expected matches, and rivals.
    let mut counts =
        Vec::from_iter(assumed.comparisons.iter().map(|(_, own)| vec![[0.0; 2]; own.levels.len()]));
    for (ranked, candidate) in all.iter().flat_map(|candidates| weights.rank(candidates.iter())) {
        let chance = ranked.probability();
        let rival = (1.0 - chance) * probability(f64::from(candidate.name_weight) - RIVAL_WEIGHT);
        matches += chance;
        for ((at, _), counts) in assumed.comparisons.iter().zip(&mut counts) {
            if let Some(level) = candidate.levels.level(*at) {
                counts[level] = [counts[level][0] + chance, counts[level][1] + rival];
            }
        }
    }

    let mut next = assumed.clone();
    for ((at, comparison), counts) in next.comparisons.iter_mut().zip(&counts) {
        let stated = &config.comparisons[*at];
        // A few wrong numbers would vouch for themselves, and two entries with one are duplicates.
        if stated.preset == Some(Preset::Identifier) {
            continue;
        }
        let totals = [0, 1].map(|class| counts.iter().map(|own| own[class]).sum::<f64>());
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
    let share = (matches + ASSUMED_QUERIES * USUAL_SHARE) / (all.len() as f64 + ASSUMED_QUERIES);
    next.prior = weight(share);
    next
}
