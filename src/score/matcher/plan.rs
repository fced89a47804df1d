//! The part of matching that needs no trained model: which fields a config reads, and how records
//! are cleaned into profiles of those fields.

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

/// A complete config, with the recipe for cleaning each field that it reads.
#[derive(Clone)]
pub(crate) struct MatchPlan {
    config: Config,
    recipes: IndexSet<Recipe>,
}

/// Says which records share a profile, and so are matched as one.
pub(crate) enum Grouping<'a> {
    /// Every record has a profile of its own.
    EachRecord,
    /// Records that are equal after cleaning share a profile, except that the two records of a
    /// `decided` pair are kept apart.
    Copies { decided: &'a [RecordPair] },
    /// The profiles are given, each as the list of its records.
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

    /// Returns the recipe of every field, with the organisation's name first if there is one. Saved
    /// frequencies refer to a field by its position here, so changing the order needs a new
    /// [`CODE_VERSION`](super::CODE_VERSION).
    pub fn recipes(&self) -> &IndexSet<Recipe> {
        &self.recipes
    }

    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.recipes.iter().flatten()
    }

    /// Lists the input columns that matching reads, each once.
    pub fn columns(&self) -> Vec<String> {
        self.config.input_columns(self.readings().flat_map(|reading| &reading.columns))
    }

    /// Cleans a table's records into profiles. An organisation's record that has no name is emptied
    /// of all but its exact keys, so nothing else can match it.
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
            // A model imported from Splink counts term frequencies by record, so equal records must
            // not be collapsed.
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
