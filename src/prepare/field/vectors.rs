//! TF-IDF vectors of a field's values, by which blocking and comparisons measure how alike two are.
//!
//! A vector's "features" are a value's words or its character n-grams ("grams"). A feature that few
//! values have weighs more, so "kestrel" says more about a name than "services" does. Each vector
//! is scaled to length 1, which makes the dot product of two their cosine.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;
use sprs::{CsMatI, CsStructureI};

use super::clean::fold::is_unspaced;
use super::{Counted, Field, Words};
use crate::base::ids::ValueId;
use crate::base::packed::{Lists, prefetch};
use crate::base::seeded::mix;

/// How many feature numbers fit in one cache line of 64 bytes.
const PER_CACHE_LINE: usize = 16;

/// The TF-IDF matrix, with a row for each value and a column for each word or n-gram. Columns are
/// numbered from the rarest, so each row starts with its rarest feature.
pub(crate) struct Vectors {
    /// Which features each value has. The weights are not stored, which halves the memory: a weight
    /// is the feature's entry in `idfs` divided by the row's entry in `lengths`.
    rows: CsStructureI<u32, usize>,
    /// The inverse document frequency of each feature.
    idfs: Vec<f32>,
    /// The length of each row before it is scaled to 1.
    lengths: Vec<f32>,
}

/// Turns the words or n-grams of a query into the features and weights of some [`Vectors`].
pub(crate) struct Weighing {
    /// The matrix column of each word or n-gram, by the number that the field gave it.
    features: Vec<u32>,
    /// The inverse document frequency of each feature.
    idfs: Vec<f32>,
}

impl Weighing {
    /// Returns the matrix column of a word or n-gram, or `None` if no value has it.
    pub fn feature(&self, number: u32) -> Option<u32> {
        self.features.get(number as usize).copied()
    }

    pub fn idf(&self, feature: u32) -> f32 {
        self.idfs[feature as usize]
    }
}

/// The number that was given to each n-gram of a field's values.
pub(crate) struct GramNumbers {
    numbers: HashMap<u64, u32>,
    length: usize,
}

impl GramNumbers {
    /// Lists the numbers of a cleaned text's n-grams, with `None` for an n-gram that no value has.
    pub fn of(&self, text: &str) -> impl Iterator<Item = Option<u32>> {
        grams(text, self.length).map(|gram| self.numbers.get(&gram).copied())
    }
}

impl Vectors {
    /// Builds vectors of whole words. If `most_features` is given, only that many of the commonest
    /// words are kept.
    pub fn of_words(words: &Words, most_features: Option<usize>) -> Self {
        Self::weigh_words(words, most_features).0
    }

    /// Builds vectors of whole words, with what is needed to compare a query with them.
    pub fn of_words_for_queries(words: &Words) -> (Self, Weighing) {
        Self::weigh_words(words, None)
    }

    fn weigh_words(words: &Words, most_features: Option<usize>) -> (Self, Weighing) {
        let features = words.of_value.map(|word| word.number);
        let (holders, rows) = holders(&features, words.len());
        Self::weigh(features, &holders, rows, most_features)
    }

    /// Builds vectors of the runs of `length` characters. Spaces are ignored, so "blue sky" and
    /// "bluesky" get the same vector.
    pub fn of_grams(field: &Field, length: usize) -> Self {
        Self::of_grams_for_queries(field, length).0.0
    }

    /// Builds vectors of n-grams, with what is needed to compare a query with them.
    pub fn of_grams_for_queries(field: &Field, length: usize) -> ((Self, Weighing), GramNumbers) {
        let mut numbers = HashMap::<u64, u32>::default();
        let mut distinct = Vec::new();
        // The texts' total length in bytes is enough room, as no value has more n-grams than bytes.
        let mut features = Lists::with_capacity(field.values.len(), field.values.bytes());
        let mut value_grams = Vec::new();
        for value in field.values.iter() {
            // All of a value's n-grams are listed before any is looked up, so that the processor
            // can wait for several look-ups at once.
            value_grams.clear();
            grams(value, length).for_each(|gram| value_grams.push(gram));
            features.push(value_grams.iter().map(|&gram| match numbers.get(&gram) {
                Some(&number) => number,
                None => {
                    numbers.insert(gram, distinct.len() as u32);
                    distinct.push(gram);
                    distinct.len() as u32 - 1
                }
            }));
        }
        let hash = |gram| mix(distinct[gram as usize]);
        let count = || holders(&features, distinct.len());
        let (holders, rows) =
            field.counts(Counted::ValuesPerGram(length), distinct.len(), hash, count);
        (Self::weigh(features, &holders, rows, None), GramNumbers { numbers, length })
    }

