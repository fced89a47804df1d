//! Each vector's nearest others by cosine, through an inverted index.

use sprs::CsMatI;

use crate::field::Vectors;
use crate::packed::Lists;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Near {
    pub value: u32,
    pub cosine: f32,
}

/// Joins each value to its `count` nearest among those that it `can_pair` with, and them to it.
pub(super) fn graph(
    vectors: &Vectors,
    count: usize,
    least: f32,
    can_pair: impl Fn(u32, u32) -> bool + Sync,
) -> Lists<Near> {
    let postings = vectors.postings();
    // Small inputs can afford a search that is all but exact.
    let budget = (40 * count).max(20_000_000 / vectors.len().max(1));
    let start = || Search::new(vectors, &postings, budget);
    let found = Lists::build(vectors.len(), start, |search, value, near| {
        let value = value as u32;
        search.gather(value, least, near);
        near.retain(|near| near.value != value && can_pair(value, near.value));
        keep_nearest(near, 2 * count);
        search.measure(value, near);
        near.retain(|near| near.cosine >= least);
        keep_nearest(near, count);
    });

    let both_ways = found.entries().flat_map(|(value, &near)| {
        let is_mutual = found[near.value].iter().any(|back| back.value == value);
        [Some((value, near)), (!is_mutual).then_some((near.value, Near { value, ..near }))]
    });
    Lists::grouped(vectors.len(), both_ways.flatten())
}

fn keep_nearest(near: &mut Vec<Near>, count: usize) {
    if near.len() > count {
        let order = |a: &Near, b: &Near| b.cosine.total_cmp(&a.cosine).then(a.value.cmp(&b.value));
        near.select_nth_unstable_by(count, order);
        near.truncate(count);
    }
}

struct Search<'a> {
    vectors: &'a Vectors,
    postings: &'a CsMatI<f32, u32, usize>,
    /// How many postings one value may read.
    budget: usize,
    /// By value and by feature. Both are all zeros between calls.
    partial: Vec<f32>,
    query: Vec<f32>,
}

impl<'a> Search<'a> {
    fn new(vectors: &'a Vectors, postings: &'a CsMatI<f32, u32, usize>, budget: usize) -> Self {
        let (partial, query) = (vec![0.0; vectors.len()], vec![0.0; vectors.features()]);
        Self { vectors, postings, budget, partial, query }
    }

    /// Finds the values that share one of the rarest features, with their cosine over those.
    fn gather(&mut self, value: u32, least: f32, near: &mut Vec<Near>) {
        let (mut budget, mut unread) = (self.budget, 1.0);
        for (feature, &weight) in self.vectors.row(value).iter() {
            // What shares none of the features so far cannot be near enough.
            if budget == 0 || unread < least * least {
                break;
            }
            let Some(holders) = self.postings.outer_view(feature) else { continue };
            let (values, weights) = (holders.indices(), holders.data());
            // Of too long a list, read the values that sort beside this one.
            let length = values.len().min(budget);
            let middle = if length < values.len() { values.partition_point(|&v| v < value) } else { 0 };
            let start = middle.saturating_sub(length / 2).min(values.len() - length);
            for (&other, &theirs) in values[start..start + length].iter().zip(&weights[start..]) {
                let partial = &mut self.partial[other as usize];
                if *partial == 0.0 {
                    near.push(Near { value: other, cosine: 0.0 });
                }
                *partial += weight * theirs;
            }
            (budget, unread) = (budget - length, unread - weight * weight);
        }
        for near in near {
            near.cosine = std::mem::take(&mut self.partial[near.value as usize]);
        }
    }

    /// Replaces partial cosines with whole ones.
    fn measure(&mut self, value: u32, near: &mut [Near]) {
        let own = self.vectors.row(value);
        own.iter().for_each(|(feature, &weight)| self.query[feature] = weight);
        for near in near {
            let theirs = self.vectors.row(near.value);
            near.cosine = theirs.iter().map(|(feature, weight)| self.query[feature] * weight).sum();
        }
        own.iter().for_each(|(feature, _)| self.query[feature] = 0.0);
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
