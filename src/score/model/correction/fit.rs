//! Fits the correction to answers, by a logistic regression that starts from EM's weights.
//!
//! Pairs are chosen for review by their scores and not by their answers, which leaves such a
//! regression unbiased. Some answers are wrong, so one that the others make very unlikely counts for
//! little.

use std::collections::BTreeMap;
use std::f64::consts::LN_2;

use foldhash::HashMap;

use super::Correction;
use super::terms::{Layout, Row, Scale, Term, sparse_spread};
use crate::score::model::probability;

/// An answer that contradicts a weight this far from zero rests on something that no measure shows.
/// It teaches only about its own kind of pair.
const FARTHEST: f64 = 12.0;
/// The share of answers that are taken to be slips.
const SLIPS: f64 = 0.03;
/// Answers are half trusted once this many of them are of the rarer sort, or twice as many agree
/// with the model.
const BALANCE_FOR_HALF: f64 = 0.5;
/// Fewer answers than this teach only about their own kinds, since they cannot tell traits apart.
const FEWEST_FOR_TRAITS: usize = 5;
/// How many times the regression improves each of its terms.
const SWEEPS: usize = 100;

/// An answer on one pair, with what EM's model makes of the pair.
pub(crate) struct Answer {
    /// A number for each of the two records, by which answers on one record are recognised.
    pub ends: [usize; 2],
    pub is_same: bool,
    pub row: Row,
    pub weight: f64,
    /// What an inherited correction adds to the weight.
    pub inherited: f64,
}

/// An answer as the regression sees it.
struct Example {
    /// The pair's weight, with the terms as they are fitted so far.
    weight: f64,
    is_same: bool,
    /// How much the answer counts, up to 1. Many answers on one record count as few.
    share: f64,
}

/// One term's scaled value in each answer that has the term, and its coefficient.
struct Column {
    scale: Scale,
    values: Vec<(usize, f64)>,
    coefficient: f64,
}

/// Returns the `inherited` correction with what the answers add to it, or `None` if that is nothing.
pub(crate) fn fit(
    inherited: Option<&Correction>,
    answers: &[Answer],
    layout: &Layout,
) -> Option<Correction> {
    let mut examples = examples(answers);
    let mut columns = columns(answers, &examples, layout);
    for _ in 0..SWEEPS {
        columns.iter_mut().for_each(|column| column.improve(&mut examples));
    }

    let mut correction = inherited.map_or_else(Correction::default, Correction::handed_on);
    correction.answers += answers.len();
    let mut has_terms = inherited.is_some();
    for Column { scale, coefficient, .. } in columns {
        let bits = coefficient * scale.factor;
        if bits.abs() > 1e-3 {
            correction.add(scale.term, bits, layout);
            correction.add(Term::Constant, -bits * scale.centre, layout);
            has_terms = true;
        }
    }
    has_terms.then_some(correction)
}

fn examples(answers: &[Answer]) -> Vec<Example> {
    let mut counts = HashMap::<usize, f64>::default();
    for end in answers.iter().flat_map(|answer| answer.ends) {
        *counts.entry(end).or_default() += 1.0;
    }
    let example = |&Answer { ends: [a, b], is_same, weight, inherited, .. }: &Answer| Example {
        weight: weight + inherited,
        is_same,
        share: counts[&a].max(counts[&b]).recip(),
    };
    answers.iter().map(example).collect()
}

fn columns(answers: &[Answer], examples: &[Example], layout: &Layout) -> Vec<Column> {
    let is_near = |&at: &usize| answers[at].weight.abs() < FARTHEST;
    let near = Vec::from_iter((0..answers.len()).filter(is_near));
    let trust = trust(near.iter().map(|&at| &examples[at]));
    let scales = Scale::of_dense(near.iter().map(|&at| &answers[at].row), layout);
    let dense = scales.into_iter().enumerate().map(|(position, scale)| {
        let scale = Scale { factor: trust * scale.factor, ..scale };
        let values = near.iter().map(|&at| (at, scale.apply(&answers[at].row, position)));
        Column {
            scale,
            values: values.filter(|(_, value)| value.abs() > 1e-9).collect(),
            coefficient: 0.0,
        }
    });

    let mut sparse = BTreeMap::<Term, Vec<(usize, f64)>>::new();
    for (at, Answer { row, .. }) in answers.iter().enumerate() {
        let counts = |&&(term, _): &&(Term, f64)| matches!(term, Term::Kind(_)) || is_near(&at);
        row.sparse
            .iter()
            .filter(counts)
            .for_each(|&(term, value)| sparse.entry(term).or_default().push((at, value)));
    }
    let sparse = sparse.into_iter().map(|(term, mut values)| {
        let factor = match term {
            // An answer against a sure weight is to turn its whole kind, however far that is.
            Term::Kind(_) => {
                let against = values.iter().map(|&(at, _)| {
                    if answers[at].is_same { -answers[at].weight } else { answers[at].weight }
                });
                against.fold(sparse_spread(term), |spread, bits| spread.max(2.0 * bits))
            }
            _ => trust * sparse_spread(term),
        };
        values.iter_mut().for_each(|(_, value)| *value *= factor);
        Column { scale: Scale { term, centre: 0.0, factor }, values, coefficient: 0.0 }
    });
    dense
        .chain(sparse)
        .filter(|column| column.scale.factor > 0.0 && !column.values.is_empty())
        .collect()
}

/// Returns how far to trust the answers beyond their own kinds, from 0 to 1.
///
/// It is 0 if all give the same answer, against the model. Such answers may have been picked for
/// being mistakes, and they show which way the weights should move but not how far.
fn trust<'a>(examples: impl Iterator<Item = &'a Example> + Clone) -> f64 {
    if examples.clone().count() < FEWEST_FOR_TRAITS {
        return 0.0;
    }
    let count = |holds: fn(&Example) -> bool| {
        examples.clone().filter(|example| holds(example)).map(|example| example.share).sum::<f64>()
    };
    let rarer = count(|example| example.is_same).min(count(|example| !example.is_same));
    let confirming = count(|example| example.is_same == (example.weight >= 0.0));
    let balance = rarer.max(confirming / 2.0);
    balance / (balance + BALANCE_FOR_HALF)
}

impl Column {
    /// Improves this term by one step of Newton's method. The step assumes the steepest curvature
    /// that the loss can have, so it never overshoots.
    fn improve(&mut self, examples: &mut [Example]) {
        let is_kind = matches!(self.scale.term, Term::Kind(_));
        // An answer against a sure weight would always look like a slip, but is meant for its kind.
        let slips = if is_kind && self.scale.factor > FARTHEST / 2.0 { 0.0 } else { SLIPS };
        let (mut slope, mut curvature) = (-self.coefficient, 1.0);
        for &(at, value) in &self.values {
            let Example { weight, is_same, share } = examples[at];
            let sign = if is_same { 1.0 } else { -1.0 };
            let agreement = probability(sign * weight);
            let sound = (1.0 - 2.0 * slips) * agreement;
            let chance_of_sound = if slips > 0.0 { sound / (sound + slips) } else { 1.0 };
            slope += share * chance_of_sound * sign * (1.0 - agreement) * LN_2 * value;
            curvature += share * (LN_2 * value).powi(2) / 4.0;
        }
        let step = slope / curvature;
        self.values.iter().for_each(|&(at, value)| examples[at].weight += step * value);
        self.coefficient += step;
    }
}
