//! The index of a register: everything that can be prepared before any query arrives. The index
//! never changes afterwards, so any number of threads may read it.

mod countries;
mod details;
mod names;
mod places;

use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;

pub(super) use countries::{Countries, NamedCountry};
pub(super) use details::Details;
pub(super) use names::Names;
pub(super) use places::{AREA, NamedPlace, Places, TOWN};

use super::entries::Entries;
use super::rules::EntryMarks;
use crate::base::ids::{EntityId, ProfileId};
use crate::config::{Config, Kind, Preset};
use crate::io::table::Texts;
use crate::jobs::pipeline::folder::Given;
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::prepare::field::{
    Cleaner, Field, Profiles, Query, Reading, Recipe, RecordFields, StandIns, mark_recipes,
    name_recipe,
};
use crate::prepare::infer;
use crate::{Error, MatchModel, Result};

pub(super) struct Index {
    pub config: Config,
    pub entries: Entries,
    /// One profile for each of the register's records, sorted by name.
    pub profiles: Profiles,
    /// The entry that each profile belongs to.
    pub entry_of: Vec<EntityId>,
    pub names: Names,
    pub places: Places,
    pub countries: Countries,
    pub marks: EntryMarks,
    /// The columns that hold names. The first is the subject, which holds an entry's main name.
    pub name_columns: Vec<String>,
    /// The columns that hold towns, and then the columns that hold wider areas.
    pub place_columns: [Vec<String>; 2],
    /// Each record's main name, as it was written.
    pub captions: Texts,
    /// Each entry's main name, as it was written.
    entry_names: Texts,
    pub pool: Arc<rayon::ThreadPool>,
    pub given: Given<MatchModel>,
    pub vocabulary: Vocabulary,
    stand_ins: StandIns,
    /// The positions of the fields of towns and of wider areas.
    place_positions: [usize; 2],
    /// The index of values other than names. Most queries are bare names, so it is built only when
    /// a query first needs it.
    details: OnceLock<Arc<Details>>,
}

impl Index {
    pub fn new(entries: Entries, config: Config, pool: Arc<rayon::ThreadPool>) -> Result<Self> {
        let name_columns = config.organisation_columns().map(Vec::from).ok_or_else(|| {
            Error::config("no column of the register is compared as an organisation's name")
                .mend("name one with --subject; match people and products with `onefold link`")
        })?;
        let addresses =
            config.comparisons.iter().filter(|comparison| comparison.preset == Some(Preset::Place));
        let towns = addresses.flat_map(|comparison| &comparison.columns);
        let towns = towns.filter(|column| config.kind_of(column) == Kind::Town).cloned().collect();
        let place_columns = [towns, config.matching.areas.clone().unwrap_or_default()];
        // Places are looked for among the words of a query's name, so they must be cleaned in the
        // same way as names are.
        let [towns, areas] = place_columns.each_ref().map(|columns: &Vec<String>| {
            columns
                .iter()
                .map(|column| Reading::new(column, Cleaner::Of(Kind::OrganisationName)))
                .collect()
        });
        let [names, forms] = [None, Some(Cleaner::LegalForm)]
            .map(|cleaner| name_recipe(&name_columns, &config, cleaner));
        let recipes = [names, forms, towns, areas];

        let vocabulary = Vocabulary::of(&config);
        let records = &entries.records;
        let read: IndexSet<Recipe> = recipes.iter().cloned().chain(mark_recipes(&config)).collect();
        let place_positions = [2, 3].map(|at| read.get_index_of(&recipes[at]).unwrap_or(at));
        let cleaned = RecordFields::clean(records, read, &vocabulary)?;
        let profiles = Profiles::new(records, cleaned, false, &[]);
        let entry_of = Vec::from_iter(profiles.records.iter().map(|rows| entries.of_row[rows[0]]));
        Ok(Self {
            names: Names::new(&profiles[&recipes[0]], &entry_of, config.scale),
            places: Places::new([&profiles[&recipes[2]], &profiles[&recipes[3]]]),
            countries: Countries::new(
                records,
                &profiles,
                &place_columns[AREA],
                &config,
                &vocabulary,
            )?,
            marks: EntryMarks::new(&config, &profiles, &entry_of, entries.len()),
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
            place_positions,
        })
    }

    pub fn name_field(&self) -> &Field {
        self.profiles.field(0)
    }

    pub fn form_field(&self) -> &Field {
        self.profiles.field(1)
    }

    pub fn place_fields(&self) -> [&Field; 2] {
        self.place_positions.map(|position| self.profiles.field(position))
    }

    /// Asks the processor to load what weighing the names of some profiles will read.
    pub fn prefetch(&self, profiles: &[ProfileId]) {
        self.name_field().prefetch_words(profiles);
        let [towns, areas] = self.place_fields();
        [self.name_field(), self.form_field(), towns, areas]
            .into_iter()
            .for_each(|field| field.prefetch(profiles));
    }

    /// Cleans a text into a query. Returns `None` if the text holds no name, or only a placeholder
    /// for one.
    pub fn query(&self, raw: &str) -> Option<Query<'_>> {
        Query::of(raw, &self.vocabulary, self.name_field().words(), &self.names.word_numbers)
            .filter(|query| !self.stand_ins.contains(&query.text))
    }

    /// Returns an entry's name as it was written.
    pub fn caption(&self, entry: EntityId) -> &str {
        self.entry_names.get(entry.index()).unwrap_or_default()
    }

    pub fn profiles_of(&self, entry: EntityId) -> impl Iterator<Item = ProfileId> {
        self.profiles.ids().filter(move |&profile| self.entry_of[profile] == entry)
    }

    /// Returns every column of the register that a query may give a value for.
    pub fn columns(&self) -> Vec<String> {
        infer::columns_of_queries(&self.config)
    }

    /// Returns the column in which a query gives its name. If the register's names are derived,
    /// this is the first column that they are computed from.
    pub fn subject(&self) -> String {
        self.config.input_column(&self.name_columns[0])
    }

    /// Returns the index of values other than names, and builds it on first use.
    ///
    /// If several threads ask at once, each builds a copy. Waiting for another thread could
    /// deadlock, because a thread that waits inside the pool takes up other work.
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
