//! What is assumed about each class of pair before training, gathered from each comparison's
//! [`Prior`].
//!
//! EM starts from these assumptions and is pulled back to them. That keeps one class from drifting
//! into another's place, and gives a usable model even for ten rows.

use super::em::{Assumptions, Belief};
use crate::config::{Class, Config};
use crate::score::compare::{self, Prior};

/// A class's assumed shares count for as much as this many observed pairs.
const ASSUMED_PAIRS: f64 = 10.0;

/// The share that unrelated pairs are given of a level that only look-alike names should reach.
const NEGLIGIBLE: f64 = 1e-15;

/// Lists the assumptions for the matches, then for each of `classes`, and last for the unrelated
/// pairs. `totals` counts all pairs on each level of each comparison.
pub(super) fn assumptions(
    config: &Config,
    classes: &[Class],
    totals: &[Vec<f64>],
) -> Vec<Assumptions> {
    let chance: Vec<Vec<f64>> = totals.iter().map(|counts| chance_shares(counts)).collect();
    let prior = |(comparison, chance): (_, &Vec<f64>)| compare::prior(comparison, config, chance);
    let priors: Vec<Prior> = config.comparisons.iter().zip(&chance).map(prior).collect();
    // A prior has a column for each class: matches, sisters, look-alikes and neighbours.
    let from_column = |column: usize, start, by_chance| {
        let belief = |prior: &Prior| belief(prior, column);
        Assumptions {
            start,
            least_per_match: 0.0,
            least_pairs: 0.0,
            by_chance,
            beliefs: priors.iter().map(belief).collect(),
        }
    };

    let learned = config.learned_priors();
    let least_per_match = learned.map_or([0.2, 0.0], |learned| learned.least_per_match);
    let least_pairs = learned.map_or([0.0; 2], |learned| learned.least_pairs);
    let with_least = |at: usize, class| Assumptions {
        least_per_match: least_per_match[at],
        least_pairs: least_pairs[at],
        ..class
    };
    let mut assumed = vec![from_column(0, 0.2, false)];
    assumed.extend(classes.iter().map(|class| match class {
        // Sisters are different organisations with related names. Without a least size, EM can
        // empty their class, and then any two related names at one address would match.
        Class::Sister => with_least(0, from_column(1, 0.1, false)),
        Class::LookAlike => with_least(1, from_column(2, 0.4, true)),
        Class::Neighbour => from_column(3, 0.2, false),
    }));
    let unrelated = priors.iter().zip(chance).map(|(prior, mut shares)| {
        let alike = if classes.contains(&Class::LookAlike) { prior.look_alike_levels } else { 0 };
        if alike > 0 {
            let (of_look_alikes, of_unrelated) = shares.split_at_mut(alike.into());
            let total: f64 = of_unrelated.iter().sum();
            of_look_alikes.fill(NEGLIGIBLE);
            of_unrelated.iter_mut().for_each(|share| *share /= total);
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
    assumed.push(Assumptions {
        start: 0.0,
        least_per_match: 0.0,
        least_pairs: 0.0,
        by_chance: true,
        beliefs: unrelated.collect(),
    });
    assumed
}

/// Returns what is assumed of one comparison in the class that has this column of its prior.
fn belief(prior: &Prior, column: usize) -> Belief {
    let mut belief = Belief {
        shares: prior.shares[column].clone(),
        pull: prior.pulls[column],
        first_level_pull: prior.first_level_pulls.map(|pulls| pulls[column]),
        later_level_weights: Vec::new(),
        pairs: ASSUMED_PAIRS,
        pins: Vec::new(),
    };
    if column == 0 {
        belief.later_level_weights.clone_from(&prior.later_level_weights);
        belief.pins.clone_from(&prior.pinned_m);
    } else if prior.first_follows_second {
        belief.first_level_pull = Some(1.0);
        belief.later_level_weights = vec![0.0; belief.shares.len() - 1];
        belief.later_level_weights[0] = 1.0;
    }
    belief
}

/// Turns the number of pairs on each level into shares. It first adds 100 pairs to the last level
/// and 0.1 to each other level, so that agreement is taken to be rare where there are few pairs.
pub(crate) fn chance_shares(counts: &[f64]) -> Vec<f64> {
    let last = counts.len() - 1;
    let smoothed = counts
        .iter()
        .enumerate()
        .map(|(level, count)| count + if level == last { 100.0 } else { 0.1 });
    let total: f64 = smoothed.clone().sum();
    smoothed.map(|count| count / total).collect()
}
