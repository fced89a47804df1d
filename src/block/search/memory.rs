//! The search among values that are all at hand: takes their vectors, and gives a graph of the
//! nearest.
//!
//! The postings that a probe reads give partial cosines. The best of those are then measured in
//! full, so every cosine in the graph is exact.

use super::sums::Sums;
use super::{Near, Probe, RAREST, SearchPlan, keep_nearest, window};
use crate::field::Vectors;
use crate::ids::ValueId;
use crate::packed::{Lists, prefetch};

impl Near<ValueId> {
    /// Higher for the nearer and, of two as near, for the earlier.
    fn rank(self) -> u64 {
        u64::from(self.cosine.to_bits()) << 32 | u64::from(!self.value.0)
    }
}

/// Joins each value to its nearest among those that it `can_pair` with, and them to it.
pub(crate) fn graph(
    vectors: &Vectors,
    plan: &SearchPlan,
    can_pair: impl Fn(ValueId, ValueId) -> bool + Sync,
) -> Lists<Near<ValueId>> {
    let measured = if plan.is_large() { plan.count + 1 } else { 2 * plan.count };
    let postings = vectors.postings(plan.indexed());
    let probe = plan.probe();
    let longest = vectors.longest_row();
    let start = || Search {
        vectors,
        postings: &postings,
        probe,
        least: plan.least,
        partial: Sums::new(probe.budget, vectors.len()),
        query: Sums::new(longest, vectors.features()),
    };
    let found = Lists::build(vectors.len(), start, |search, value, near| {
        let value = ValueId::new(value);
        search.look_ahead(value);
        search.gather(value);
        search.keep_best(measured, |other| other != value && can_pair(value, other), near);
        search.measure(value, near);
        keep_nearest(near, plan.count);
    });
    drop(postings);
    both_ways(&found)
}

fn both_ways(found: &Lists<Near<ValueId>>) -> Lists<Near<ValueId>> {
    let backwards = found.entries().map(|(value, near)| (near.value, Near { value, ..*near }));
    let back = Lists::grouped(found.len(), backwards);
    let unite = |_: &mut (), value: usize, all: &mut Vec<Near<ValueId>>| {
        let own = &found[ValueId::new(value)];
        let back = &back[ValueId::new(value)];
        all.extend(
            own.iter()
                .chain(back.iter().filter(|back| own.iter().all(|own| own.value != back.value))),
        );
    };
    Lists::build(found.len(), || (), unite)
}

struct Search<'a> {
    vectors: &'a Vectors,
    postings: &'a Lists<(ValueId, f32)>,
    /// As each value starts out.
    probe: Probe,
    least: f32,
    /// By value and by feature. Both are empty between values.
    partial: Sums,
    query: Sums,
}

impl Search<'_> {
    /// Prefetches for the next two values, one step for each.
    fn look_ahead(&self, value: ValueId) {
        let rarest = |steps: usize| {
            let ahead = ValueId::new((value.index() + steps).min(self.vectors.len() - 1));
            self.vectors.row(ahead).0.iter().take(RAREST)
        };
        rarest(2).for_each(|&feature| self.postings.prefetch_span(feature));
        rarest(1).for_each(|&feature| {
            prefetch(self.postings.items(), self.postings.span(feature).start)
        });
    }

    /// Finds the values that share one of the rarest features, with their cosine over those.
    fn gather(&mut self, value: ValueId) {
        let mut probe = self.probe;
        for (feature, weight) in self.vectors.entries(value) {
            if probe.is_done() {
                break;
            }
            let postings = &self.postings[feature];
            let reads = probe.read_some(weight, postings.len());
            let position = || postings.partition_point(|&(other, _)| other < value);
            for &(other, theirs) in &postings[window(postings.len(), reads, position)] {
                self.partial.add(other.0, weight * theirs);
            }
        }
    }

    /// Takes the `count` best of what was gathered.
    fn keep_best(
        &mut self,
        count: usize,
        is_eligible: impl Fn(ValueId) -> bool,
        best: &mut Vec<Near<ValueId>>,
    ) {
        let mut bar = 0;
        self.partial.drain(|value, cosine| {
            let value = ValueId(value);
            let near = Near { value, cosine };
            if near.rank() > bar && is_eligible(value) {
                self.vectors.prefetch_span(value);
                best.push(near);
                let mut at = best.len() - 1;
                while at > 0 && best[at - 1].rank() < near.rank() {
                    best[at] = best[at - 1];
                    at -= 1;
                }
                best[at] = near;
                best.truncate(count);
                bar = best.get(count - 1).map_or(0, |last| last.rank());
            }
        });
    }

    /// Replaces partial cosines with whole ones, and keeps those that are near enough.
    fn measure(&mut self, value: ValueId, near: &mut Vec<Near<ValueId>>) {
        near.iter().for_each(|near| self.vectors.prefetch_row(near.value));
        self.vectors.entries(value).for_each(|(feature, weight)| self.query.add(feature, weight));
        for near in near.iter_mut() {
            let theirs = self.vectors.entries(near.value);
            near.cosine = theirs.map(|(feature, weight)| self.query.get(feature) * weight).sum();
        }
        self.query.drain(|_, _| ());
        near.retain(|near| near.cosine >= self.least);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::{Kind, NeighbourRule};
    use crate::field::{Cleaner, Field};

    proptest! {
        #![proptest_config(crate::seeded::property_config())]

        #[test]
        fn the_index_finds_what_comparing_all_pairs_finds(texts in prop::collection::vec("[abc]{1,8}", 0..20)) {
            const LEAST: f32 = 0.47;
            let field = Field::sample(Cleaner::Of(Kind::Text), &texts.iter().map(String::as_str).collect::<Vec<_>>());
            let vectors = Vectors::of_grams(&field, 3);
            let values = ValueId::all(vectors.len());
            let rule = NeighbourRule { count: 20, min_similarity: LEAST.into(), ..Default::default() };
            let graph = graph(&vectors, &SearchPlan::for_neighbours(&rule, vectors.len()), |_, _| true);
            for value in values.clone() {
                let mut found: Vec<ValueId> = graph[value].iter().map(|near| near.value).collect();
                found.sort_unstable();
                let near = values.clone().filter(|&other| other != value && vectors.cosine(value, other) >= LEAST);
                prop_assert_eq!(found, near.collect::<Vec<_>>());
            }
        }
    }
}
