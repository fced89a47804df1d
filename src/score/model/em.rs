//! Expectation-maximisation (EM), which estimates the model's probabilities without labels.
//!
//! Every pair belongs to a class: the matches, or one of several kinds of non-match. Each iteration
//! shares out the pairs of every pattern among the classes, by how likely the pattern is in each,
//! and then estimates each class from its share. Without labels, nothing in the data says which
//! class is the matches, so every estimate is pulled back towards what was assumed.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::smallvec;

use super::mixture::{Lanes, Mixture, Slots};
use super::parameters::{Parameters, PerClass};
use crate::score::compare::{Evidence, Pattern};

/// Training stops once no probability changes by this much in one iteration.
const TOLERANCE: f64 = 1e-4;

/// How many different pieces of evidence one thread shares out among the classes at a time.
const CHUNK: usize = 4096;

/// A report on how training went.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Convergence {
    pub converged: bool,
    pub iterations: usize,
    /// The largest change of any probability, in each iteration.
    pub changes: Vec<f64>,
    /// The levels that no pair showed, each written as `comparison.level`. Their probabilities are
    /// assumed, not learned.
    pub levels_never_seen: Vec<String>,
}

impl Convergence {
    pub fn warning(&self) -> Option<String> {
        let Self { converged, iterations, .. } = self;
        (!converged).then(|| {
            format!("EM had not converged after {iterations} iterations; raise `max_iterations`")
        })
    }
}

/// The data that EM learns from, which describes all pairs of profiles.
pub(super) struct Observations {
    /// The pairs that blocking proposed: each different piece of evidence, with its number of
    /// pairs.
    pub candidates: Vec<(Evidence, f64)>,
    /// How many of the other pairs are on each level of each comparison. Those pairs are taken to
    /// be unrelated.
    pub rest: Vec<Vec<f64>>,
    /// How many pairs there are in all.
    pub pairs: f64,
}

/// What is assumed about one class of pair before seeing the data. In a list of classes, the first
/// is the matches and the last is the unrelated pairs.
pub(super) struct Assumptions {
    /// The share of the candidate pairs that the class is given before the first iteration.
    pub start: f64,
    /// How many pairs are added to the class for each match, beyond those that EM finds in it.
    pub least_per_match: f64,
    /// A fixed number of pairs that is added to the class, beyond those that EM finds in it.
    pub least_pairs: f64,
    /// Whether the class's pairs agree only by chance, so that sharing a rare value is unlikely.
    pub by_chance: bool,
    /// What is assumed about each comparison's levels.
    pub beliefs: Vec<Belief>,
}

/// What is assumed of one comparison's levels in one class.
#[derive(Clone)]
pub(super) struct Belief {
    /// The assumed probability of each level.
    pub shares: Vec<f64>,
    /// How strongly an estimate is pulled to `shares`, from 0 to 1, however much data there is. The
    /// two are blended by a geometric mean, so a class cannot take over a level that it is assumed
    /// never to have.
    pub pull: f64,
    /// If set, this replaces `pull` for the odds of the first level against all later levels.
    pub first_level_pull: Option<f64>,
    /// How much each later level counts in the odds of the first level. A level that is not listed
    /// counts fully.
    pub later_level_weights: Vec<f64>,
    /// The assumed `shares` are added to the data as if this many pairs had shown them. This keeps
    /// every weight finite.
    pub pairs: f64,
    /// The levels whose probability is fixed and not estimated, each with that probability.
    pub pins: Vec<(usize, f64)>,
}

impl Belief {
    /// Estimates each level's probability, from the number of the class's pairs on each level.
    fn estimate(&self, counts: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
        // Each count is reduced by up to one pair. Otherwise a lone pair on a level would raise
        // that level's probability, and so be evidence for its own class.
        let counts = counts.map(|count| count * count / (count + 1.0));
        let total = counts.clone().sum::<f64>() + self.pairs;
        let smoothed = |(count, share): (f64, &f64)| (count + self.pairs * share) / total;
        let seen: Vec<f64> = counts.zip(&self.shares).map(smoothed).collect();
        let blend = |seen: f64, assumed: f64, pull: f64| seen.powf(1.0 - pull) * assumed.powf(pull);
        let mut estimate: Vec<f64> = seen
            .iter()
            .zip(&self.shares)
            .map(|(&seen, &share)| blend(seen, share, self.pull))
            .collect();
        if let Some(pull) = self.first_level_pull {
            let odds_of_first = |shares: &[f64]| shares[0] / self.of_later_levels(shares);
            let odds = blend(odds_of_first(&seen), odds_of_first(&self.shares), pull);
            estimate[0] = odds * self.of_later_levels(&estimate);
        }
        self.pins.iter().for_each(|&(level, _)| estimate[level] = 0.0);
        let unpinned = (1.0 - self.pins.iter().map(|(_, pin)| pin).sum::<f64>()).max(1e-9);
        let sum = estimate.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        estimate.iter_mut().for_each(|share| *share = *share / sum * unpinned);
        self.pins.iter().for_each(|&(level, pin)| estimate[level] = pin);
        estimate
    }

