//! Takes a complete config, and gives the fields that it reads and the way from records to them.

use indexmap::IndexSet;

use crate::Result;
use crate::base::ids::{RecordId, RecordPair};
use crate::base::packed::Lists;
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::prepare::field::{
    Profiles, Reading, Recipe, RecordFields, StandIns, key_recipes, recipe_of, type_recipe,
};
use crate::score::block::{self, KeyGenerator};
use crate::score::compare::{self, Comparers};

/// All of matching that needs no model.
#[derive(Clone)]
pub(crate) struct MatchPlan {
    config: Config,
    recipes: IndexSet<Recipe>,
}

/// Which records are to share a profile.
pub(crate) enum Grouping<'a> {
    EachRecord,
    /// Those that are equal after cleaning, but for the pairs that a person has decided on.
    Copies {
        decided: &'a [RecordPair],
    },
    /// These, in this order.
    Known(Lists<RecordId>),
}

impl MatchPlan {
    pub fn new(config: Config) -> Self {
        let name = config.organisation_columns().map(|names| recipe_of(&names[0], &config));
        let compared =
            config.comparisons.iter().flat_map(|comparison| compare::recipes(comparison, &config));
        let blocked = config.blocking.iter().flat_map(|rule| block::recipes(rule, &config));
        let for_clustering = type_recipe(&config.cluster).into_iter().chain(key_recipes(&config));
        let recipes =
            name.into_iter().chain(compared).chain(blocked).chain(for_clustering).collect();
        Self { config, recipes }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Every field, with the organisation's name first if there is one. Frequencies name a field by
    /// its position here, so another order needs a new [`CODE_VERSION`](super::CODE_VERSION).
    pub fn recipes(&self) -> &IndexSet<Recipe> {
        &self.recipes
    }

    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.recipes.iter().flatten()
    }

    /// The columns that are read, each once.
    pub fn columns(&self) -> Vec<String> {
        let columns: IndexSet<&String> =
            self.readings().flat_map(|reading| &reading.columns).collect();
        columns.into_iter().cloned().collect()
    }

    /// Cleans a table's records into profiles. An organisation without a name keeps only its exact
    /// keys.
    pub fn prepare(&self, table: &Table, grouping: Grouping) -> Result<Profiles> {
        let vocabulary = Vocabulary::new(&self.config.words);
        let mut cleaned = RecordFields::clean(table, self.recipes.clone(), &vocabulary)?;
        if self.config.organisation_names().is_some() {
            cleaned.empty_the_nameless(
                &StandIns::of(&self.config, &vocabulary),
                &Vec::from_iter(key_recipes(&self.config)),
            );
        }
        Ok(match grouping {
            Grouping::Known(records) => Profiles::restore(cleaned, records),
            // An imported model counts its term frequencies by record, so it must see every one.
            _ if self.config.is_imported() => Profiles::as_they_are(table, cleaned)?,
            Grouping::EachRecord => Profiles::new(table, cleaned, false, &[]),
            Grouping::Copies { decided } => Profiles::new(table, cleaned, true, decided),
        })
    }

    pub fn keys<'a>(&self, profiles: &'a Profiles) -> KeyGenerator<'a> {
        KeyGenerator::new(&self.config, profiles)
    }

    pub fn comparers<'a>(&self, profiles: &'a Profiles) -> Comparers<'a> {
        Comparers::new(&self.config, profiles)
    }
}
