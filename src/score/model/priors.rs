//! Takes each comparison's [`Prior`], and gives what is assumed of each class of pair. EM starts
//! there and is pulled back there, which keeps a class from drifting into another's place and lets
//! ten rows work too.

use super::em::{Assumptions, Belief};
use crate::config::{Class, Config};
use crate::score::compare::{self, Prior};

/// The match class, then `classes`, then the unrelated. `totals` count all pairs by level.
pub(super) fn assumptions(
    config: &Config,
    classes: &[Class],
    totals: &[Vec<f64>],
) -> Vec<Assumptions> {
    let chance: Vec<Vec<f64>> = totals.iter().map(|counts| chance_shares(counts)).collect();
    let prior = |(comparison, chance): (_, &Vec<f64>)| compare::prior(comparison, config, chance);
    let priors: Vec<Prior> = config.comparisons.iter().zip(&chance).map(prior).collect();
    let from_column = |column: usize, start, by_chance| {
        let belief = |prior: &Prior| Belief {
            shares: prior.shares[column].clone(),
            pull: prior.pulls[column],
            first_level_pull: prior.first_level_pulls.map(|pulls| pulls[column]),
            later_level_weights: if column == 0 {
                prior.later_level_weights.clone()
            } else {
                Vec::new()
            },
            pairs: 10.0,
            pins: if column == 0 { prior.pinned_m.clone() } else { Vec::new() },
        };
        Assumptions {
            start,
            least_per_match: 0.0,
            least_pairs: 0.0,
            by_chance,
            beliefs: priors.iter().map(belief).collect(),
        }
    };

    let learned = config.learned_priors();
    let least_per_match = learned.map_or([0.2, 0.0], |own| own.least_per_match);
    let least_pairs = learned.map_or([0.0; 2], |own| own.least_pairs);
    let with_least = |at: usize, class| Assumptions {
        least_per_match: least_per_match[at],
        least_pairs: least_pairs[at],
        ..class
    };
    let mut all = vec![from_column(0, 0.2, false)];
    all.extend(classes.iter().map(|class| match class {
        // Left to itself this class can vanish, and then any related name at one address matches.
        Class::Sister => with_least(0, from_column(1, 0.1, false)),
        Class::LookAlike => with_least(1, from_column(2, 0.4, true)),
        Class::Neighbour => from_column(3, 0.2, false),
    }));
    let unrelated = priors.iter().zip(chance).map(|(prior, mut shares)| {
        let alike = if classes.contains(&Class::LookAlike) { prior.look_alike_levels } else { 0 };
        if alike > 0 {
            let (theirs, own) = shares.split_at_mut(alike.into());
            let total: f64 = own.iter().sum();
            theirs.fill(1e-15);
            own.iter_mut().for_each(|share| *share /= total);
        }
        Belief {
            shares,
            pull: if alike > 0 { 1.0 } else { prior.chance_pull },
            first_level_pull: None,
            later_level_weights: Vec::new(),
            pairs: 1.0,
            pins: Vec::new(),
        }
    });
    all.push(Assumptions {
        start: 0.0,
        least_per_match: 0.0,
        least_pairs: 0.0,
        by_chance: true,
        beliefs: unrelated.collect(),
    });
    all
}

/// The levels' shares of all pairs. Where there are few pairs, agreement is taken to be rare.
pub(crate) fn chance_shares(counts: &[f64]) -> Vec<f64> {
    let last = counts.len() - 1;
    let smoothed = counts
        .iter()
        .enumerate()
        .map(|(level, count)| count + if level == last { 100.0 } else { 0.1 });
    let total: f64 = smoothed.clone().sum();
    smoothed.map(|count| count / total).collect()
}
