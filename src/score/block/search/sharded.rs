//! The search among values that no one worker holds: takes postings, and gives who is near whom.
//!
//! A value is posted, with its whole vector, under each feature that it is indexed by. Whoever
//! holds all the postings of a feature can then measure cosines without asking for anything more. A
//! value reads as many of them as it would on one machine.

use serde::{Deserialize, Serialize};

use super::{Near, SearchPlan, keep_nearest, window};
use crate::prepare::field::idf;

/// One value under one of its features.
#[derive(Serialize, Deserialize)]
pub(crate) struct Posting {
    pub feature: u64,
    /// Any number that sorts as the values do.
    value: u64,
    /// How many of the feature's postings this value reads.
    reads: usize,
    vector: Vector,
}

impl SearchPlan {
    /// Takes a value's distinct features, each as its count of holders and its hash.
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

    /// Takes all the postings of some features. Gives each value that reads any, with its nearest
    /// among them.
    pub fn nearest_among(&self, mut postings: Vec<Posting>) -> Vec<(u64, Vec<Near<u64>>)> {
        postings.sort_unstable_by_key(|posting| (posting.feature, posting.value));
        let mut readers = Vec::new();
        for list in postings.chunk_by(|a, b| a.feature == b.feature) {
            for (at, reader) in list.iter().enumerate().filter(|(_, own)| own.reads > 0) {
                readers.push((reader, &list[window(list.len(), reader.reads, || at)]));
            }
        }
        readers.sort_unstable_by_key(|(reader, _)| reader.value);

        let mut dense = DenseVector::new();
        let mut found = Vec::new();
        for own in readers.chunk_by(|(a, _), (b, _)| a.value == b.value) {
            let (reader, _) = own[0];
            dense.hold(&reader.vector);
            let others =
                own.iter().flat_map(|(_, read)| *read).filter(|other| other.value != reader.value);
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

/// A TF-IDF vector in four bytes a feature: the top of its hash above its weight.
#[derive(Clone, Serialize, Deserialize)]
struct Vector(Vec<[u8; 4]>);

impl Vector {
    /// The bits of a weight, all set for a weight of 1.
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

/// One vector's weight for every feature, so that a cosine with it takes a look-up a feature.
struct DenseVector<'a> {
    weights: Vec<u16>,
    held: Option<&'a Vector>,
}

impl<'a> DenseVector<'a> {
    fn new() -> Self {
        Self { weights: vec![0; 1 << Vector::WEIGHT.count_zeros()], held: None }
    }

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
        let holders = |feature| values.iter().filter(|own| own.contains(feature)).count() as u32;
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
