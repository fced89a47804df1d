//! Spares a large run from judging the names of pairs that are all but hopeless.
//!
//! Judging two names takes most of the time of a comparison, and blocking proposes many pairs that
//! share only a postcode or a first word. So pairs are sorted into kinds by what is quick to see:
//! their levels in the other comparisons, and a rough [`Likeness`] of their names. The sample that
//! training has compared in full shows which kinds hardly ever match in this file. The other pairs
//! of those kinds are dropped, as if blocking had not proposed them.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::batch::{Batch, Sample};
use crate::base::ids::Pair;
use crate::score::compare::{
    Comparers, Evidence, Likeness, LikenessGauge, Memos, Pattern, profiles_of,
};

/// A run keeps the scored pairs with at least this probability, or with at least its review
/// threshold if that is lower. Keeping them lets lower thresholds be tried without scoring again.
/// A screen takes any less likely pair for no loss.
pub(crate) const KEPT_FROM: f64 = 0.05;

/// A kind is hopeless if its pairs match this many times less often than the sample's do. So all
/// hopeless kinds together hold at most one in this many of the sample's matches.
const TIMES_RARER: f64 = 200.0;

/// A screen has a cost for every pair, so it is used only if it drops at least this share of them.
const LEAST_SHARE_DROPPED: f64 = 0.25;

type Kind = (Pattern, Likeness);

pub(super) struct Screen<'a> {
    /// The position of the comparison of names.
    name_position: usize,
    gauge: LikenessGauge<'a>,
    hopeless: HashSet<Kind>,
}

impl<'a> Screen<'a> {
    /// Learns a screen from a sample, given the `probability` that a compared pair matches. Returns
    /// `None` if a screen would save little.
    pub fn learn(
        sample: &Sample,
        comparers: &Comparers<'a>,
        probability: impl Fn(Pair, Evidence) -> f64 + Sync,
    ) -> Option<Self> {
        let worth_of = |batch: &Batch| {
            let probabilities = batch.compared().map(|(pair, it)| probability(pair, it));
            Vec::from_iter(probabilities.map(|it| if it < KEPT_FROM { 0.0 } else { it as f32 }))
        };
        let worth: Vec<f32> = sample.batches.par_iter().flat_map_iter(worth_of).collect();
        let is_worthwhile = |dropped| dropped as f64 >= LEAST_SHARE_DROPPED * worth.len() as f64;
        // Only about half of the unlikely pairs turn out to be of hopeless kinds.
        if !is_worthwhile(worth.iter().filter(|&&worth| worth == 0.0).count() / 2) {
            return None;
        }

        let (name_position, gauge) = comparers.gauge_of_names()?;
        let mut screen = Self { name_position, gauge, hopeless: HashSet::default() };
        let kinds_of = |batch: &Batch| Vec::from_iter(screen.kinds(batch));
        let kinds: Vec<Option<Kind>> = sample.batches.par_iter().flat_map_iter(kinds_of).collect();
        let mut tallies = HashMap::<Kind, (usize, f64)>::default();
        for (kind, &worth) in kinds.into_iter().zip(&worth) {
            if let Some((pairs, matches)) = kind.map(|kind| tallies.entry(kind).or_default()) {
                *pairs += 1;
                *matches += f64::from(worth);
            }
        }
        let mean = worth.iter().copied().map(f64::from).sum::<f64>() / worth.len() as f64;
        // Each kind is credited with one barely likely pair, so that a kind which the sample has
        // seldom met is not given up.
        tallies.retain(|_, &mut (pairs, matches)| {
            TIMES_RARER * (matches + KEPT_FROM) < mean * pairs as f64
        });
        screen.hopeless = tallies.keys().copied().collect();
        is_worthwhile(tallies.values().map(|&(pairs, _)| pairs).sum()).then_some(screen)
    }

    /// Lists the kind of each pair of a batch, which must have its levels in the other comparisons.
    fn kinds(&self, batch: &Batch) -> impl Iterator<Item = Option<Kind>> {
        self.gauge.prefetch(&profiles_of(&batch.pairs));
        batch.compared().map(|((left, right), evidence)| {
            Some((evidence.pattern.without(self.name_position), self.gauge.measure(left, right)?))
        })
    }

    /// Compares the pairs of a batch, and removes those of hopeless kinds.
    pub fn compare(&self, batch: &mut Batch, comparers: &Comparers, memos: &mut Memos) {
        let is_name = |position| position == self.name_position;
        batch.evidence.clear();
        batch.evidence.resize(batch.pairs.len(), Evidence::NONE);
        comparers.add_evidence(|it| !is_name(it), &batch.pairs, memos, &mut batch.evidence);

        let has_hope = |kind: &Option<Kind>| kind.is_none_or(|kind| !self.hopeless.contains(&kind));
        let kept = batch.compared().zip(self.kinds(batch)).filter(|(_, kind)| has_hope(kind));
        (batch.pairs, batch.evidence) = kept.map(|(compared, _)| compared).unzip();
        comparers.add_evidence(is_name, &batch.pairs, memos, &mut batch.evidence);
    }
}