    /// Sums the shares of all levels but the first, weighted by `later_level_weights`.
    fn of_later_levels(&self, shares: &[f64]) -> f64 {
        let weights = self.later_level_weights.iter().chain(std::iter::repeat(&1.0));
        shares[1..].iter().zip(weights).map(|(share, weight)| share * weight).sum()
    }
}

/// The expected number of pairs in each class, overall and on each level of each comparison.
struct Counts {
    classes: PerClass,
    levels: Vec<Vec<PerClass>>,
}

impl Counts {
    fn none(seen: &Observations, classes: usize) -> Self {
        let zeros: PerClass = smallvec![0.0; classes];
        let levels = seen.rest.iter().map(|levels| vec![zeros.clone(); levels.len()]).collect();
        Self { classes: zeros, levels }
    }
}

#[inline]
fn add(sums: &mut [f64], more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
}

/// Runs EM until it converges or reaches `max_iterations`. If `prior` is given, it is kept as the
/// matches' share of all pairs.
pub(super) fn fit(
    seen: &Observations,
    classes: &[Assumptions],
    prior: Option<f64>,
    max_iterations: usize,
) -> (Parameters, Convergence) {
    let candidates: f64 = seen.candidates.iter().map(|(_, count)| count).sum();
    let mut start = Counts::none(seen, classes.len());
    start.classes = classes.iter().map(|class| class.start * candidates).collect();
    let mut parameters = maximise(start, seen, classes, prior);

    let mut convergence = Convergence::default();
    while !convergence.converged && convergence.iterations < max_iterations {
        let next = maximise(expect(seen, &parameters), seen, classes, prior);
        let change = largest_change(&parameters, &next);
        convergence.iterations += 1;
        convergence.converged = change < TOLERANCE;
        convergence.changes.push(change);
        parameters = next;
    }
    (parameters, convergence)
}

/// The expectation step: shares out the candidate pairs among the classes.
fn expect(seen: &Observations, parameters: &Parameters) -> Counts {
    let mixture = Mixture::new(parameters);
    let classes = parameters.shares.len();
    let count_chunk = |chunk: &[(Evidence, f64)]| {
        let mut by_class = Lanes::default();
        let mut by_level: Slots = vec![[by_class; Pattern::SLOTS]; seen.rest.len()];
        for &(evidence, count) in chunk {
            let joint = mixture.joint(evidence);
            let scale = count / joint.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            let pairs = joint.map(|joint| joint * scale);
            add(&mut by_class, &pairs);
            by_level
                .iter_mut()
                .zip(evidence.pattern.slots())
                .for_each(|(slots, slot)| add(&mut slots[slot], &pairs));
        }
        (by_class, by_level)
    };
    // The chunks have a fixed size and are summed in order, so the floats round the same way on any
    // number of threads.
    let mut counts = Counts::none(seen, classes);
    for (by_class, by_level) in
        seen.candidates.par_chunks(CHUNK).map(count_chunk).collect::<Vec<_>>()
    {
        add(&mut counts.classes, &by_class);
        for (levels, slots) in counts.levels.iter_mut().zip(&by_level) {
            levels.iter_mut().zip(&slots[1..]).for_each(|(level, slot)| add(level, slot));
        }
    }
    counts
}

