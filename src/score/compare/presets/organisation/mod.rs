//! The `organisation_name` preset, which judges how likely two names are to be one organisation's.
//!
//! A name model's [`trees`] score the [`features`] of the pair, and [`learned`] turns the score
//! into a level. A saved model that has no name model is scored by [`shape_levels`] instead.

mod borrowed;
mod difference;
mod features;
mod further;
mod learned;
mod meaning;
mod rules;
mod setting;
mod shape;
mod shape_levels;
mod spelling;
mod trees;
mod word_classes;

pub(crate) use features::Features;
pub(in crate::score::compare) use spelling::Spelling;
pub(in crate::score::compare) use trees::{LANES, score_together};

use borrowed::BorrowedNames;

use super::{Definition, Stated};
use crate::config::{Comparison, Config, NameModelChoice, Preset};
use crate::prepare::field::{Cleaner, Counted, Field, Owners, Recipe, Word};
use crate::score::compare::{Comparer, Level, Order, Prior};
use crate::{Error, Result};

/// Gives the latest name model to a config that is about to train, unless it names one or compares
/// no organisations' names. Returns an error if the config pins an m or a u by the name of a shape
/// that is no level of the name model, such as `siblings`.
///
/// This is not for the config of a saved model, which must keep the levels that it was trained on.
pub(crate) fn choose_name_model(config: &mut Config) -> Result<()> {
    if config.organisation_names().is_none() {
        return Ok(());
    }
    let choice = config.model.name_model.get_or_insert(NameModelChoice::LATEST);
    let [levels, shapes] = [learned::level_names(choice.model()), shape::Shape::names()]
        .map(|names| Vec::from_iter(names.into_iter().map(|name| name.label)));
    let compares_names =
        |comparison: &&Comparison| comparison.preset == Some(Preset::OrganisationName);
    for comparison in config.comparisons.iter().filter(compares_names) {
        let mut pinned = comparison.m.keys().chain(comparison.u.keys());
        if let Some(shape) = pinned.find(|level| shapes.contains(level) && !levels.contains(level))
        {
            let error = Error::config(format!(
                "`{shape}` cannot be pinned, because training compares names with a name model, \
                 which has no such level"
            ));
            return Err(error.at(format!("comparison `{}`", comparison.name())).mend(format!(
                "remove it from `m` and `u`, or pin one of `{}`",
                levels.join("`, `")
            )));
        }
    }
    Ok(())
}

pub(super) struct OrganisationName;

impl Definition for OrganisationName {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let forms = stated.names(Some(Cleaner::LegalForm));
        let mut recipes = vec![stated.names(None), forms.clone()];
        if stated.config.name_model().is_some() {
            recipes.extend([stated.names(Some(Cleaner::Bracketed)), forms[..1].to_vec()]);
        }
        [recipes, stated.fields_of(Preset::Place)].concat()
    }

    fn bind<'a>(
        &self,
        fields: &[&'a Field],
        config: &Config,
        owners: &Owners,
    ) -> Box<dyn Comparer + 'a> {
        let (names, forms) = (fields[0], fields[1]);
        // This call counts the words. A store keeps the counts, so they are needed even if no pair
        // is compared.
        names.words();
        match config.name_model() {
            Some(model) => {
                let (bracketed, main_forms, address) = (fields[2], fields[3], &fields[4..]);
                let borrowed = BorrowedNames::new(names, [main_forms, forms], address, owners);
                let profiles = features::ProfileNames::new(
                    names,
                    forms,
                    bracketed,
                    address,
                    borrowed,
                    owners,
                    &config.words,
                );
                Box::new(learned::Learned::new(model, profiles))
            }
            None => Box::new(shape_levels::Shapes {
                names,
                further: further::FurtherNames::new(names),
                forms,
                address: fields[2..].to_vec(),
            }),
        }
    }

    fn prior(&self, stated: Stated, chance: &[f64]) -> Prior {
        match stated.config.name_model().zip(stated.learned_prior(chance)) {
            Some((model, prior)) => learned::prior(model, prior),
            // Training always has a name model. Only the export of examples for a new name model
            // asks without one, and it has no use for the names' prior.
            None => stated.usual_prior(chance),
        }
    }

    /// A respelt name is neither closer nor looser than one with other words, so the two kinds of
    /// band are ranked apart.
    fn order(&self, levels: &[String]) -> Order {
        let last = levels.len() - 1;
        let ranking = |kind: &str| {
            let bands = (1..last).filter(|&level| levels[level].starts_with(kind));
            Vec::from_iter([0].into_iter().chain(bands).chain([last]))
        };
        Order::of_positions(&[learned::RESPELT, learned::ALIKE].map(ranking))
    }
}

/// Returns, for each word, how many parties have it in their names.
fn owners_per_word(names: &Field, owners: &Owners) -> Vec<u32> {
    let words = names.words();
    let words_of = |profile| names.first(profile).map_or(&[][..], |name| &words.of_value[name]);
    let numbers = |profile| words_of(profile).iter().map(|word| word.number);
    let count = || (owners.count(words.len(), numbers), 0);
    names.counts(Counted::OwnersPerWord, words.len(), |word| words.hash(word), count).0
}

/// Returns, for each name, how many parties could have it by chance. A name counts as being as
/// common as its rarest word.
fn holders_of_names(names: &Field, owners_per_word: &[u32]) -> Vec<u32> {
    let rarest =
        |name: &[Word]| name.iter().map(|word| owners_per_word[word.number as usize]).min();
    names.words().of_value.iter().map(|name| rarest(name).unwrap_or(1).max(1)).collect()
}
