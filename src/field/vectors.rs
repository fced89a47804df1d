//! A field's values as TF-IDF vectors of length 1.

use foldhash::HashMap;
use rayon::prelude::*;
use sprs::{CsMatI, CsVecViewI};

use super::fold::is_unspaced;
use super::{Field, Words};
use crate::packed::Lists;

/// One row per value. Features are numbered from the rarest, so each row starts with its rarest.
pub(crate) struct Vectors(CsMatI<f32, u32, usize>);

impl Vectors {
    /// Over whole words, of which `most_features` keeps only the commonest.
    pub fn of_words(words: &Words, most_features: Option<usize>) -> Self {
        Self::weigh(words.of_value.map(|word| word.number), words.len(), most_features)
    }

    /// Over runs of `length` characters. Spaces are ignored, so joined words change nothing.
    pub fn of_grams(field: &Field, length: usize) -> Self {
        let mut numbers = HashMap::<u64, u32>::default();
        let mut features = Lists::default();
        for value in field.values.iter() {
            features.push(grams(value, length).map(|gram| {
                let next = numbers.len() as u32;
                *numbers.entry(gram).or_insert(next)
            }));
        }
        Self::weigh(features, numbers.len(), None)
    }

    fn weigh(features: Lists<u32>, count: usize, most_features: Option<usize>) -> Self {
        let mut holders = vec![(0_u32, u32::MAX); count];
        for (row, &feature) in features.entries() {
            let (rows, last) = &mut holders[feature as usize];
            *rows += u32::from(std::mem::replace(last, row) != row);
        }
        let mut by_rarity: Vec<u32> = (0..count as u32).collect();
        by_rarity.par_sort_by_key(|&feature| holders[feature as usize].0);
        let mut ranks = vec![0; count];
        by_rarity.iter().zip(0..).for_each(|(&feature, rank)| ranks[feature as usize] = rank);
        let first_kept = count.saturating_sub(most_features.unwrap_or(count)) as u32;

        let ranked = Lists::build(
            features.len(),
            || (),
            |(), row, list| {
                list.extend(features[row as u32].iter().map(|&feature| ranks[feature as usize]));
                list.retain(|&rank| rank >= first_kept);
                list.sort_unstable();
                list.dedup();
            },
        );
        drop(features);
        let rows = ranked.len() as f32;
        let idf = |&feature: &u32| ((1.0 + rows) / (1 + holders[feature as usize].0) as f32).ln() + 1.0;
        let idfs: Vec<f32> = by_rarity.iter().map(idf).collect();
        let mut weights = Vec::with_capacity(ranked.items().len());
        for row in ranked.iter() {
            let raw = row.iter().map(|&rank| idfs[rank as usize]);
            let length = raw.clone().map(|weight| weight * weight).sum::<f32>().sqrt();
            weights.extend(raw.map(|weight| weight / length));
        }
        let shape = (ranked.len(), count);
        let (starts, indices) = ranked.into_parts();
        Self(CsMatI::new(shape, starts, indices, weights))
    }

    pub fn len(&self) -> usize {
        self.0.rows()
    }

    pub fn features(&self) -> usize {
        self.0.cols()
    }

    pub fn row(&self, value: u32) -> CsVecViewI<'_, f32, u32> {
        self.0.outer_view(value as usize).expect("there is a row for every value")
    }

    pub fn cosine(&self, a: u32, b: u32) -> f32 {
        self.row(a).dot(self.row(b))
    }

    /// The same matrix stored by feature: for each, the values that hold it.
    pub fn postings(&self) -> CsMatI<f32, u32, usize> {
        self.0.to_other_storage()
    }
}

/// Each run as 16 bits a character, with a mark at the value's start and end.
fn grams(value: &str, length: usize) -> impl Iterator<Item = u64> {
    const MARK: u64 = 1;
    let length = if value.starts_with(is_unspaced) { 2 } else { length };
    let characters = value.chars().filter(|&c| c != ' ').map(|c| u64::from(c as u16));
    let mask = u64::MAX >> (64 - 16 * length);
    let runs = characters.chain([MARK]).scan(MARK, move |run, c| {
        *run = (*run << 16 | c) & mask;
        Some(*run)
    });
    runs.skip((length - 2).min(value.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;
    use crate::field::Cleaner;

    #[test]
    fn word_cosines_follow_the_smoothed_idf_formula() {
        let field = Field::sample(Cleaner::Of(Kind::Text), &["a b", "a c", "d"]);
        let (shared, own) = ((4.0_f32 / 3.0).ln() + 1.0, 2.0_f32.ln() + 1.0);
        let expected = shared.powi(2) / (shared.powi(2) + own.powi(2));
        assert!((Vectors::of_words(field.words(), None).cosine(0, 1) - expected).abs() < 1e-6);
        assert!((Vectors::of_words(field.words(), Some(1)).cosine(0, 1) - 1.0).abs() < 1e-6);
    }

    #[test]
    fn grams_ignore_spaces() {
        let field = Field::sample(Cleaner::Of(Kind::Text), &["blue sky", "bluesky", "x"]);
        let vectors = Vectors::of_grams(&field, 4);
        assert!((vectors.cosine(0, 1) - 1.0).abs() < 1e-6);
        assert!((vectors.cosine(2, 2) - 1.0).abs() < 1e-6);
    }
}
