//! Learning from review: corrects each level's weight by the pairs that people have decided on.
//!
//! The correction is a logistic regression that starts from the model's own weights. Pairs are
//! chosen for review by their scores and not by their answers, which leaves such a regression
//! unbiased. Each term is pulled towards zero, so a level that no decision has shown stays as it
//! was.

use foldhash::HashMap;

use super::mixture::Mixture;
use super::parameters::Parameters;
use super::probability;
use crate::base::ids::{Pair, ProfileId};
use crate::score::compare::{Comparers, Pattern};

/// How far a level's trained weight is expected to be from the truth, in bits.
const SPREAD: f64 = 0.55;
/// The most that decisions can move a level's weight, so that no number of them can turn very
/// unlikely pairs into matches.
const MOST_BITS: f64 = 3.0;
/// A decision is ignored if its pair's weight is this far from zero. Such a decision rests on
/// something that the records do not show.
const FARTHEST: f64 = 12.0;
/// Decisions are half trusted once the rarer answer, "same" or "different", has been given this
/// many times.
const FEWER_FOR_HALF: f64 = 3.0;
/// How many times the regression improves each of its terms.
const SWEEPS: usize = 50;

/// A person's decision on one pair.
struct Answer {
    pattern: Pattern,
    /// The pair's match weight under the model, plus the corrections fitted so far.
    weight: f64,
    is_same: bool,
    /// How much the decision counts, up to 1. Many decisions on one record, as when it is taken out
    /// of a cluster, together count as one.
    share: f64,
}

/// A term of the regression: an amount that is added to some adjacent levels of one comparison.
struct Term {
    comparison: usize,
    levels: std::ops::Range<usize>,
    /// How far `shift` is expected to be from zero, in bits.
    spread: f64,
    shift: f64,
}

/// Fits the correction, in bits, to add to each level of each comparison.
pub(super) fn fit(
    parameters: &Parameters,
    decided: &[(Pair, bool)],
    comparers: &Comparers,
) -> Vec<Vec<f64>> {
    let mut answers = answers(parameters, decided, comparers);
    let mut terms = terms(parameters, trust(&answers));
    for _ in 0..SWEEPS {
        terms.iter_mut().for_each(|term| term.improve(&mut answers));
    }
    let mut corrections: Vec<Vec<f64>> =
        parameters.levels.iter().map(|levels| vec![0.0; levels.len()]).collect();
    for Term { comparison, levels, shift, .. } in terms {
        corrections[comparison][levels].iter_mut().for_each(|sum| *sum += shift);
    }
    corrections.iter_mut().flatten().for_each(|sum| *sum = sum.clamp(-MOST_BITS, MOST_BITS));
    corrections
}

fn answers(
    parameters: &Parameters,
    decided: &[(Pair, bool)],
    comparers: &Comparers,
) -> Vec<Answer> {
    let mixture = Mixture::new(parameters);
    let mut memos = comparers.memos();
    let mut counts = HashMap::<ProfileId, f64>::default();
    for end in decided.iter().flat_map(|&((a, b), _)| [a, b]) {
        *counts.entry(end).or_default() += 1.0;
    }
    let answer = |&((a, b), is_same): &(Pair, bool)| {
        let evidence = comparers.evidence(a, b, &mut memos);
        let weight = mixture.odds(evidence).log2();
        let share = counts[&a].max(counts[&b]).recip();
        (weight.abs() < FARTHEST).then_some(Answer {
            pattern: evidence.pattern,
            weight,
            is_same,
            share,
        })
    };
    decided.iter().filter_map(answer).collect()
}

/// Returns how far to trust the decisions, from 0 to 1. It is 0 if all give the same answer. Such
/// decisions show which way the weights should move but not how far, or else they were picked for
/// their answer.
fn trust(answers: &[Answer]) -> f64 {
    let count = |side| {
        answers
            .iter()
            .filter(|answer| answer.is_same == side)
            .map(|answer| answer.share)
            .sum::<f64>()
    };
    let fewer = count(true).min(count(false));
    fewer / (fewer + FEWER_FOR_HALF)
}

fn terms(parameters: &Parameters, trust: f64) -> Vec<Term> {
    let mut terms = Vec::new();
    for (comparison, levels) in parameters.levels.iter().enumerate() {
        // Adjacent levels tend to be wrong in the same direction, so each run of three levels
        // shares a term, besides the term that each level has alone.
        for (width, spread) in [(1, trust * SPREAD), (3, trust * SPREAD / 2.0)] {
            terms.extend((width..=levels.len()).map(|end| Term {
                comparison,
                levels: end - width..end,
                spread,
                shift: 0.0,
            }));
        }
    }
    terms.retain(|term| term.spread > 0.0);
    terms
}

impl Term {
    /// Improves this term by one step of Newton's method. The step assumes the steepest curvature
    /// that the loss can have, so it never overshoots.
    fn improve(&mut self, answers: &mut [Answer]) {
        let is_shown = |answer: &Answer| {
            answer.pattern.level(self.comparison).is_some_and(|level| self.levels.contains(&level))
        };
        let bit = std::f64::consts::LN_2;
        let mut curvature = self.spread.powi(-2);
        let mut slope = -self.shift * curvature;
        for answer in answers.iter().filter(|answer| is_shown(answer)) {
            slope += answer.share
                * bit
                * (f64::from(u8::from(answer.is_same)) - probability(answer.weight));
            curvature += answer.share * bit * bit / 4.0;
        }
        let step = slope / curvature;
        answers
            .iter_mut()
            .filter(|answer| is_shown(answer))
            .for_each(|answer| answer.weight += step);
        self.shift += step;
    }
}