/// The maximisation step: estimates the parameters from each class's expected pairs.
fn maximise(
    mut counts: Counts,
    seen: &Observations,
    classes: &[Assumptions],
    prior: Option<f64>,
) -> Parameters {
    let unrelated = classes.len() - 1;
    let matches = counts.classes[0];
    counts
        .classes
        .iter_mut()
        .zip(classes)
        .for_each(|(pairs, class)| *pairs += class.least_per_match * matches + class.least_pairs);
    let related: f64 = counts.classes[..unrelated].iter().sum();
    counts.classes[unrelated] = (seen.pairs - related).max(0.0);
    let total = counts.classes.iter().sum::<f64>() + classes.len() as f64;
    let mut shares: PerClass = counts.classes.iter().map(|pairs| (pairs + 1.0) / total).collect();
    if let Some(prior) = prior {
        let scale = (1.0 - prior) / shares[1..].iter().sum::<f64>();
        shares.iter_mut().for_each(|share| *share *= scale);
        shares[0] = prior;
    }

    let mut levels = counts.levels;
    for (comparison, levels) in levels.iter_mut().enumerate() {
        levels
            .iter_mut()
            .zip(&seen.rest[comparison])
            .for_each(|(level, rest)| level[unrelated] += rest);
        for (class, assumptions) in classes.iter().enumerate() {
            let estimate =
                assumptions.beliefs[comparison].estimate(levels.iter().map(|level| level[class]));
            levels.iter_mut().zip(estimate).for_each(|(level, share)| level[class] = share);
        }
    }
    Parameters { shares, by_chance: classes.iter().map(|class| class.by_chance).collect(), levels }
}

/// Returns the most that any probability changed. The prior is tiny, so its change is measured
/// relative to its size.
fn largest_change(before: &Parameters, after: &Parameters) -> f64 {
    let levels =
        before.levels.iter().flatten().flatten().zip(after.levels.iter().flatten().flatten());
    let prior = (after.shares[0] / before.shares[0] - 1.0).abs();
    levels.map(|(before, after)| (before - after).abs()).fold(prior, f64::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seeded::draw;

    const PRIOR: f64 = 0.1;
    /// For each comparison, its levels' m and u.
    const TRUTH: [[[f64; 3]; 2]; 4] = [
        [[0.7, 0.2, 0.1], [0.01, 0.09, 0.9]],
        [[0.9, 0.05, 0.05], [0.1, 0.2, 0.7]],
        [[0.5, 0.3, 0.2], [0.02, 0.08, 0.9]],
        [[0.8, 0.1, 0.1], [0.3, 0.1, 0.6]],
    ];

    #[test]
    fn known_m_u_and_prior_are_recovered() {
        let mut draws = (0..).map(|index| draw(7, index, 1_000_000) as f64 / 1e6);
        let mut counts = std::collections::BTreeMap::<Pattern, f64>::new();
        for _ in 0..200_000 {
            let class = usize::from(draws.next() >= Some(PRIOR));
            let mut pattern = Pattern::default();
            for (comparison, levels) in TRUTH.iter().enumerate() {
                let ([first, second, _], drawn) = (levels[class], draws.next().unwrap());
                let level = u8::from(drawn >= first) + u8::from(drawn >= first + second);
                pattern.set(comparison, (draws.next() >= Some(0.1)).then_some(level));
            }
            *counts.entry(pattern).or_default() += 1.0;
        }
        let candidates = counts
            .into_iter()
            .map(|(pattern, count)| (Evidence { pattern, commonness: 1.0 }, count));
        let seen = Observations {
            candidates: candidates.collect(),
            rest: vec![vec![0.0; 3]; 4],
            pairs: 2e5,
        };
        let class = |shares: [f64; 3]| {
            let belief = Belief {
                shares: shares.into(),
                pull: 0.0,
                first_level_pull: None,
                later_level_weights: Vec::new(),
                pairs: 1.0,
                pins: Vec::new(),
            };
            Assumptions {
                start: 0.3,
                least_per_match: 0.0,
                least_pairs: 0.0,
                by_chance: false,
                beliefs: vec![belief; 4],
            }
        };

        let (found, convergence) =
            fit(&seen, &[class([0.5, 0.3, 0.2]), class([0.2, 0.3, 0.5])], None, 500);
        assert!(convergence.converged);
        assert!((found.shares[0] - PRIOR).abs() < 0.005, "{found:?}");
        for (found, [m, u]) in found.levels.iter().zip(TRUTH) {
            for ((found, m), u) in found.iter().zip(m).zip(u) {
                assert!((found[0] - m).abs() < 0.015 && (found[1] - u).abs() < 0.005, "{found:?}");
            }
        }
    }

    #[test]
    fn a_level_without_weight_follows_the_others_and_not_its_own_count() {
        let belief = Belief {
            shares: vec![0.7, 0.1, 0.2],
            pull: 1.0,
            first_level_pull: Some(0.0),
            later_level_weights: vec![1.0, 0.0],
            pairs: 0.0,
            pins: Vec::new(),
        };
        let estimate = belief.estimate([97e6, 1e6, 50e6].into_iter());
        for (found, expected) in estimate.iter().zip([0.97, 0.01, 0.02]) {
            assert!((found - expected).abs() < 1e-4, "{estimate:?}");
        }
    }
}
