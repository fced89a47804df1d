//! What answers have taught: a correction that is added to the weight that EM gives a pair.
//!
//! The correction is a sum over the pair's [traits](crate::score::compare::Traits). [`fit`] learns it
//! from answers, and [`doubt`] says how much is still unknown, which is what makes a question worth
//! asking. It is saved in the model, so it reaches next month's file, a store and Spark.

mod doubt;
mod fit;
mod terms;

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub(crate) use doubt::Doubt;
pub(crate) use fit::{Answer, fit};
pub(crate) use terms::{Layout, Row};
use terms::{Term, word_terms};

use crate::base::ids::Pair;
use crate::score::compare::{Comparers, Evidence, Traits};

/// A pair this far below even odds is kept by no run, so a correction that cannot lift it further
/// need not be worked out. The same holds above even odds, where nothing is questioned.
const BEYOND_NOTICE: f64 = 5.0;

/// Traits move a pair by at most this many bits, times the root of the number of answers. A few
/// answers near the threshold say nothing about the many pairs far below it, and without this limit
/// a steep slope through them can merge all of those.
const BITS_PER_ROOT: f64 = 0.9;
/// No number of answers makes a match of two records that have nothing in common.
const MOST_BITS: f64 = 9.0;

/// A correction as a model saves it. Words and kinds are known by their hashes, so that the model
/// holds no record's values.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Correction {
    /// How many answers it was learned from.
    pub answers: usize,
    /// The bits that every pair gets.
    constant: f64,
    /// The bits that a pair gets for each bit of its own weight.
    slope: f64,
    /// The bits for one unit of each measure, by the measure's name.
    measures: IndexMap<String, f64>,
    /// The bits for each word that only one name has, each that both have, and each kind of pair.
    extra_words: BTreeMap<u64, f64>,
    shared_words: BTreeMap<u64, f64>,
    kinds: BTreeMap<u64, f64>,
    /// The part of all this that was learned from other records' answers, before a store was given
    /// the model. Learning again starts from it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inherited: Option<Box<Correction>>,
}

impl Correction {
    /// Returns this correction as one that later answers add to, and do not replace.
    pub fn handed_on(&self) -> Self {
        let whole = Self { inherited: None, ..self.clone() };
        Self { inherited: Some(Box::new(whole.clone())), ..whole }
    }

    pub fn is_finite(&self) -> bool {
        let tables = [&self.extra_words, &self.shared_words, &self.kinds];
        let terms = tables.into_iter().flat_map(BTreeMap::values).chain(self.measures.values());
        terms.chain([&self.constant, &self.slope]).all(|bits| bits.abs() < 1000.0)
            && self.inherited.as_ref().is_none_or(|inherited| inherited.is_finite())
    }

    fn add(&mut self, term: Term, bits: f64, layout: &Layout) {
        *match term {
            Term::Constant => &mut self.constant,
            Term::Slope => &mut self.slope,
            Term::Measure(at) => self.measures.entry(layout.measures[at].0.clone()).or_default(),
            Term::ExtraWord(word) => self.extra_words.entry(word).or_default(),
            Term::SharedWord(word) => self.shared_words.entry(word).or_default(),
            Term::Kind(kind) => self.kinds.entry(kind).or_default(),
        } += bits;
    }
}

/// How a pair's correction is made up, in bits.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Shift {
    /// What answers on pairs with like traits have taught.
    pub by_traits: f64,
    /// What answers on pairs that differ by the very same words have taught.
    pub by_kind: f64,
}

impl Shift {
    /// Returns the parts that are not zero, each with the words by which an explanation calls it.
    pub fn steps(self) -> impl Iterator<Item = (&'static str, f64)> {
        let steps = [
            ("on pairs like this", self.by_traits),
            ("on pairs that differ by these words", self.by_kind),
        ];
        steps.into_iter().filter(|&(_, bits)| bits != 0.0)
    }
}

/// A correction, laid out for the measures of one run.
pub(crate) struct Corrector {
    constant: f64,
    slope: f64,
    measures: Vec<f32>,
    words: HashMap<Term, f64>,
    kinds: HashMap<u64, f64>,
    /// The most that traits can move a pair.
    most_bits: f64,
    /// The most that its kind moves any pair.
    most_by_kind: f64,
}

impl Corrector {
    /// A measure that this release no longer takes is passed over, so a saved model still opens.
    pub fn new(correction: &Correction, layout: &Layout) -> Self {
        let Correction { constant, slope, measures, extra_words, shared_words, kinds, .. } =
            correction;
        let bits_of = |(name, _): &(String, _)| measures.get(name).map_or(0.0, |&bits| bits as f32);
        let extra = extra_words.iter().map(|(&word, &bits)| (Term::ExtraWord(word), bits));
        let shared = shared_words.iter().map(|(&word, &bits)| (Term::SharedWord(word), bits));
        Self {
            constant: *constant,
            slope: *slope,
            measures: layout.measures.iter().map(bits_of).collect(),
            words: extra.chain(shared).collect(),
            kinds: kinds.iter().map(|(&kind, &bits)| (kind, bits)).collect(),
            most_bits: MOST_BITS.min(BITS_PER_ROOT * (correction.answers as f64).sqrt()),
            most_by_kind: kinds.values().fold(0.0, |most, bits| bits.abs().max(most)),
        }
    }

    /// Returns how far from even odds a pair's own weight can be, and still be corrected.
    pub fn reach(&self) -> f64 {
        self.most_bits + BEYOND_NOTICE + self.most_by_kind
    }

    /// Returns the correction of a pair to which EM's model gives this `weight`.
    pub fn shift(
        &self,
        pair: Pair,
        evidence: Evidence,
        weight: f64,
        comparers: &Comparers,
        layout: &Layout,
    ) -> Shift {
        if weight.abs() >= self.reach() {
            return Shift::default();
        }
        let kind = (!self.kinds.is_empty()).then(|| comparers.kind(pair)).flatten();
        let by_kind = self.by_kind(kind);
        if (weight + by_kind).abs() >= self.most_bits + BEYOND_NOTICE {
            return Shift { by_traits: 0.0, by_kind };
        }
        let mut traits =
            Traits { measures: Vec::with_capacity(self.measures.len()), ..Traits::default() };
        comparers.traits(pair, evidence, &layout.level_counts, &mut traits);
        Shift { by_traits: self.by_traits(&traits, weight), by_kind }
    }

    pub fn by_kind(&self, kind: Option<u64>) -> f64 {
        kind.and_then(|kind| self.kinds.get(&kind)).copied().unwrap_or(0.0)
    }

    /// Returns the bits for a pair that has these traits, and this uncorrected `weight`.
    pub fn by_traits(&self, traits: &Traits, weight: f64) -> f64 {
        let measured: f32 =
            traits.measures.iter().zip(&self.measures).map(|(value, bits)| value * bits).sum();
        let worded: f64 = word_terms(traits)
            .filter_map(|(term, value)| Some(self.words.get(&term)? * value))
            .sum();
        let sum = self.constant + self.slope * terms::tamed(weight) + f64::from(measured) + worded;
        sum.clamp(-self.most_bits, self.most_bits)
    }
}
