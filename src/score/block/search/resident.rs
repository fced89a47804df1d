//! The search of a register's names for one query at a time, over an index that stays in memory.
//!
//! It finds both the names that are most like the query, and the names that the query most nearly
//! contains. A name may be a small part of a query, as in "payment to Orr Tarn for roof repairs",
//! so the cosine alone would prefer long names that share the query's other words.

use super::sums::Sums;
use super::{Near, Probe, keep_highest, window};
use crate::base::ids::ValueId;
use crate::config::Scale;
use crate::prepare::field::{Postings, Vectors, Weighing, idf};

/// How many postings one query may read in a small register.
const BUDGET: usize = 2000;
/// How many postings one query may read in a register of more than [`Scale::many_values`] values.
const BUDGET_AMONG_MANY: usize = 1500;
/// A search measures one value exactly for every so many postings in its budget.
const READ_PER_MEASURED: usize = 32;
/// A search uses only this many of a query's rarest words or n-grams.
const MOST_FEATURES: usize = 256;

/// A register's values, indexed by their words or by their n-grams.
pub(crate) struct Resident {
    vectors: Vectors,
    weighing: Weighing,
    postings: Postings,
    /// A search returns this many most similar values, and this many most nearly contained ones.
    count: usize,
    /// How many postings one query may read.
    budget: usize,
}

/// One thread's working space, which is empty between searches.
pub(crate) struct Scratch {
    /// The partial cosine with each value that the search has met.
    partial: Sums,
    /// The weight of each of the query's features.
    query: Sums,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            partial: Sums::new(BUDGET, 4 * BUDGET),
            query: Sums::new(MOST_FEATURES, 4 * MOST_FEATURES),
        }
    }
}

impl Resident {
    pub fn new((vectors, weighing): (Vectors, Weighing), count: usize, scale: Scale) -> Self {
        let postings = vectors.postings(super::indexed_among(vectors.len(), scale));
        let budget = if scale.has_many_values(vectors.len()) { BUDGET_AMONG_MANY } else { BUDGET };
        Self { vectors, weighing, postings, count, budget }
    }

    pub fn weighing(&self) -> &Weighing {
        &self.weighing
    }

    /// Appends to `found` the values that best fit a query with these `features`. `position` is
    /// where the query's text would sort among the values. A value must have a cosine of `least`.
    pub fn search(
        &self,
        mut features: Vec<u32>,
        position: ValueId,
        least: f32,
        Scratch { partial, query }: &mut Scratch,
        found: &mut Vec<ValueId>,
    ) {
        features.sort_unstable();
        features.dedup();
        features.truncate(MOST_FEATURES);
        let budget = self.budget;
        let squared_length: f32 = features.iter().map(|&it| self.weighing.idf(it).powi(2)).sum();
        let length = squared_length.sqrt();
        let mut probe = Probe::within(budget, least);
        for &feature in &features {
            let idf = self.weighing.idf(feature);
            query.add(feature, idf);
            let (holders, weights) = self.postings.of(feature);
            // No feature may take over half the budget, or one common word would leave none for the
            // next.
            let reads = probe.read_some(idf / length, holders.len().min(budget / 2));
            let around = || holders.partition_point(|&id| id < position.0);
            let read = window(holders.len(), reads, around);
            for (&value, &weight) in holders[read.clone()].iter().zip(&weights[read]) {
                partial.add(value, idf * weight);
            }
        }
        let mut near = Vec::with_capacity(budget);
        partial.drain(|value, cosine| near.push(Near { value: ValueId(value), cosine }));
        keep_highest(&mut near, budget / READ_PER_MEASURED, |near| near.cosine);

        near.iter().for_each(|near| self.vectors.prefetch_span(near.value));
        near.iter().for_each(|near| self.vectors.prefetch_row(near.value));
        for near in &mut near {
            let entries = self.vectors.entries(near.value);
            near.cosine = entries.map(|(feature, weight)| query.get(feature) * weight).sum();
        }
        query.drain(|_, _| ());
        near.retain(|near| near.cosine >= least * length);

        let mut contained = near.clone();
        keep_highest(&mut near, self.count, |near| near.cosine);
        keep_highest(&mut contained, self.count, |near| {
            near.cosine.powi(3) / self.vectors.length(near.value)
        });
        found.extend(near.iter().chain(&contained).map(|near| near.value));
    }

    /// Measures what a query with these `features` has in common with each of some values. The
    /// query also has `unknown` features that no value has. Returns the common part's share of the
    /// value's squared weights, and then its share of the query's.
    pub fn overlaps(
        &self,
        mut features: Vec<u32>,
        unknown: usize,
        values: impl Iterator<Item = ValueId>,
        Scratch { query, .. }: &mut Scratch,
    ) -> Vec<[f32; 2]> {
        features.sort_unstable();
        features.dedup();
        features.truncate(MOST_FEATURES);
        let mut of_query = unknown as f32 * idf(1, self.vectors.len() as u64).powi(2);
        for feature in features {
            let squared = self.weighing.idf(feature).powi(2);
            query.add(feature, squared);
            of_query += squared;
        }
        let values = Vec::from_iter(values);
        values.iter().for_each(|&value| self.vectors.prefetch_span(value));
        values.iter().for_each(|&value| self.vectors.prefetch_row(value));
        let overlap = |value| {
            let common: f32 = self.vectors.row(value).iter().map(|&at| query.get(at)).sum();
            let wholes = [self.vectors.length(value).powi(2), of_query];
            wholes.map(|whole| common / whole.max(f32::MIN_POSITIVE))
        };
        let overlaps = values.into_iter().map(overlap).collect();
        query.drain(|_, _| ());
        overlaps
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::{Cleaner, Field};

    #[test]
    fn a_short_name_inside_a_query_is_found_beside_the_nearest_by_cosine() {
        let field = Field::sample(Cleaner::Of(Kind::Verbatim), &["orr tarn", "a b c d v w x y z"]);
        let search =
            Resident::new(Vectors::of_words_for_queries(field.words()), 1, Scale::default());
        let numbers = field.words().texts().zip(0..).filter(|(word, _)| !"wxyz".contains(word));
        let features = numbers.filter_map(|(_, number)| search.weighing().feature(number));
        let mut found = Vec::new();
        search.search(features.collect(), ValueId(0), 0.0, &mut Scratch::default(), &mut found);
        assert_eq!(
            Vec::from_iter(found.iter().map(|&value| &field.values[value])),
            ["a b c d v w x y z", "orr tarn"]
        );
    }
}
