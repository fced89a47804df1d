//! Takes a value, and gives the nearest others by the cosine of their TF-IDF vectors.
//!
//! There is one search, and this file holds all that it decides: a [`SearchPlan`] says what to look
//! for, a [`Probe`] which postings to read, and [`keep_nearest`] what to keep. The other files are
//! the three places where postings can lie: in [`memory`], [`stored`] in a store's pages, or
//! [`sharded`] over workers. [`resident`] searches them for texts that are not among the values.
//!
//! A probe reads a value's features from the rarest. Vectors have length 1, so a value that shares
//! none of the features read so far has a cosine of at most the length of the unread rest. Once
//! that is below the least cosine, nothing near can have been missed. Only the budget makes the
//! search approximate, and it keeps the cost linear in the number of values.

pub(super) mod memory;
pub(crate) mod resident;
pub(crate) mod sharded;
pub(crate) mod stored;
mod sums;

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Cap;
use crate::config::{CanopyRule, Config, NeighbourRule, Rule, Scale};
use crate::prepare::field::{Counted, Profiles, Vectors};

/// In a large search, a value is indexed under only this many of its rarest features. The budget is
/// spent before the search comes to the commoner ones.
const RAREST: usize = 8;

/// How many postings a value may read in a search of exactly [`Scale::many_values`] values. The
/// total is the same for any number of values, so each of half as many may read twice as much.
const READS_AT_LIMIT: usize = 200;

/// However many values there are, each may read this many postings for each neighbour it keeps.
const READS_PER_NEIGHBOUR: usize = 14;

/// In a store, the first feature that a value shares with any other may cost this many budgets.
const FIRST_OVERRUN: usize = 20;

/// What a rule asks of a search among so many values.
#[derive(Clone, Copy)]
pub(crate) struct SearchPlan {
    /// Words for canopies, and grams for neighbours.
    pub features: Counted,
    /// How many different values there are.
    pub values: usize,
    /// How many of the nearest a value keeps.
    pub count: usize,
    /// The cosine from which it keeps them.
    pub least: f32,
    pub cap: Cap,
    scale: Scale,
}

impl SearchPlan {
    /// None for a rule that makes no search of words or grams.
    pub fn of(rule: &Rule, values: usize, scale: Scale) -> Option<Self> {
        match rule {
            Rule::Canopies(rule) => Some(Self::for_canopies(rule, values, scale)),
            Rule::Neighbours(rule) => Some(Self::for_neighbours(rule, values, scale)),
            Rule::Key(_) | Rule::Semantic(_) => None,
        }
    }

    /// Every kind of feature that a rule may search by, for a caller that has yet to count the
    /// values. That for many values comes first.
    pub fn possible_features(rule: &Rule) -> impl Iterator<Item = Counted> {
        let features_among = |values| Some(Self::of(rule, values, Scale::default())?.features);
        [usize::MAX, 0].into_iter().filter_map(features_among)
    }

    pub(super) fn for_canopies(rule: &CanopyRule, values: usize, scale: Scale) -> Self {
        Self {
            features: Counted::ValuesPerWord,
            values,
            count: rule.min_samples.max(if scale.has_many_values(values) { 3 } else { 5 }),
            least: (1.0 - rule.eps) as f32,
            cap: Cap::splitting(rule.max_size),
            scale,
        }
    }

    pub(super) fn for_neighbours(rule: &NeighbourRule, values: usize, scale: Scale) -> Self {
        Self {
            features: Counted::ValuesPerGram(gram_length(values, scale)),
            values,
            count: rule.count,
            least: rule.min_similarity as f32,
            cap: Cap::splitting(rule.max_size),
            scale,
        }
    }

    fn is_large(&self) -> bool {
        self.scale.has_many_values(self.values)
    }

    fn indexed(&self) -> usize {
        indexed_among(self.values, self.scale)
    }

    /// Starts the probe of one value, in a run where every value searches.
    fn probe(&self) -> Probe {
        self.probe_within(READS_AT_LIMIT)
    }

    /// Starts a probe whose budget is `reads_at_limit` postings among [`Scale::many_values`]
    /// values. Fewer values each get more, so a small search is all but exact.
    fn probe_within(&self, reads_at_limit: usize) -> Probe {
        let affordable = reads_at_limit * self.scale.many_values.min(u32::MAX as usize);
        Probe {
            budget: (READS_PER_NEIGHBOUR * self.count).max(affordable / self.values.max(1)),
            spent: 0,
            features: 0,
            unread: 1.0,
            needed: self.least * self.least,
        }
    }
}

/// Has the profiles' frequencies record all that their searches go by, without searching.
pub(crate) fn count_features(config: &Config, profiles: &Profiles) {
    for rule in &config.blocking {
        let Some(field) = super::recipes(rule, config).first().map(|recipe| &profiles[recipe])
        else {
            continue;
        };
        match SearchPlan::of(rule, field.values.len(), config.scale).map(|plan| plan.features) {
            Some(Counted::ValuesPerGram(length)) => _ = Vectors::of_grams(field, length),
            Some(_) => _ = field.words(),
            None => {}
        }
    }
}

