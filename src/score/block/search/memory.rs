//! The search for similar values, in a run that holds all its values in memory.
//!
//! The postings that a value reads give it a partial cosine with each value in them. The best of
//! those values are then measured in full, so every cosine in the resulting graph is exact.

use super::sums::Sums;
use super::{Near, Probe, RAREST, SearchPlan, keep_nearest, window};
use crate::base::ids::ValueId;
use crate::base::packed::Lists;
use crate::prepare::field::{Postings, Vectors};

impl Near<ValueId> {
    /// Packs the cosine and the id into one number, which is higher for a nearer value. Of two
    /// values that are equally near, the earlier ranks higher.
    fn rank(self) -> u64 {
        u64::from(self.cosine.to_bits()) << 32 | u64::from(!self.value.0)
    }
}

/// Finds each value's nearest values, among those that `can_pair` allows. The result is symmetric:
/// if one value finds another, each is in the other's list.
pub(crate) fn graph(
    vectors: &Vectors,
    plan: &SearchPlan,
    can_pair: impl Fn(ValueId, ValueId) -> bool + Sync,
) -> Lists<Near<ValueId>> {
    let measured = if plan.is_large() { plan.count + 1 } else { 2 * plan.count };
    let postings = vectors.postings(plan.indexed());
    let probe = plan.probe();

    let start = || Search {
        vectors,
        postings: &postings,
        probe,
        least: plan.least,
        partial: Sums::new(probe.budget, vectors.len()),
        held: vec![0; vectors.features().div_ceil(64)],
        best: vec![0; measured.min(vectors.len())],
        gathered: ValueId::NONE,
    };
    let found = Lists::build(vectors.len(), start, |search, value, near| {
        let value = ValueId::new(value);
        if search.gathered != value {
            search.gather(value, &can_pair);
        }
        near.extend(search.best().map(|value| Near { value, cosine: 0.0 }));
        // The next value is gathered before this one is measured, so that the prefetched rows have
        // time to arrive from memory.
        near.iter().for_each(|near| vectors.prefetch_row(near.value));
        search.gather(ValueId::new((value.index() + 1).min(vectors.len() - 1)), &can_pair);
        search.measure(value, near);
        keep_nearest(near, plan.count);
    });
    drop(postings);
    both_ways(&found)
}

/// Adds to each value's list the values that found it.
fn both_ways(found: &Lists<Near<ValueId>>) -> Lists<Near<ValueId>> {
    let backwards = found.entries().map(|(value, near)| (near.value, Near { value, ..*near }));
    let back = Lists::grouped(found.len(), backwards);
    let unite =
        |_: &mut (), value: usize, united: &mut Vec<Near<ValueId>>| {
            let forward = &found[ValueId::new(value)];
            let back = &back[ValueId::new(value)];
            united.extend(forward.iter().chain(
                back.iter().filter(|back| forward.iter().all(|near| near.value != back.value)),
            ));
        };
    Lists::build(found.len(), || (), unite)
}

/// One thread's working state, which is reused from value to value.
struct Search<'a> {
    vectors: &'a Vectors,
    postings: &'a Postings,
    /// A fresh probe, which is copied for each value.
    probe: Probe,
    least: f32,
    /// The partial cosine with each value met so far. It is emptied after each value's search.
    partial: Sums,
    /// A bit for each feature of the value that is being measured.
    held: Vec<u64>,
    /// The best finds of the value in `gathered`, as ranks from the highest, padded with zeros.
    best: Vec<u64>,
    /// The value whose postings were read last.
    gathered: ValueId,
}

impl Search<'_> {
    /// Prefetches the postings of the next value, and the bounds of the postings of the one after.
    fn look_ahead(&self, value: ValueId) {
        let rarest = |steps: usize| {
            let ahead = ValueId::new((value.index() + steps).min(self.vectors.len() - 1));
            self.vectors.row(ahead).iter().take(RAREST)
        };
        rarest(2).for_each(|&feature| self.postings.prefetch_span(feature));
        rarest(1).take(RAREST / 2 + 1).for_each(|&feature| self.postings.prefetch(feature));
    }

    /// Reads the postings of a value's rarest features, and keeps in `best` the values that have
    /// the highest cosine over those features alone.
    fn gather(&mut self, value: ValueId, can_pair: impl Fn(ValueId, ValueId) -> bool) {
        self.look_ahead(value);
        let mut probe = self.probe;
        for (feature, weight) in self.vectors.entries(value) {
            if probe.is_done() {
                break;
            }
            let (holders, weights) = self.postings.of(feature);
            let reads = probe.read_some(weight, holders.len());
            let read = window(holders.len(), reads, || holders.partition_point(|&id| id < value.0));
            for (&other, &other_weight) in holders[read.clone()].iter().zip(&weights[read]) {
                self.partial.add(other, weight * other_weight);
            }
        }
        self.keep_best(|other| other != value && can_pair(value, other));
        self.gathered = value;
        self.best().for_each(|other| self.vectors.prefetch_span(other));
    }

    /// Empties `partial`, moving its highest eligible values into `best` by an insertion sort.
    fn keep_best(&mut self, is_eligible: impl Fn(ValueId) -> bool) {
        let best = &mut self.best[..];
        best.fill(0);
        self.partial.drain(|value, cosine| {
            let mut rank = Near { value: ValueId(value), cosine }.rank();
            if best.last().is_some_and(|&bar| rank > bar) && is_eligible(ValueId(value)) {
                for kept in &mut *best {
                    (*kept, rank) = (rank.max(*kept), rank.min(*kept));
                }
            }
        });
    }

    fn best(&self) -> impl Iterator<Item = ValueId> {
        self.best.iter().take_while(|&&rank| rank != 0).map(|&rank| ValueId(!(rank as u32)))
    }

    /// Computes the exact cosine of `value` with each of `near`, and drops those below the least.
    fn measure(&mut self, value: ValueId, near: &mut Vec<Near<ValueId>>) {
        let features = self.vectors.row(value);
        let word = |feature: u32| feature as usize / 64;
        features.iter().for_each(|&feature| self.held[word(feature)] |= 1 << (feature % 64));
        let holds = |feature| self.held[word(feature)] >> (feature % 64) & 1 == 1;
        for near in near.iter_mut() {
            near.cosine = self.vectors.cosine_given(value, holds, near.value);
        }
        features.iter().for_each(|&feature| self.held[word(feature)] = 0);
        near.retain(|near| near.cosine >= self.least);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::{Kind, NeighbourRule};
    use crate::prepare::field::{Cleaner, Field};

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn the_index_finds_what_comparing_all_pairs_finds(
            texts in prop::collection::vec("[abc]{1,8}", 0..20),
        ) {
            const LEAST: f32 = 0.47;
            let texts = Vec::from_iter(texts.iter().map(String::as_str));
            let field = Field::sample(Cleaner::Of(Kind::Text), &texts);
            let vectors = Vectors::of_grams(&field, 3);
            let values = ValueId::all(vectors.len());
            let rule =
                NeighbourRule { count: 20, min_similarity: LEAST.into(), ..Default::default() };
            let plan = SearchPlan::for_neighbours(&rule, vectors.len(), Default::default());
            let graph = graph(&vectors, &plan, |_, _| true);
            for value in values.clone() {
                let mut found: Vec<ValueId> = graph[value].iter().map(|near| near.value).collect();
                found.sort_unstable();
                let near = values
                    .clone()
                    .filter(|&other| other != value && vectors.cosine(value, other) >= LEAST);
                prop_assert_eq!(found, near.collect::<Vec<_>>());
            }
        }
    }
}
