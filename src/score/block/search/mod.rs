//! The search for each value's most similar values, by the cosine of their TF-IDF vectors.
//!
//! A vector's "features" are a value's words or its character n-grams. A feature's "postings" list
//! the values that have it, which are its "holders".
//!
//! This file holds all that the search decides: a [`SearchPlan`] says what to look for, a [`Probe`]
//! which postings to read, and [`keep_nearest`] what to keep. The other files are the three places
//! where postings can lie: in [`memory`], [`stored`] in a store's pages, or [`sharded`] over
//! workers. [`resident`] searches them for texts that are not among the values.
//!
//! A probe reads a value's features from the rarest. Vectors have length 1, so a value that shares
//! none of the features read so far has a cosine of at most the length of the unread rest. Once
//! that is below the least cosine, nothing near can have been missed. Only the budget makes the
//! search approximate, and it keeps the cost linear in the number of values. Multiplying the matrix
//! by its transpose would be exact, but quadratic.

pub(super) mod memory;
pub(crate) mod resident;
pub(crate) mod sharded;
pub(crate) mod stored;
mod sums;

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Cap;
use crate::base::ids::Id;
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

/// The settings of one blocking rule's search, chosen for the number of values to be searched.
#[derive(Clone, Copy)]
pub(crate) struct SearchPlan {
    /// What the vectors are made of: words for a canopy rule, and n-grams for a neighbour rule.
    pub features: Counted,
    /// How many different values there are.
    pub values: usize,
    /// How many of its nearest values each value keeps.
    pub count: usize,
    /// The lowest cosine at which two values count as near.
    pub least: f32,
    pub cap: Cap,
    scale: Scale,
}

impl SearchPlan {
    /// Plans a rule's search among so many values. Returns `None` for a key or semantic rule, which
    /// does not search by words or n-grams.
    pub fn of(rule: &Rule, values: usize, scale: Scale) -> Option<Self> {
        match rule {
            Rule::Canopies(rule) => Some(Self::for_canopies(rule, values, scale)),
            Rule::Neighbours(rule) => Some(Self::for_neighbours(rule, values, scale)),
            Rule::Key(_) | Rule::Semantic(_) => None,
        }
    }

    /// Lists the kinds of feature that a rule may search by, for a caller that has not yet counted
    /// the values. The kind for a large search comes first, and then the kind for a small one.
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

    /// Returns how many of its rarest features a value is indexed under.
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
        let budget = (READS_PER_NEIGHBOUR * self.count).max(affordable / self.values.max(1));
        Probe::within(budget, self.least)
    }
}

/// Counts the words and n-grams that the config's searches use, without searching. The counts are
/// recorded in the profiles' frequencies, where a store needs them.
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

/// Returns how many of its rarest features a value is indexed under, in a search of so many values.
fn indexed_among(values: usize, scale: Scale) -> usize {
    if scale.has_many_values(values) { RAREST } else { usize::MAX }
}

/// Returns the length of the n-grams to search by. Among many values every run of three letters is
/// common, so four are used.
pub(crate) fn gram_length(values: usize, scale: Scale) -> usize {
    if scale.has_many_values(values) { 4 } else { 3 }
}

/// Decides how many postings one value reads, as it goes through its features from the rarest.
#[derive(Clone, Copy)]
struct Probe {
    /// How many postings the value may read in all.
    budget: usize,
    spent: usize,
    /// How many features the probe has passed.
    features: usize,
    /// The squared length of the part of the vector that has not been passed yet.
    unread: f32,
    /// The square of the least cosine. Once `unread` is below this, no further value can be near.
    needed: f32,
}

impl Probe {
    /// Starts a probe that may read `budget` postings, for values with a cosine of at least
    /// `least`.
    fn within(budget: usize, least: f32) -> Self {
        Self { budget, spent: 0, features: 0, unread: 1.0, needed: least * least }
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.spent >= self.budget || self.unread < self.needed
    }

    /// Passes the next feature, and returns how many of its postings to read.
    #[inline]
    fn read_some(&mut self, weight: f32, holders: usize) -> usize {
        let reads = if self.is_done() { 0 } else { holders.min(self.budget - self.spent) };
        self.pass(weight, reads);
        reads
    }

    /// Passes the next feature, and returns whether to read all of its postings. This is for a
    /// store, which cannot read only some of them.
    fn read_all(&mut self, weight: f32, holders: usize) -> bool {
        // While `spent <= features`, no other value has had any feature read so far. The next may
        // then overrun the budget, or the value would find nothing at all.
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

/// Chooses which `reads` entries of a list of postings to read. If the list is longer, a value
/// reads the entries around its own `position`. Values are sorted, so those begin as it does.
#[inline]
fn window(postings: usize, reads: usize, position: impl FnOnce() -> usize) -> Range<usize> {
    if reads >= postings {
        return 0..postings;
    }
    let start = position().saturating_sub(reads / 2).min(postings - reads);
    start..start + reads
}

/// A value that a search found, with its cosine. `V` is an id in memory, a hash in a store, and a
/// sort position on Spark.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Near<V> {
    pub value: V,
    pub cosine: f32,
}

/// Sorts values from the nearest, removes repeats and keeps the first `count`. A tie goes to the
/// lower value.
pub(crate) fn keep_nearest<V: Ord + Copy>(near: &mut Vec<Near<V>>, count: usize) {
    // No cosine is negative, so sorting the floats' bits sorts the cosines.
    near.sort_unstable_by_key(|near| (Reverse(near.cosine.to_bits()), near.value));
    near.dedup_by_key(|near| near.value);
    near.truncate(count);
}

/// Keeps the `count` values with the highest score, and of equal ones the lowest. Scores are
/// compared by their bits, so none may be negative.
fn keep_highest<V: Id>(near: &mut Vec<Near<V>>, count: usize, score: impl Fn(&Near<V>) -> f32) {
    if near.len() > count {
        let key = |near: &Near<V>| {
            u64::from(!score(near).to_bits()) << 32 | near.value.into_index() as u64
        };
        let keys = Vec::from_iter(near.iter().map(key));
        let first_dropped = *keys.clone().select_nth_unstable(count).1;
        let mut keys = keys.into_iter();
        near.retain(|_| keys.next().is_some_and(|key| key < first_dropped));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probe_stops_at_its_budget_or_once_nothing_new_can_be_near() {
        let reads = |mut probe: Probe| [4, 4, 4, 4].map(|holders| probe.read_some(0.5, holders));
        assert_eq!(reads(Probe::within(10, 0.1)), [4, 4, 2, 0]);
        assert_eq!(reads(Probe::within(99, 0.75)), [4, 4, 0, 0]);
    }

    #[test]
    fn only_the_first_shared_feature_may_overrun_the_budget() {
        let mut probe = Probe::within(10, 0.1);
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