/// Under how many of its rarest features a value is found, among so many values.
fn indexed_among(values: usize, scale: Scale) -> usize {
    if scale.has_many_values(values) { RAREST } else { usize::MAX }
}

/// Among many values every three letters are common, and say too little to search by.
pub(crate) fn gram_length(values: usize, scale: Scale) -> usize {
    if scale.has_many_values(values) { 4 } else { 3 }
}

/// One value's way through its features, from the rarest. Each has a weight, and some holders.
#[derive(Clone, Copy)]
struct Probe {
    budget: usize,
    spent: usize,
    /// How many it has passed.
    features: usize,
    /// The squared length of the rest of the vector, and that below which nothing new can be near.
    unread: f32,
    needed: f32,
}

impl Probe {
    /// One that only its budget stops.
    fn spending(budget: usize) -> Self {
        Self { budget, spent: 0, features: 0, unread: 1.0, needed: 0.0 }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.spent >= self.budget || self.unread < self.needed
    }

    /// How many of the next feature's postings to read.
    #[inline]
    fn read_some(&mut self, weight: f32, holders: usize) -> usize {
        let reads = if self.is_done() { 0 } else { holders.min(self.budget - self.spent) };
        self.pass(weight, reads);
        reads
    }

    /// Whether to read the next feature's postings, where they cannot be read in part.
    fn read_all(&mut self, weight: f32, holders: usize) -> bool {
        // The first feature that any other value has may overrun the budget.
        let allowed =
            if self.spent <= self.features { FIRST_OVERRUN * self.budget } else { self.budget };
        let is_affordable = self.spent + holders <= allowed || self.features == 0;
        let may_find = self.unread >= self.needed;
        self.pass(weight, holders);
        may_find && is_affordable
    }

    #[inline]
    fn pass(&mut self, weight: f32, reads: usize) {
        self.spent += reads;
        self.features += 1;
        self.unread -= weight * weight;
    }
}

/// Which postings of a list to read. Of too long a list a value reads those around its own
/// `position`, because values are sorted and so begin alike there.
#[inline]
fn window(postings: usize, reads: usize, position: impl FnOnce() -> usize) -> Range<usize> {
    if reads >= postings {
        return 0..postings;
    }
    let start = position().saturating_sub(reads / 2).min(postings - reads);
    start..start + reads
}

/// A value that is near another. How a value is named depends on where it lies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Near<V> {
    pub value: V,
    pub cosine: f32,
}

/// Leaves the `count` nearest, each once and in order. Of two as near, the lower comes first.
pub(crate) fn keep_nearest<V: Ord + Copy>(near: &mut Vec<Near<V>>, count: usize) {
    // No cosine is negative, so their bits sort as they do.
    near.sort_unstable_by_key(|near| (Reverse(near.cosine.to_bits()), near.value));
    near.dedup_by_key(|near| near.value);
    near.truncate(count);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn probe(budget: usize, least: f32) -> Probe {
        Probe { budget, spent: 0, features: 0, unread: 1.0, needed: least * least }
    }

    #[test]
    fn a_probe_stops_at_its_budget_or_once_nothing_new_can_be_near() {
        let reads = |mut probe: Probe| [4, 4, 4, 4].map(|holders| probe.read_some(0.5, holders));
        assert_eq!(reads(probe(10, 0.1)), [4, 4, 2, 0]);
        assert_eq!(reads(probe(99, 0.75)), [4, 4, 0, 0]);
    }

    #[test]
    fn only_the_first_shared_feature_may_overrun_the_budget() {
        let mut probe = probe(10, 0.1);
        assert_eq!([1, 50, 2].map(|holders| probe.read_all(0.5, holders)), [true, true, false]);
    }

    #[test]
    fn a_lowered_limit_gives_a_few_values_the_plan_of_many() {
        let describe = |values, many_values| {
            let scale = Scale { many_values, ..Scale::default() };
            let rule = NeighbourRule { count: 3, ..Default::default() };
            let plan = SearchPlan::for_neighbours(&rule, values, scale);
            (gram_length(values, scale), plan.indexed(), plan.probe().budget)
        };
        assert_eq!(describe(100_000, 100_000), (3, usize::MAX, 200));
        assert_eq!(describe(200_000, 100_000), (4, RAREST, 100));
        assert_eq!(describe(200, 100), (4, RAREST, 100));
    }

    #[test]
    fn a_window_is_centred_and_stays_inside_its_list() {
        assert_eq!([0, 5, 9].map(|position| window(10, 4, || position)), [0..4, 3..7, 6..10]);
        assert_eq!(window(3, 4, || 2), 0..3);
    }
}
