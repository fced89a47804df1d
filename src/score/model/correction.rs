//! Takes a trained model and people's decisions, and gives a correction to each level's weight.
//!
//! It is a logistic regression that starts from the model's own weights. Pairs are put to people by
//! their scores and not by their answers, which leaves such a regression unbiased. Each term is
//! pulled towards zero, so a level that no decision has shown stays as it was.

use foldhash::HashMap;

use super::mixture::Mixture;
use super::parameters::Parameters;
use super::probability;
use crate::base::ids::{Pair, ProfileId};
use crate::score::compare::{Comparers, Pattern};

/// How far one level's weight is expected to be off, in bits.
const SPREAD: f64 = 0.55;
/// No number of decisions moves a level further, so none can make matches of unlikely pairs.
const MOST_BITS: f64 = 3.0;
/// A decision on a pair beyond this weight rests on something that the records do not show.
const FARTHEST: f64 = 12.0;
/// With this many of the rarer answer, the spread is half of its full size.
const FEWER_FOR_HALF: f64 = 3.0;
const SWEEPS: usize = 50;

struct Answer {
    pattern: Pattern,
    /// The model's, with the terms so far.
    weight: f64,
    is_same: bool,
    /// Many decisions on one record, as when it is taken out of a cluster, count as one.
    share: f64,
}

/// A shift of some adjacent levels of one comparison.
struct Term {
    comparison: usize,
    levels: std::ops::Range<usize>,
    /// How far it is expected to be from zero, in bits.
    spread: f64,
    shift: f64,
}

/// By comparison and level, in bits.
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

/// From 0 to 1. Answers that are all alike show which way the line between matches and the rest
/// should move but not how far, or they were picked for their answer.
fn trust(answers: &[Answer]) -> f64 {
    let count =
        |side| answers.iter().filter(|own| own.is_same == side).map(|own| own.share).sum::<f64>();
    let fewer = count(true).min(count(false));
    fewer / (fewer + FEWER_FOR_HALF)
}

fn terms(parameters: &Parameters, trust: f64) -> Vec<Term> {
    let mut terms = Vec::new();
    for (comparison, levels) in parameters.levels.iter().enumerate() {
        // Adjacent levels tend to be off alike.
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
    /// One step of Newton's method, with the steepest curvature that the loss can have, so that it
    /// never overshoots.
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
