//! The terms of the correction, and how far each is expected to be from zero before any answer.
//!
//! Those expectations are the whole of the method. Fifty answers cannot settle two hundred terms, so
//! each is strongly pulled to zero, and a term moves only as far as the answers agree on it.

use crate::base::ids::Pair;
use crate::config::Config;
use crate::score::compare::{Comparers, Evidence, Sort, Traits};

// A spread is how far a term is expected to be from zero, in bits. For ranks, columns and names it is
// for a change of one standard deviation in the measure. The names have many measures that move
// together, so each gets little.
const CONSTANT_SPREAD: f64 = 1.2;
const SLOPE_SPREAD: f64 = 0.1;
const LEVEL_SPREAD: f64 = 1.0;
const RANK_SPREAD: f64 = 0.8;
const COLUMN_SPREAD: f64 = 1.2;
const NAME_SPREAD: f64 = 0.3;
const EXTRA_WORD_SPREAD: f64 = 4.0;
const SHARED_WORD_SPREAD: f64 = 2.0;
const KIND_SPREAD: f64 = 2.5;

/// This is added to each measure's variance, so that one which hardly varies among the answers is
/// not blown up.
const LEAST_VARIANCE: f64 = 0.02;
/// Weights further than this from zero count as this much for the slope.
const STEEPEST: f64 = 8.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Term {
    Constant,
    Slope,
    /// The measure at this position.
    Measure(usize),
    ExtraWord(u64),
    SharedWord(u64),
    Kind(u64),
}

/// The measures that pairs have under one config.
pub(crate) struct Layout {
    pub(super) measures: Vec<(String, Sort)>,
    pub(super) level_counts: Vec<usize>,
}

impl Layout {
    pub fn of(config: &Config, comparers: &Comparers) -> Self {
        Self {
            measures: comparers.measures(config),
            level_counts: comparers.levels().iter().map(Vec::len).collect(),
        }
    }

    /// Makes the layout for traits that the caller measures itself.
    pub fn of_measures(measures: Vec<(String, Sort)>) -> Self {
        Self { measures, level_counts: Vec::new() }
    }
}

pub(super) fn tamed(weight: f64) -> f64 {
    weight.clamp(-STEEPEST, STEEPEST)
}

/// Returns the terms of a pair's words, each with its value. The more words a pair has, the less
/// each counts, so that a long name does not get a larger correction.
pub(super) fn word_terms(traits: &Traits) -> impl Iterator<Item = (Term, f64)> {
    let of = |words: &[u64], term: fn(u64) -> Term| {
        let value = (words.len() as f64).sqrt().recip();
        Vec::from_iter(words.iter().map(move |&word| (term(word), value)))
    };
    of(&traits.extra_words, Term::ExtraWord)
        .into_iter()
        .chain(of(&traits.shared_words, Term::SharedWord))
}

/// The values of one pair in all the terms.
pub(crate) struct Row {
    /// The values of the constant, the slope and the measures, in that order.
    pub(super) dense: Vec<f64>,
    /// The pair's words and its kind.
    pub(super) sparse: Vec<(Term, f64)>,
}

impl Row {
    /// Describes a pair of profiles to which EM's model gives this `weight`.
    pub(in crate::score::model) fn of(
        pair: Pair,
        evidence: Evidence,
        weight: f64,
        comparers: &Comparers,
        layout: &Layout,
    ) -> Self {
        let mut traits = Traits::default();
        comparers.traits(pair, evidence, &layout.level_counts, &mut traits);
        Self::of_traits(&traits, comparers.kind(pair), weight, layout)
    }

    pub fn of_traits(traits: &Traits, kind: Option<u64>, weight: f64, layout: &Layout) -> Self {
        let measures = traits.measures.iter().map(|&value| f64::from(value));
        let mut dense = Vec::from_iter([1.0, tamed(weight)].into_iter().chain(measures));
        // A pair without names has no measures of them.
        dense.resize(layout.measures.len() + 2, 0.0);
        let kind = kind.map(|kind| (Term::Kind(kind), 1.0));
        Self { dense, sparse: word_terms(traits).chain(kind).collect() }
    }

    /// Sets this pair against a rival, which has this `share` of the odds against it. A term that
    /// lifts both alike does not change which of them wins.
    pub fn set_against(&mut self, rival: &Self, share: f64) {
        self.dense.iter_mut().zip(&rival.dense).for_each(|(value, other)| *value -= share * other);
        for &(term, other) in &rival.sparse {
            match self.sparse.iter_mut().find(|(known, _)| *known == term) {
                Some((_, value)) => *value -= share * other,
                None => self.sparse.push((term, -share * other)),
            }
        }
    }
}

/// How a dense term's values are shifted and scaled, so that its coefficient is expected to be
/// about 1 in size.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub term: Term,
    pub centre: f64,
    pub factor: f64,
}

impl Scale {
    /// Finds the scale of each dense term, from how much it varies among some pairs.
    pub fn of_dense<'a>(rows: impl Iterator<Item = &'a Row> + Clone, layout: &Layout) -> Vec<Self> {
        let count = rows.clone().count().max(1) as f64;
        let scale = |position: usize| {
            let values = || rows.clone().map(|row| row.dense[position]);
            let centre = values().sum::<f64>() / count;
            let variance = values().map(|value| (value - centre).powi(2)).sum::<f64>() / count;
            let standard = (variance + LEAST_VARIANCE).sqrt().recip();
            let Some(measure) = position.checked_sub(2) else {
                return match position {
                    0 => Self { term: Term::Constant, centre: 0.0, factor: CONSTANT_SPREAD },
                    _ => Self { term: Term::Slope, centre: 0.0, factor: SLOPE_SPREAD },
                };
            };
            let factor = match layout.measures[measure].1 {
                Sort::Level => LEVEL_SPREAD,
                Sort::Rank => RANK_SPREAD * standard,
                Sort::Column => COLUMN_SPREAD * standard,
                Sort::Name => NAME_SPREAD * standard,
            };
            Self { term: Term::Measure(measure), centre, factor }
        };
        (0..layout.measures.len() + 2).map(scale).collect()
    }

    /// Returns a row's value at this term's `position`. The centre is part of the constant, so it
    /// counts as far as the row has that.
    pub fn apply(&self, row: &Row, position: usize) -> f64 {
        (row.dense[position] - self.centre * row.dense[0]) * self.factor
    }
}

/// Returns how far a word's or a kind's term is expected to be from zero, in bits.
pub(super) fn sparse_spread(term: Term) -> f64 {
    match term {
        Term::ExtraWord(_) => EXTRA_WORD_SPREAD,
        Term::SharedWord(_) => SHARED_WORD_SPREAD,
        _ => KIND_SPREAD,
    }
}
