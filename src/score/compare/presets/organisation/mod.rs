//! Takes two organisations' names, and gives a level by how likely they are to be of one.
//!
//! A name model scores the [`features`] of the pair with its [`trees`], and the score's band is the
//! level ([`learned`]). Without a name model the level is the [`shape`] of the difference.

mod difference;
mod features;
mod further;
mod learned;
mod setting;
mod shape;
mod spelling;
mod trees;

pub(crate) use features::Features;
pub(in crate::score::compare) use spelling::Spelling;
pub(in crate::score::compare) use trees::score;

use super::{Definition, Stated};
use crate::config::{Config, Preset};
use crate::prepare::field::{Cleaner, Counted, Field, Owners, Recipe, Word};
use crate::score::compare::{Comparer, Prior};

pub(super) struct OrganisationName;

impl Definition for OrganisationName {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let place =
            stated.config.comparisons.iter().find(|other| other.preset == Some(Preset::Place));
        let address = place.map_or(Vec::new(), |place| super::recipes(place, stated.config));
        let mut recipes = vec![stated.names(None), stated.names(Some(Cleaner::LegalForm))];
        recipes.extend(stated.config.name_model().map(|_| stated.names(Some(Cleaner::Bracketed))));
        [recipes, address].concat()
    }

    fn bind<'a>(
        &self,
        fields: &[&'a Field],
        config: &Config,
        owners: &Owners,
    ) -> Box<dyn Comparer + 'a> {
        let (names, forms) = (fields[0], fields[1]);
        // The frequencies must have the words, even if no pair needs them yet.
        names.words();
        match config.name_model() {
            Some(model) => {
                let mentions =
                    features::Mentions::new(names, forms, fields[2], &fields[3..], owners);
                Box::new(learned::Learned::new(model, mentions))
            }
            None => Box::new(shape::Shapes {
                names,
                further: further::FurtherNames::new(names),
                forms,
                address: fields[2..].to_vec(),
            }),
        }
    }

    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        match stated.learned_prior(chance) {
            Some(prior) => learned::prior(prior),
            None => shape::prior(),
        }
    }
}

/// For each word, how many parties have it in their names.
fn owners_per_word(names: &Field, owners: &Owners) -> Vec<u32> {
    let words = names.words();
    let words_of = |profile| names.first(profile).map_or(&[][..], |name| &words.of_value[name]);
    let numbers = |profile| words_of(profile).iter().map(|word| word.number);
    let count = || (owners.count(words.len(), numbers), 0);
    names.counts(Counted::OwnersPerWord, words.len(), |word| words.hash(word), count).0
}

/// A name is as common as its rarest word.
fn holders(names: &Field, owners: &Owners) -> Vec<u32> {
    holders_by_word(names, &owners_per_word(names, owners))
}

fn holders_by_word(names: &Field, owners_per_word: &[u32]) -> Vec<u32> {
    let rarest =
        |name: &[Word]| name.iter().map(|word| owners_per_word[word.number as usize]).min();
    names.words().of_value.iter().map(|name| rarest(name).unwrap_or(1).max(1)).collect()
}
