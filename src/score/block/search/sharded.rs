//! The search for similar values on Spark, where no worker holds all the values.
//!
//! A value is sent, with its whole vector, to the worker in charge of each word or n-gram that it
//! is indexed under. That worker can then measure cosines without asking for anything more. A value
//! reads as many of a feature's postings as it would on one machine.

use serde::{Deserialize, Serialize};

use super::{Near, SearchPlan, keep_nearest, window};
use crate::prepare::field::idf;

/// A value, as it is sent to the worker in charge of one of its words or n-grams.
#[derive(Serialize, Deserialize)]
pub(crate) struct Posting {
    pub feature: u64,
    /// A number that identifies the value, and sorts as the values' texts do.
    value: u64,
    /// How many of the feature's postings this value reads.
    reads: usize,
    vector: Vector,
}

impl SearchPlan {
    /// Makes the postings to send for one value. `features` are its distinct words or n-grams, each
    /// given as the number of values that have it, and its hash.
    pub fn postings(&self, value: u64, mut features: Vec<(u32, u64)>) -> Vec<Posting> {
        features.sort_unstable();
        let idf = |holders| idf(holders, self.values as u64);
        let length = features.iter().map(|&(holders, _)| idf(holders).powi(2)).sum::<f32>().sqrt();
        let weight = |holders| idf(holders) / length;

        // A feature that no other value has adds to no cosine, and finds nothing.
        let shared = features.iter().filter(|(holders, _)| *holders > 1);
        let vector = Vector::of(shared.map(|&(holders, hash)| (hash, weight(holders))));
        let mut probe = self.probe();
        let post = |&(holders, feature): &(u32, u64)| {
            let reads = probe.read_some(weight(holders), holders as usize);
            (holders > 1).then(|| Posting { feature, value, reads, vector: vector.clone() })
        };
        features.iter().take(self.indexed()).filter_map(post).collect()
    }

    /// Finds the nearest values of each value that reads any of `postings`. Every feature among
    /// them must have all its postings there.
    pub fn nearest_among(&self, mut postings: Vec<Posting>) -> Vec<(u64, Vec<Near<u64>>)> {
        postings.sort_unstable_by_key(|posting| (posting.feature, posting.value));
        let mut readers = Vec::new();
        for list in postings.chunk_by(|a, b| a.feature == b.feature) {
            for (at, reader) in list.iter().enumerate().filter(|(_, posting)| posting.reads > 0) {
                readers.push((reader, &list[window(list.len(), reader.reads, || at)]));
            }
        }
        readers.sort_unstable_by_key(|(reader, _)| reader.value);

        let mut dense = DenseVector::new();
        let mut found = Vec::new();
        for of_value in readers.chunk_by(|(a, _), (b, _)| a.value == b.value) {
            let (reader, _) = of_value[0];
            dense.hold(&reader.vector);
            let others = of_value
                .iter()
                .flat_map(|(_, read)| *read)
                .filter(|other| other.value != reader.value);
            let measured = others
                .map(|other| Near { value: other.value, cosine: dense.cosine(&other.vector) });
            let mut near = measured.filter(|near| near.cosine >= self.least).collect();
            keep_nearest(&mut near, self.count);
            near.shrink_to_fit();
            found.push((reader.value, near));
        }
        found
    }
}

/// A TF-IDF vector packed into four bytes for each feature: 22 bits of the feature's hash, and then
/// 10 bits of its weight.
#[derive(Clone, Serialize, Deserialize)]
struct Vector(Vec<[u8; 4]>);

impl Vector {
    /// The mask of the bits that hold a weight. It is also how a weight of 1 is written.
    const WEIGHT: u32 = (1 << 10) - 1;

    fn of(features: impl Iterator<Item = (u64, f32)>) -> Self {
        let entry = |(hash, weight): (u64, f32)| {
            hash as u32 & !Self::WEIGHT | (weight * Self::WEIGHT as f32).round() as u32
        };
        Self(features.map(entry).map(u32::to_le_bytes).collect())
    }

    fn features(&self) -> impl Iterator<Item = (usize, u16)> {
        let entries = self.0.iter().map(|&entry| u32::from_le_bytes(entry));
        entries.map(|entry| {
            ((entry >> Self::WEIGHT.count_ones()) as usize, (entry & Self::WEIGHT) as u16)
        })
    }
}

/// One vector spread out into an array, so that a cosine with it costs one look-up for each feature
/// of the other vector.
struct DenseVector<'a> {
    weights: Vec<u16>,
    held: Option<&'a Vector>,
}

impl<'a> DenseVector<'a> {
    fn new() -> Self {
        Self { weights: vec![0; 1 << Vector::WEIGHT.count_zeros()], held: None }
    }

    /// Replaces the vector that is spread out.
    fn hold(&mut self, vector: &'a Vector) {
        let before = self.held.replace(vector).into_iter().flat_map(Vector::features);
        before.for_each(|(feature, _)| self.weights[feature] = 0);
        vector.features().for_each(|(feature, weight)| self.weights[feature] = weight);
    }

    fn cosine(&self, other: &Vector) -> f32 {
        let product =
            |(feature, weight): (usize, u16)| u32::from(self.weights[feature]) * u32::from(weight);
        other.features().map(product).sum::<u32>() as f32 / Vector::WEIGHT.pow(2) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seeded::mix;
    use crate::config::NeighbourRule;

    #[test]
    fn values_that_share_most_features_find_each_other() {
        let values: [&[u64]; 3] = [&[1, 2, 3, 4], &[1, 2, 3, 5], &[1, 6, 7, 8]];
        let holders =
            |feature| values.iter().filter(|value| value.contains(feature)).count() as u32;
        let plan = SearchPlan::for_neighbours(
            &NeighbourRule { min_similarity: 0.5, ..Default::default() },
            3,
            Default::default(),
        );
        let postings = values.iter().zip(0..).flat_map(|(features, value)| {
            plan.postings(
                value,
                features.iter().map(|feature| (holders(feature), mix(*feature))).collect(),
            )
        });

        let found = plan.nearest_among(postings.collect());
        let pairs =
            found.iter().flat_map(|(value, near)| near.iter().map(|near| (*value, near.value)));
        assert_eq!(pairs.collect::<Vec<_>>(), [(0, 1), (1, 0)]);
        let shared = idf(3, 3).powi(2) + 2.0 * idf(2, 3).powi(2);
        assert!((found[0].1[0].cosine - shared / (shared + idf(1, 3).powi(2))).abs() < 0.002);
    }
}
