//! Each vector's nearest others by cosine, through an inverted index.

use super::sums::Sums;
use crate::field::Vectors;
use crate::packed::{Lists, prefetch};

/// Among this many values, a search has spent its budget before it comes to a value's commoner
/// features, so only the rarest are indexed.
pub(crate) const MANY_VALUES: usize = 100_000;
pub(crate) const RAREST: usize = 8;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Near {
    pub value: u32,
    pub cosine: f32,
}

impl Near {
    /// Higher for the nearer and, of two as near, for the earlier.
    fn rank(self) -> u64 {
        u64::from(self.cosine.to_bits()) << 32 | u64::from(!self.value)
    }
}

/// Among many values every three letters are common, and say too little to search by.
pub(crate) fn gram_length(values: usize) -> usize {
    if values > MANY_VALUES { 4 } else { 3 }
}

/// How many postings a value may read. Few values can afford a search that is all but exact.
pub(crate) fn budget(count: usize, values: usize) -> usize {
    (14 * count).max(20_000_000 / values.max(1))
}

/// Joins each value to its `count` nearest among those that it `can_pair` with, and them to it.
pub(crate) fn graph(
    vectors: &Vectors,
    count: usize,
    least: f32,
    can_pair: impl Fn(u32, u32) -> bool + Sync,
) -> Lists<Near> {
    let (indexed, measured) =
        if vectors.len() > MANY_VALUES { (RAREST, count + 1) } else { (usize::MAX, 2 * count) };
    let postings = vectors.postings(indexed);
    let budget = budget(count, vectors.len());
    let longest = vectors.longest_row();
    let start = || Search {
        vectors,
        postings: &postings,
        budget,
        least,
        partial: Sums::new(budget, vectors.len()),
        query: Sums::new(longest, vectors.features()),
    };
    let found = Lists::build(vectors.len(), start, |search, value, near| {
        let value = value as u32;
        search.look_ahead(value);
        search.gather(value);
        search.keep_best(measured, |other| other != value && can_pair(value, other), near);
        search.measure(value, near);
        near.truncate(count);
    });
    drop(postings);
    both_ways(&found)
}

fn both_ways(found: &Lists<Near>) -> Lists<Near> {
    let backwards = found.entries().map(|(value, near)| (near.value, Near { value, ..*near }));
    let back = Lists::grouped(found.len(), backwards);
    let unite = |_: &mut (), value: usize, all: &mut Vec<Near>| {
        let (own, back) = (&found[value as u32], &back[value as u32]);
        all.extend(
            own.iter().chain(back.iter().filter(|back| own.iter().all(|own| own.value != back.value))),
        );
    };
    Lists::build(found.len(), || (), unite)
}

struct Search<'a> {
    vectors: &'a Vectors,
    postings: &'a Lists<(u32, f32)>,
    /// How many postings one value may read.
    budget: usize,
    least: f32,
    /// By value and by feature. Both are empty between values.
    partial: Sums,
    query: Sums,
}

impl Search<'_> {
    /// Prefetches for the next two values, one step for each.
    fn look_ahead(&self, value: u32) {
        let rarest =
            |value: u32| self.vectors.row(value.min(self.vectors.len() as u32 - 1)).0.iter().take(RAREST);
        rarest(value + 2).for_each(|&feature| self.postings.prefetch_span(feature));
        rarest(value + 1)
            .for_each(|&feature| prefetch(self.postings.items(), self.postings.span(feature).start));
    }

    /// Finds the values that share one of the rarest features, with their cosine over those.
    fn gather(&mut self, value: u32) {
        let (mut budget, mut unread) = (self.budget, 1.0);
        for (feature, weight) in self.vectors.entries(value) {
            // What shares none of the features so far cannot be near enough.
            if budget == 0 || unread < self.least * self.least {
                break;
            }
            let values = &self.postings[feature];
            // Of too long a list, read the values that sort beside this one.
            let length = values.len().min(budget);
            let middle =
                if length < values.len() { values.partition_point(|&(other, _)| other < value) } else { 0 };
            let start = middle.saturating_sub(length / 2).min(values.len() - length);
            for &(other, theirs) in &values[start..start + length] {
                self.partial.add(other, weight * theirs);
            }
            (budget, unread) = (budget - length, unread - weight * weight);
        }
    }

    /// Takes the `count` best of what was gathered.
    fn keep_best(&mut self, count: usize, is_eligible: impl Fn(u32) -> bool, best: &mut Vec<Near>) {
        let mut bar = 0;
        self.partial.drain(|value, cosine| {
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

    /// Replaces partial cosines with whole ones, and keeps those that are near enough, nearest first.
    fn measure(&mut self, value: u32, near: &mut Vec<Near>) {
        near.iter().for_each(|near| self.vectors.prefetch_row(near.value));
        self.vectors.entries(value).for_each(|(feature, weight)| self.query.add(feature, weight));
        for near in near.iter_mut() {
            let theirs = self.vectors.entries(near.value);
            near.cosine = theirs.map(|(feature, weight)| self.query.get(feature) * weight).sum();
        }
        self.query.drain(|_, _| ());
        near.retain(|near| near.cosine >= self.least);
        near.sort_unstable_by_key(|near| !near.rank());
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::Kind;
    use crate::field::{Cleaner, Field};

    proptest! {
        #![proptest_config(crate::seeded::property_config())]

        #[test]
        fn the_index_finds_what_comparing_all_pairs_finds(texts in prop::collection::vec("[abc]{1,8}", 0..20)) {
            const LEAST: f32 = 0.47;
            let field = Field::sample(Cleaner::Of(Kind::Text), &texts.iter().map(String::as_str).collect::<Vec<_>>());
            let vectors = Vectors::of_grams(&field, 3);
            let values = 0..vectors.len() as u32;
            let graph = graph(&vectors, 20, LEAST, |_, _| true);
            for value in values.clone() {
                let mut found: Vec<u32> = graph[value].iter().map(|near| near.value).collect();
                found.sort_unstable();
                let near = values.clone().filter(|&other| other != value && vectors.cosine(value, other) >= LEAST);
                prop_assert_eq!(found, near.collect::<Vec<_>>());
            }
        }
    }
}
