//! A rough measure of how alike two organisations' names are, at a twentieth of the cost of judging
//! them. It never enters a weight. It serves to tell which pairs are not worth judging.

use rayon::prelude::*;

use crate::base::ids::{ProfileId, ValueId};
use crate::base::packed::prefetch;
use crate::prepare::field::{Field, Word, gram_hashes};

/// The share of a name's words that another name has is measured in this many steps.
const STEPS_OF_WORDS: f32 = 4.0;
/// The share of a name's letter triples that another name has is measured in this many steps.
const STEPS_OF_SPELLING: u32 = 8;

/// A bit for each of a name's letter triples, by its hash.
type Triples = [u64; 4];

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Likeness {
    /// How much of the lesser name, by the rarity of its words, the other name has.
    words: u8,
    /// How many of the shorter name's letter triples the other name has.
    spelling: u8,
    /// Whether the profiles have a name in common, be it only a former or a trading name.
    share_a_name: bool,
}

pub(crate) struct LikenessGauge<'a> {
    names: &'a Field,
    triples: Vec<Triples>,
}

impl<'a> LikenessGauge<'a> {
    pub(super) fn new(names: &'a Field) -> Self {
        let triples_of = |name: ValueId| {
            let mut triples = Triples::default();
            for hash in gram_hashes(&names.values[name], 3) {
                triples[hash as usize / 64 % triples.len()] |= 1 << (hash % 64);
            }
            triples
        };
        Self { names, triples: ValueId::par_all(names.values.len()).map(triples_of).collect() }
    }

    /// Asks the processor to load what [`Self::measure`] reads about some profiles.
    pub fn prefetch(&self, profiles: &[ProfileId]) {
        let names = profiles.iter().filter_map(|&profile| self.names.first(profile));
        names.for_each(|name| prefetch(&self.triples, name.index()));
        self.names.prefetch_words(profiles);
    }

    /// Measures two profiles' first names. Returns `None` unless both have a name.
    pub fn measure(&self, left: ProfileId, right: ProfileId) -> Option<Likeness> {
        let names = [self.names.first(left)?, self.names.first(right)?];
        let [a, b] = names.map(|name| &self.names.words().of_value[name]);
        let rarity = |words: &[Word]| words.iter().map(|word| word.rarity).sum::<f32>();
        let is_in_b = |word: &Word| b.iter().fold(false, |is, it| is | (it.number == word.number));
        let shared: f32 = a.iter().map(|word| f32::from(is_in_b(word)) * word.rarity).sum();

        let common = |a: &Triples, b: &Triples| -> u32 {
            a.iter().zip(b).map(|(a, b)| (a & b).count_ones()).sum()
        };
        let [of_a, of_b] = names.map(|name| &self.triples[name]);
        let fewest = common(of_a, of_a).min(common(of_b, of_b)).max(1);
        Some(Likeness {
            words: (STEPS_OF_WORDS * shared / rarity(a).min(rarity(b))) as u8,
            spelling: (STEPS_OF_SPELLING * common(of_a, of_b) / fewest) as u8,
            share_a_name: self.names.agree(left, right)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::Cleaner;

    #[test]
    fn a_misspelling_shows_in_the_letters_and_a_longer_name_in_the_words() {
        let names = ["Kestrel Valves", "Kestrell Valvez", "Kestrel Valves Norte", "Orr Dental", ""];
        let names = Field::sample(Cleaner::Of(Kind::OrganisationName), &names);
        let gauge = LikenessGauge::new(&names);
        let steps = [1, 2, 3, 4].map(|other| {
            gauge.measure(ProfileId(0), ProfileId(other)).map(|it| (it.words, it.spelling >= 4))
        });
        assert_eq!(steps, [Some((0, true)), Some((4, true)), Some((0, false)), None]);
    }
}
