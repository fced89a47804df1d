//! Takes the different texts of some queries, and gives the words that they add to names, those
//! that stand for an area, and the lengths at which they are cut.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use crate::base::ids::ValueId;
use crate::jobs::lookup::index::{AREA, Index};
use crate::prepare::field::WordTexts;

/// A name with less rarity than this may be in a query by chance.
const LEAST_RARITY: f32 = 0.7;
/// Beside fewer different names, a word may be part of a longer name that the register lacks.
const FEWEST_NAMES: usize = 3;

/// A word in a query.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    word: String,
    /// The rarest of the register's names that the query has letter for letter.
    name: Option<ValueId>,
    /// Whether the word is outside that.
    is_added: bool,
}

/// Sorted.
pub(super) struct Uses {
    all: Vec<Use>,
    /// How many queries have no name for each that has one.
    nameless_odds: f32,
}

impl Uses {
    pub fn of(texts: &[String], index: &Index) -> Self {
        let uses_in = |text: &String| {
            let query = index.query(text)?;
            let rarity = |positions: &Range<usize>| {
                query.words[positions.clone()].iter().map(|word| word.rarity).sum::<f32>()
            };
            let names = index
                .names
                .within(&query)
                .filter(|(positions, _)| rarity(positions) >= LEAST_RARITY);
            let (positions, name) =
                names.max_by(|a, b| rarity(&a.0).total_cmp(&rarity(&b.0))).unzip();
            let is_added = |at| positions.as_ref().is_none_or(|own| !own.contains(&at));
            let words = query.words.iter().enumerate();
            Some(Vec::from_iter(words.map(|(at, word)| Use {
                word: query.text(word).into(),
                name,
                is_added: is_added(at),
            })))
        };
        let by_query: Vec<Vec<Use>> = texts.par_iter().filter_map(uses_in).collect();
        let named =
            by_query.iter().filter(|uses| uses.iter().any(|own| own.name.is_some())).count();
        let nameless_odds = (by_query.len() - named) as f32 / named.max(1) as f32;
        let mut all = Vec::from_iter(by_query.into_iter().flatten());
        all.par_sort_unstable();
        Self { all, nameless_odds }
    }

    /// For each word, the share of the names that it comes with which do not hold it. Counting
    /// names and not queries keeps one busy supplier's words from looking optional.
    pub fn optional_words(&self) -> BTreeMap<String, f32> {
        let share = |uses: &[Use]| {
            let (nameless, named) = uses.split_at(uses.partition_point(|own| own.name.is_none()));
            let names = || named.chunk_by(|a, b| a == b).map(|same| &same[0]);
            let added = names().filter(|own| own.is_added).count();
            // A word that is mostly in queries without any name belongs to names that are not
            // listed.
            let expected = 2.0 * self.nameless_odds * (named.len() + 1) as f32;
            let unlisted = (nameless.len() as f32 - expected).max(0.0);
            let share = added as f32 / ((names().count() + 2) as f32 + unlisted);
            (added >= FEWEST_NAMES).then(|| (uses[0].word.clone(), (100.0 * share).round() / 100.0))
        };
        self.all.chunk_by(|a, b| a.word == b.word).filter_map(share).collect()
    }

    /// The added words that go with one area far more often than chance would have it.
    pub fn area_words(&self, index: &Index) -> BTreeMap<String, String> {
        const LEAST_SHARE: f64 = 0.85;
        const MOST_CHANCE: f64 = 1e-3;
        let areas = index.place_fields()[AREA];
        let area_of = |own: &Use| match index.names.holders[own.name.filter(|_| own.is_added)?] {
            [only] => areas.first(only),
            _ => None,
        };
        let placed = self
            .all
            .chunk_by(|a, b| a == b)
            .filter_map(|same| Some((&same[0].word, area_of(&same[0])?)));
        let mut placed = Vec::from_iter(placed);
        placed.sort_unstable();
        let mut totals = vec![0.0; areas.values.len()];
        placed.iter().for_each(|&(_, area)| totals[area] += 1.0);
        let implied = |uses: &[(&String, ValueId)]| {
            let most = uses.chunk_by(|a, b| a == b).max_by_key(|same| same.len())?;
            let (word, area) = most[0];
            let by_chance = (totals[area] / placed.len() as f64).powi(most.len() as i32);
            let is_clear =
                most.len() >= FEWEST_NAMES && most.len() as f64 >= LEAST_SHARE * uses.len() as f64;
            let is_usual = totals[area] > 0.5 * placed.len() as f64;
            (is_clear && !is_usual && by_chance < MOST_CHANCE)
                .then(|| (word.clone(), areas.values[area].to_owned()))
        };
        placed.chunk_by(|a, b| a.0 == b.0).filter_map(implied).collect()
    }
}

/// A field of fixed width shows as a length that far more texts have than the lengths around it.
pub(super) fn cut_widths(texts: &[String]) -> Vec<usize> {
    const WIDTHS: Range<usize> = 10..128;
    let mut counts = [0_usize; WIDTHS.end + 3];
    for text in texts {
        counts.get_mut(text.trim().chars().count()).into_iter().for_each(|count| *count += 1);
    }
    let is_cut = |&width: &usize| {
        let around = counts[width - 3] + counts[width - 2] + counts[width + 1] + counts[width + 2];
        let usual = (around as f64 / 4.0).max(1.0);
        counts[width] as f64 > 1.5 * usual + 4.0 * usual.sqrt() && counts[width] > counts[width + 1]
    };
    WIDTHS.filter(is_cut).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_width_shows_only_where_texts_pile_up() {
        let lengths = (0..900).map(|at| 8 + at % 30);
        let texts =
            |width: usize| Vec::from_iter(lengths.clone().map(|own| "é".repeat(own.min(width))));
        assert_eq!(cut_widths(&texts(24)), [24]);
        assert_eq!(cut_widths(&texts(99)), [0; 0]);
    }
}
