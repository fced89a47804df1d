//! Mends EM's estimates so that a closer level never weighs less than a looser one.
//!
//! EM estimates each level alone. A level that few pairs have takes its m from what was assumed and
//! its u from what was seen, and their ratio can then be anything. Where a looser level comes out
//! above a closer one, the two are pooled: their non-matches are shared out in proportion to their
//! m, which gives both the weight that they would have as one level. If the closer level is a
//! ceiling, the looser is lowered to it instead. No m changes.

use super::parameters::{Parameters, PerClass};
use crate::score::compare::Order;

/// Puts the levels of each comparison in its order.
pub(super) fn impose(parameters: &mut Parameters, orders: &[Order]) {
    let Parameters { shares, levels, .. } = parameters;
    let non_matches = 1..shares.len();
    for (position, (levels, order)) in levels.iter_mut().zip(orders).enumerate() {
        for class in non_matches.clone() {
            order.cases.iter().for_each(|case| make_neutral(levels, case, class));
        }
        if position == 0 {
            // Nothing is weighed before the first comparison, so the classes always have their own
            // shares there, and only their mixture needs to be in order.
            let mixed =
                |level: &PerClass| non_matches.clone().map(|at| shares[at] * level[at]).sum();
            for pool in pools(levels, order, mixed) {
                non_matches.clone().for_each(|class| share_out(levels, &pool, class));
            }
        } else {
            // The earlier comparisons may have left any class as the only rival to a match.
            for class in non_matches.clone() {
                lower_to_ceilings(levels, order, class);
                for pool in pools(levels, order, |level| level[class]) {
                    share_out(levels, &pool, class);
                }
            }
        }
    }
}

fn sum(levels: &[PerClass], among: &[usize], of: impl Fn(&PerClass) -> f64) -> f64 {
    among.iter().map(|&level| of(&levels[level])).sum()
}

/// Scales a class's probabilities so that it is on these levels as often as the matches are. In a
/// file where few records lack a street, lacking one would otherwise be strong evidence of a match.
fn make_neutral(levels: &mut [PerClass], case: &[usize], class: usize) {
    let scale = sum(levels, case, |level| level[0]) / sum(levels, case, |level| level[class]);
    case.iter().for_each(|&level| levels[level][class] = (levels[level][class] * scale).min(1.0));
}

/// Raises a class's probability on each level that would weigh more than a ceiling just above it.
fn lower_to_ceilings(levels: &mut [PerClass], order: &Order, class: usize) {
    for &ceiling in &order.ceilings {
        let odds = levels[ceiling][0] / levels[ceiling][class];
        for &(_, looser) in order.steps.iter().filter(|&&(closer, _)| closer == ceiling) {
            let least = (levels[looser][0] / odds).min(1.0);
            levels[looser][class] = levels[looser][class].max(least);
        }
    }
}

/// Finds the sets of levels that must have one weight, by pooling the two that are furthest out of
/// order until none are. `u` gives a level's probability among the non-matches.
fn pools(levels: &[PerClass], order: &Order, u: impl Fn(&PerClass) -> f64) -> Vec<Vec<usize>> {
    let mut pool_of = Vec::from_iter((0..levels.len()).map(|level| vec![level]));
    loop {
        let odds = |level: usize| {
            sum(levels, &pool_of[level], |level| level[0]) / sum(levels, &pool_of[level], &u)
        };
        let worst = order
            .steps
            .iter()
            .map(|&(closer, looser)| (odds(looser) / odds(closer), closer, looser))
            .filter(|&(excess, ..)| excess > 1.0)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, closer, looser)) = worst else { break };
        let pool = [&pool_of[closer][..], &pool_of[looser][..]].concat();
        pool.iter().for_each(|&level| pool_of[level].clone_from(&pool));
    }
    pool_of.retain(|pool| pool.len() > 1);
    pool_of.sort_unstable();
    pool_of.dedup();
    pool_of
}

/// Shares out a class's pairs on some levels in proportion to those levels' m.
fn share_out(levels: &mut [PerClass], pool: &[usize], class: usize) {
    let ratio = sum(levels, pool, |level| level[class]) / sum(levels, pool, |level| level[0]);
    pool.iter().for_each(|&level| levels[level][class] = (levels[level][0] * ratio).min(1.0));
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Imposes an order on a model's second comparison, and returns each level's m/u.
    fn odds(levels: &[[f64; 2]], order: Order) -> Vec<f64> {
        let levels = levels.iter().map(|level| PerClass::from_slice(level)).collect();
        let mut parameters = Parameters {
            shares: PerClass::from_slice(&[0.1, 0.9]),
            by_chance: vec![false, true],
            levels: vec![Vec::new(), levels],
        };
        impose(&mut parameters, &[Order::default(), order]);
        parameters.levels[1]
            .iter()
            .map(|level| (100.0 * level[0] / level[1]).round() / 100.0)
            .collect()
    }

    #[test]
    fn only_the_levels_that_are_out_of_order_are_pooled() {
        let order = Order { steps: vec![(0, 1), (1, 2), (2, 3)], ..Order::default() };
        let levels = [[0.5, 0.01], [0.1, 0.09], [0.3, 0.01], [0.1, 0.89]];
        assert_eq!(odds(&levels, order), [50.0, 4.0, 4.0, 0.11]);
    }

    #[test]
    fn a_ceiling_keeps_its_weight_and_lowers_the_level_below() {
        let order = Order { steps: vec![(0, 1), (1, 2)], ceilings: vec![1], ..Order::default() };
        assert_eq!(odds(&[[0.6, 0.1], [0.2, 0.4], [0.2, 0.1]], order), [6.0, 0.5, 0.5]);
    }

    #[test]
    fn a_missing_column_is_no_evidence() {
        let order = Order { cases: vec![vec![0, 1], vec![2, 3]], ..Order::default() };
        let levels = [[0.72, 0.1], [0.18, 0.9], [0.08, 1e-9], [0.02, 9e-9]];
        assert_eq!(odds(&levels, order), [8.0, 0.22, 8.0, 0.22]);
    }
}
