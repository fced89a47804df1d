//! Learns the habits of a file's queries: the words that they add to names, such as "invoice"; the
//! words that stand for an area, such as "usa"; and the lengths at which they are cut short.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use crate::base::ids::ValueId;
use crate::jobs::lookup::index::{AREA, Index};
use crate::prepare::field::WordTexts;

/// A name counts as found in a query only if its words' rarities add up to this much. A commoner
/// name could be there by chance.
const LEAST_RARITY: f32 = 0.7;
/// A word must be added to this many different names before anything is learned of it. With fewer,
/// the word may just be part of a longer name that the register lacks.
const FEWEST_NAMES: usize = 3;

/// One occurrence of a word in a query.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    word: String,
    /// The rarest of the register's names that the query contains letter for letter, if there is
    /// any.
    name: Option<ValueId>,
    /// Whether the word lies outside the name that was found in the query.
    is_added: bool,
}

/// Every occurrence of a word in a sample of queries, sorted by word and then by name.
pub(super) struct Uses {
    uses: Vec<Use>,
    /// The number of queries in which no name was found, divided by the number in which one was.
    nameless_odds: f32,
}

impl Uses {
    pub fn of(texts: &[&str], index: &Index) -> Self {
        let uses_in = |text: &&str| {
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
            let is_added = |position| {
                positions.as_ref().is_none_or(|name_words| !name_words.contains(&position))
            };
            let words = query.words.iter().enumerate();
            Some(Vec::from_iter(words.map(|(position, word)| Use {
                word: query.text(word).into(),
                name,
                is_added: is_added(position),
            })))
        };
        let by_query: Vec<Vec<Use>> = texts.par_iter().filter_map(uses_in).collect();
        let named =
            by_query.iter().filter(|uses| uses.iter().any(|usage| usage.name.is_some())).count();
        let nameless_odds = (by_query.len() - named) as f32 / named.max(1) as f32;
        let mut uses = Vec::from_iter(by_query.into_iter().flatten());
        uses.par_sort_unstable();
        Self { uses, nameless_odds }
    }

    /// Returns how optional each word is: of the names that appear in a query with the word, the
    /// share that do not themselves contain it. Names are counted rather than queries, so that the
    /// words in one busy supplier's queries do not look optional.
    pub fn optional_words(&self) -> BTreeMap<String, f32> {
        let share = |uses: &[Use]| {
            let (nameless, named) =
                uses.split_at(uses.partition_point(|usage| usage.name.is_none()));
            let names = || named.chunk_by(|a, b| a == b).map(|same| &same[0]);
            let added = names().filter(|usage| usage.is_added).count();
            // A word that appears mostly in queries where no name was found probably belongs to
            // names that the register lacks. Such uses lower its share.
            let expected = 2.0 * self.nameless_odds * (named.len() + 1) as f32;
            let unlisted = (nameless.len() as f32 - expected).max(0.0);
            let share = added as f32 / ((names().count() + 2) as f32 + unlisted);
            (added >= FEWEST_NAMES).then(|| (uses[0].word.clone(), (100.0 * share).round() / 100.0))
        };
        self.uses.chunk_by(|a, b| a.word == b.word).filter_map(share).collect()
    }

    /// Returns the words that queries add to the names of one area far more often than chance would
    /// explain, each with that area.
    pub fn area_words(&self, index: &Index) -> BTreeMap<String, String> {
        const LEAST_SHARE: f64 = 0.85;
        const MOST_CHANCE: f64 = 1e-3;
        let areas = index.place_fields()[AREA];
        let area_of =
            |usage: &Use| match index.names.holders[usage.name.filter(|_| usage.is_added)?] {
                [only] => areas.first(only),
                _ => None,
            };
        let placed = self
            .uses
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

/// Returns the lengths at which texts seem to have been cut by a field of fixed width. Far more
/// texts have such a length than have the lengths just above or below it.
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
        let lengths = (0..900).map(|number| 8 + number % 30);
        let texts = |width: usize| {
            Vec::from_iter(lengths.clone().map(|length| "é".repeat(length.min(width))))
        };
        assert_eq!(cut_widths(&texts(24)), [24]);
        assert_eq!(cut_widths(&texts(99)), [0; 0]);
    }
}
