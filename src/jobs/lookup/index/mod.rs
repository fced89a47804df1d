//! Takes a register's entries and their config, and gives all that is known of them before any
//! query comes. Nothing here changes afterwards, so any number of threads may read it.

mod details;
mod names;
mod places;

use std::sync::{Arc, OnceLock};

pub(super) use details::Details;
pub(super) use names::Names;
pub(super) use places::{AREA, NamedPlace, Places, TOWN};

use super::entries::Entries;
use crate::base::ids::{EntityId, ProfileId};
use crate::config::{Config, Kind, Preset};
use crate::io::table::Texts;
use crate::jobs::pipeline::folder::Given;
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::prepare::field::{
    Cleaner, Field, Profiles, Query, Reading, Recipe, RecordFields, StandIns, name_recipe,
};
use crate::{Error, MatchModel, Result};

pub(super) struct Index {
    pub config: Config,
    pub entries: Entries,
    /// One for each record, in the order of their names.
    pub profiles: Profiles,
    /// By profile.
    pub entry_of: Vec<EntityId>,
    pub names: Names,
    pub places: Places,
    /// The columns of names, the subject first, and those of towns and of wider areas.
    pub name_columns: Vec<String>,
    pub place_columns: [Vec<String>; 2],
    /// The subject's values, as they were written.
    pub captions: Texts,
    /// By entry, what it is called.
    entry_names: Texts,
    pub pool: Arc<rayon::ThreadPool>,
    pub given: Given<MatchModel>,
    vocabulary: Vocabulary,
    stand_ins: StandIns,
    recipes: [Recipe; 4],
    /// Queries are mostly bare names, so these wait for the first that is not.
    details: OnceLock<Arc<Details>>,
}

impl Index {
    pub fn new(entries: Entries, config: Config, pool: Arc<rayon::ThreadPool>) -> Result<Self> {
        let name_columns = config.organisation_columns().map(Vec::from).ok_or_else(|| {
            Error::config("no column of the register is compared as an organisation's name")
                .mend("name one with --subject; match people and products with `onefold link`")
        })?;
        let addresses = config.comparisons.iter().filter(|own| own.preset == Some(Preset::Place));
        let towns = addresses.flat_map(|own| &own.columns);
        let towns = towns.filter(|column| config.kind_of(column) == Kind::Town).cloned().collect();
        let place_columns = [towns, config.matching.areas.clone().unwrap_or_default()];
        // Places are looked for among a query's words, so they must be cleaned as those are.
        let [towns, areas] = place_columns.each_ref().map(|columns: &Vec<String>| {
            columns
                .iter()
                .map(|own| Reading::new(own, Cleaner::Of(Kind::OrganisationName)))
                .collect()
        });
        let [names, forms] =
            [None, Some(Cleaner::LegalForm)].map(|own| name_recipe(&name_columns, &config, own));
        let recipes = [names, forms, towns, areas];

        let vocabulary = Vocabulary::new(&config.words);
        let records = &entries.records;
        let cleaned = RecordFields::clean(records, recipes.clone().into(), &vocabulary)?;
        let profiles = Profiles::new(records, cleaned, false, &[]);
        let entry_of = Vec::from_iter(profiles.records.iter().map(|rows| entries.of_row[rows[0]]));
        Ok(Self {
            names: Names::new(&profiles[&recipes[0]], &entry_of),
            places: Places::new([&profiles[&recipes[2]], &profiles[&recipes[3]]]),
            captions: records.texts(&name_columns[0])?,
            entry_names: entries.names(&name_columns[0])?,
            stand_ins: StandIns::of(&config, &vocabulary),
            details: OnceLock::new(),
            given: Given { config: None, model: None },
            config,
            entries,
            profiles,
            entry_of,
            name_columns,
            place_columns,
            pool,
            vocabulary,
            recipes,
        })
    }

    pub fn name_field(&self) -> &Field {
        self.profiles.field(0)
    }

    pub fn form_field(&self) -> &Field {
        self.profiles.field(1)
    }

    pub fn place_fields(&self) -> [&Field; 2] {
        [&self.profiles[&self.recipes[2]], &self.profiles[&self.recipes[3]]]
    }

    /// None for a text that names nobody.
    pub fn query(&self, raw: &str) -> Option<Query<'_>> {
        Query::of(raw, &self.vocabulary, self.name_field().words(), &self.names.word_numbers)
            .filter(|query| !self.stand_ins.contains(&query.text))
    }

    /// What an entry is called.
    pub fn caption(&self, entry: EntityId) -> &str {
        self.entry_names.get(entry.index()).unwrap_or_default()
    }

    pub fn profiles_of(&self, entry: EntityId) -> impl Iterator<Item = ProfileId> {
        self.profiles.ids().filter(move |&profile| self.entry_of[profile] == entry)
    }

    /// Every column that a query may have a value for.
    pub fn columns(&self) -> Vec<String> {
        let compared = self.config.comparisons.iter().flat_map(|own| &own.columns);
        let all = compared.chain(&self.place_columns[AREA]).cloned();
        all.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// Threads that ask at once each build them. To wait for another could deadlock, as a thread
    /// that waits in a pool takes up other work.
    pub fn details(&self) -> Result<Arc<Details>> {
        if let Some(known) = self.details.get() {
            return Ok(known.clone());
        }
        let build =
            || Details::new(&self.config, &self.entries.records, &self.profiles, &self.entry_of);
        let built = self.pool.install(build)?;
        Ok(self.details.get_or_init(|| Arc::new(built)).clone())
    }
}
