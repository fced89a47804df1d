//! How unsure the correction of some pairs still is, and how much an answer on one would settle
//! about the others.
//!
//! Two pairs with like traits have like corrections, whatever those turn out to be. This module keeps
//! the covariance of the corrections, and narrows it for each answer as a Gaussian process would. That
//! needs to know which pairs are answered, but not what the answers are.

use std::f64::consts::LN_2;

use foldhash::HashMap;
use rayon::prelude::*;

use super::terms::{Layout, Row, Scale, Term, sparse_spread};
use crate::base::ids::Pair;
use crate::score::compare::{Comparers, Evidence};
use crate::score::model::probability;

pub(crate) struct Doubt {
    /// The covariance of every two pairs' corrections, in bits squared, row after row.
    covariance: Vec<f32>,
    /// For each pair, the variance with which an answer measures its correction.
    noise: Vec<f32>,
}

impl Doubt {
    /// Each pair comes with its evidence, the weight that EM gives it, and its corrected weight.
    pub(in crate::score::model) fn new(
        pairs: &[(Pair, Evidence, f64, f64)],
        comparers: &Comparers,
        layout: &Layout,
    ) -> Self {
        let row = |&(pair, evidence, weight, _): &(Pair, Evidence, f64, f64)| {
            Row::of(pair, evidence, weight, comparers, layout)
        };
        let rows: Vec<Row> = pairs.par_iter().map(row).collect();
        let scales = Scale::of_dense(rows.iter(), layout);
        let scaled = |row: &Row| {
            Vec::from_iter(
                scales
                    .iter()
                    .enumerate()
                    .map(|(position, scale)| scale.apply(row, position) as f32),
            )
        };
        let dense = Vec::from_iter(rows.iter().map(scaled));
        let count = pairs.len();
        let mut covariance = vec![0.0; count * count];
        covariance.par_chunks_mut(count.max(1)).zip(&dense).for_each(|(products, first)| {
            products
                .iter_mut()
                .zip(&dense)
                .for_each(|(product, second)| *product = dot(first, second));
        });

        let mut holders = HashMap::<Term, Vec<(usize, f64)>>::default();
        for (at, row) in rows.iter().enumerate() {
            row.sparse.iter().for_each(|&(term, value)| {
                holders.entry(term).or_default().push((at, value * sparse_spread(term)))
            });
        }
        for (at, row) in rows.iter().enumerate() {
            for &(term, value) in &row.sparse {
                let value = value * sparse_spread(term);
                holders[&term].iter().for_each(|&(other, theirs)| {
                    covariance[at * count + other] += (value * theirs) as f32
                });
            }
        }
        let noise = |&(.., weight): &(Pair, Evidence, f64, f64)| {
            // Models are surer than they should be, so only half the weight is counted.
            let chance = probability(weight / 2.0);
            (LN_2 * LN_2 * chance * (1.0 - chance)).recip() as f32
        };
        Self { covariance, noise: pairs.iter().map(noise).collect() }
    }

    fn row(&self, pair: usize) -> &[f32] {
        &self.covariance[pair * self.noise.len()..][..self.noise.len()]
    }

    /// Returns the variance that an answer on one pair would remove, summed over all the pairs in
    /// proportion to their `importance`.
    pub fn removed_by(&self, pair: usize, importance: &[f32]) -> f32 {
        let row = self.row(pair);
        let squares = Vec::from_iter(row.iter().map(|covariance| covariance * covariance));
        dot(&squares, importance) / (row[pair] + self.noise[pair])
    }

    /// Narrows the doubt as an answer on one pair would.
    pub fn answer(&mut self, pair: usize) {
        let answered = self.row(pair).to_vec();
        let total = answered[pair] + self.noise[pair];
        for (row, with_answered) in self.covariance.chunks_mut(answered.len()).zip(&answered) {
            let factor = with_answered / total;
            row.iter_mut()
                .zip(&answered)
                .for_each(|(covariance, other)| *covariance -= factor * other);
        }
    }
}

/// Sums in eight lanes, which the compiler turns into vector instructions.
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((whole_a, rest_a), (whole_b, rest_b)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in whole_a.iter().zip(whole_b) {
        (0..8).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
    }
    lanes.iter().sum::<f32>() + rest_a.iter().zip(rest_b).map(|(a, b)| a * b).sum::<f32>()
}