    /// Builds the matrix from each value's `features`. `holders` says how many of `rows` values
    /// have each feature, and may have been counted over a whole store.
    fn weigh(
        features: Lists<u32>,
        holders: &[u32],
        rows: u64,
        most_features: Option<usize>,
    ) -> (Self, Weighing) {
        let count = holders.len();
        let mut by_rarity: Vec<u32> = (0..count as u32).collect();
        by_rarity.par_sort_by_key(|&feature| holders[feature as usize]);
        let mut ranks = vec![0; count];
        by_rarity.iter().zip(0..).for_each(|(&feature, rank)| ranks[feature as usize] = rank);
        let first_kept = count.saturating_sub(most_features.unwrap_or(count)) as u32;

        let mut ranked = features;
        ranked.iter_mut().collect::<Vec<_>>().into_par_iter().with_max_len(4096).for_each(|row| {
            row.iter_mut().for_each(|feature| *feature = ranks[*feature as usize]);
            row.sort_unstable();
        });
        ranked.dedup_and_retain(|&rank| rank >= first_kept);
        let idfs: Vec<f32> =
            by_rarity.iter().map(|&feature| idf(holders[feature as usize], rows)).collect();
        let length = |row: ValueId| {
            ranked[row].iter().map(|&rank| idfs[rank as usize].powi(2)).sum::<f32>().sqrt()
        };
        let lengths = ValueId::par_all(ranked.len()).map(length).collect();
        let shape = (ranked.len(), count);
        let (starts, features) = ranked.into_parts();
        let no_weights = vec![(); features.len()];
        let rows = CsStructureI::new(shape, starts, features, no_weights);
        (Self { rows, idfs: idfs.clone(), lengths }, Weighing { features: ranks, idfs })
    }

    pub fn len(&self) -> usize {
        self.rows.rows()
    }

    pub fn features(&self) -> usize {
        self.idfs.len()
    }

    /// Returns the features of a value, starting with the rarest.
    #[inline]
    pub fn row(&self, row: ValueId) -> &[u32] {
        &self.rows.indices()[self.span(row)]
    }

    /// Where a row lies among the entries of the whole matrix.
    #[inline]
    fn span(&self, row: ValueId) -> Range<usize> {
        self.rows.indptr().outer_inds_sz(row.index())
    }

    /// Lists the features of a value with their weights, starting with the rarest.
    #[inline]
    pub fn entries(&self, row: ValueId) -> impl Iterator<Item = (u32, f32)> + Clone {
        let length = self.lengths[row];
        self.row(row).iter().map(move |&feature| (feature, self.idfs[feature as usize] / length))
    }

    /// Returns the length that a value's vector had before it was scaled to 1.
    pub fn length(&self, row: ValueId) -> f32 {
        self.lengths[row]
    }

    /// Loads the bounds of a row into the processor's cache.
    #[inline]
    pub fn prefetch_span(&self, row: ValueId) {
        prefetch(self.rows.indptr().raw_storage(), row.index());
    }

    /// Loads the start of a row, and the row's length, into the processor's cache.
    #[inline]
    pub fn prefetch_row(&self, row: ValueId) {
        let span = self.span(row);
        prefetch(self.rows.indices(), span.start);
        prefetch(self.rows.indices(), span.end.min(span.start + PER_CACHE_LINE));
        prefetch(&self.lengths, row.index());
    }

    pub fn cosine(&self, a: ValueId, b: ValueId) -> f32 {
        let theirs = self.row(b);
        let shared = self.entries(a).filter(|(feature, _)| theirs.binary_search(feature).is_ok());
        shared.fold(0.0, |sum, (feature, weight)| {
            sum + weight * (self.idfs[feature as usize] / self.lengths[b])
        })
    }

    /// Computes the cosine of `a` and `b`, more quickly than [`Self::cosine`]. `holds` must say
    /// whether `a` has a feature.
    #[inline]
    pub fn cosine_given(&self, a: ValueId, holds: impl Fn(u32) -> bool, b: ValueId) -> f32 {
        let shared =
            |&feature: &u32| f32::from(holds(feature)) * self.idfs[feature as usize].powi(2);
        self.row(b).iter().map(shared).sum::<f32>() / (self.lengths[a] * self.lengths[b])
    }

