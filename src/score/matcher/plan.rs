//! The part of matching that needs no trained model: which fields a config reads, and how records
//! are cleaned into profiles of those fields.

use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;

use crate::Result;
use crate::base::ids::{RecordId, RecordPair};
use crate::base::packed::Lists;
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::prepare::field::{
    Profiles, Reading, Recipe, RecordFields, StandIns, is_of_marks, key_recipes, mark_recipes,
    recipe_of, type_recipe,
};
use crate::score::block::{self, KeyGenerator};
use crate::score::compare::{self, Comparers};

/// A complete config, with the recipe for cleaning each field that it reads.
#[derive(Clone)]
pub(crate) struct MatchPlan {
    config: Config,
    recipes: IndexSet<Recipe>,
    /// The vocabulary is kept once it is made, because indexing many aliases takes a while.
    vocabulary: Arc<OnceLock<Vocabulary>>,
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
        let evidence = name.into_iter().chain(compared).chain(blocked).chain(for_clustering);
        let recipes = evidence.chain(mark_recipes(&config)).collect();
        Self { config, recipes, vocabulary: Arc::default() }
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

    /// Returns the recipes of the fields that are compared or counted, which marks never are.
    pub fn evidence(&self) -> impl Iterator<Item = &Recipe> {
        self.recipes.iter().filter(|recipe| !is_of_marks(recipe))
    }

    pub fn readings(&self) -> impl Iterator<Item = &Reading> {
        self.recipes.iter().flatten()
    }

    /// Lists the input columns that matching reads, each once.
    pub fn columns(&self) -> Vec<String> {
        self.config.input_columns(self.readings().flat_map(|reading| &reading.columns))
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        // It is made before the lock is taken. A thread that waits inside the pool takes up other
        // work, which might ask for the vocabulary too.
        self.vocabulary.get().unwrap_or_else(|| {
            let made = Vocabulary::of(&self.config);
            self.vocabulary.get_or_init(|| made)
        })
    }

    /// Cleans a table's records into profiles. An organisation's record that has no name is emptied
    /// of all but its exact keys and marks, so nothing else can match it.
    pub fn prepare(&self, table: &Table, grouping: Grouping) -> Result<Profiles> {
        let vocabulary = self.vocabulary();
        let mut cleaned = RecordFields::clean(table, self.recipes.clone(), vocabulary)?;
        if self.config.organisation_names().is_some() {
            cleaned.empty_the_nameless(
                &StandIns::of(&self.config, vocabulary),
                &Vec::from_iter(key_recipes(&self.config).chain(mark_recipes(&self.config))),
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