    /// Builds the inverted index, in which a value is listed under its `most` rarest features.
    pub fn postings(&self, most: usize) -> Postings {
        let capacity = self.rows.nnz().min(most.saturating_mul(self.len()));
        let mut starts = vec![0];
        let mut entries = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        for value in ValueId::all(self.len()) {
            entries.extend(self.entries(value).take(most));
            starts.push(entries.0.len());
        }
        let (features, weights) = entries;
        Postings(CsMatI::new(self.rows.shape(), starts, features, weights).into_csc())
    }
}

/// The TF-IDF matrix stored by column, which makes it an inverted index. A feature's "postings"
/// are the values that have the feature, each with the feature's weight in that value.
pub(crate) struct Postings(CsMatI<f32, u32, usize>);

impl Postings {
    /// Returns the ids of the values that have a feature, in order, and its weight in each.
    #[inline]
    pub fn of(&self, feature: u32) -> (&[u32], &[f32]) {
        let span = self.span(feature);
        (&self.0.indices()[span.clone()], &self.0.data()[span])
    }

    #[inline]
    fn span(&self, feature: u32) -> Range<usize> {
        self.0.indptr().outer_inds_sz(feature as usize)
    }

    /// Loads the bounds of a feature's postings into the processor's cache.
    #[inline]
    pub fn prefetch_span(&self, feature: u32) {
        prefetch(self.0.indptr().raw_storage(), feature as usize);
    }

    /// Loads the start of a feature's postings into the processor's cache, and also their middle,
    /// where a binary search begins.
    #[inline]
    pub fn prefetch(&self, feature: u32) {
        let span = self.span(feature);
        for position in [span.start, span.start.midpoint(span.end)] {
            prefetch(self.0.indices(), position);
            prefetch(self.0.data(), position);
        }
    }
}

/// Returns how many rows have each of `count` features, and how many rows there are.
fn holders(features: &Lists<u32>, count: usize) -> (Vec<u32>, u64) {
    let mut holders = vec![(0_u32, u32::MAX); count];
    for (row, &feature) in features.entries::<u32>() {
        let (rows, last) = &mut holders[feature as usize];
        *rows += u32::from(std::mem::replace(last, row) != row);
    }
    (holders.into_iter().map(|(rows, _)| rows).collect(), features.len() as u64)
}

/// Returns the smoothed inverse document frequency of a feature that `holders` of `rows` values
/// have.
pub(crate) fn idf(holders: u32, rows: u64) -> f32 {
    ((1.0 + rows as f32) / (1 + holders) as f32).ln() + 1.0
}

/// Lists the hashes under which [`Frequencies`](super::Frequencies) count a value's n-grams.
pub(crate) fn gram_hashes(value: &str, length: usize) -> impl Iterator<Item = u64> {
    grams(value, length).map(mix)
}

/// Lists a value's n-grams, each packed into a number at 16 bits a character. Spaces are skipped,
/// and both ends are marked: with `^` for the mark, "oak" gives `^oa`, `oak` and `ak^`. A script
/// that is written without spaces, such as Chinese, always gets n-grams of two characters.
fn grams(value: &str, length: usize) -> impl Iterator<Item = u64> {
    const MARK: u64 = 1;
    let length = if value.starts_with(is_unspaced) { 2 } else { length };
    let characters = value.chars().filter(|&c| c != ' ').map(|c| u64::from(c as u16));
    let mask = u64::MAX >> (64 - 16 * length);
    let mut run = MARK;
    let runs = characters.chain([MARK]).map(move |c| {
        run = (run << 16 | c) & mask;
        run
    });
    runs.skip((length - 2).min(value.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::Cleaner;

    #[test]
    fn word_cosines_follow_the_smoothed_idf_formula() {
        let field = Field::sample(Cleaner::Of(Kind::Text), &["a b", "a c", "d"]);
        let shared = (4.0_f32 / 3.0).ln() + 1.0;
        let unshared = 2.0_f32.ln() + 1.0;
        let expected = shared.powi(2) / (shared.powi(2) + unshared.powi(2));
        assert!(
            (Vectors::of_words(field.words(), None).cosine(ValueId(0), ValueId(1)) - expected)
                .abs()
                < 1e-6
        );
        assert!(
            (Vectors::of_words(field.words(), Some(1)).cosine(ValueId(0), ValueId(1)) - 1.0).abs()
                < 1e-6
        );
    }

    #[test]
    fn grams_ignore_spaces() {
        let field = Field::sample(Cleaner::Of(Kind::Text), &["blue sky", "bluesky", "x"]);
        let vectors = Vectors::of_grams(&field, 4);
        assert!((vectors.cosine(ValueId(0), ValueId(1)) - 1.0).abs() < 1e-6);
        assert!((vectors.cosine(ValueId(2), ValueId(2)) - 1.0).abs() < 1e-6);
    }
}
