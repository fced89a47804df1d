//! Takes a store's address, and gives one transaction on it with its state read.
//!
//! All that a command changes goes through one of these, and none of it shows until
//! [`commit`](Transaction::commit). A store of a later release is refused as it opens.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};

use foldhash::HashMap;

use super::Store;
use super::db::tables::{self, META, RECORDS, VERSIONS};
use super::db::{Access, Action, Database, row, views};
use super::given::records::Decoded;
use super::given::state::{State, Trained, VersionId};
use super::pages::PageKind;
use super::runs::journal::Journal;
use crate::field::Frequencies;
use crate::ids::RecordId;
use crate::matcher::{MatchPlan, Matcher};
use crate::packed::Strings;
use crate::pipeline::Listener;
use crate::seeded::hash_text;
use crate::table::{Decoder, Directory, RecordName, Table};
use crate::{Error, Result};

/// Of the tables and the state: what a store was given. What is derived has a version of its own.
const FORMAT_VERSION: &str = "2";
/// It had no runs, golden records or overrides, and is upgraded by the first run that writes to it.
const FIRST_FORMAT_VERSION: &str = "1";

pub(super) struct Transaction<'a> {
    pub store: &'a Store,
    pub database: Box<dyn Database>,
    pub access: Access,
    pub state: State,
    /// The time of the run.
    pub now: i64,
    pub frequencies: Option<Arc<Frequencies>>,
    /// The records that were last read with all their columns.
    pub decoded: Option<Decoded>,
    pub listener: Option<&'a Listener>,
    /// How many texts this run has had to embed.
    pub embedded: usize,
    pub journal: Journal,
    /// Whether the store lacks the tables of the second format.
    pub is_of_first_format: bool,
    saved: Saved,
}

/// The state and the types as they are in the database.
#[derive(Default)]
struct Saved {
    state: String,
    types: Vec<u8>,
    /// Whether the views lag behind those types.
    are_views_outdated: bool,
    /// The format whose indexes the tables have, if any.
    indexed_format: u8,
}

fn no_store(store: &Store) -> Error {
    Error::call("there is no store here")
        .at(&store.address)
        .mend("make one with `onefold sync INPUT --store STORE`")
}

impl<'a> Transaction<'a> {
    /// None if nothing has been synced to the store, and it is not to be created.
    pub fn find(store: &'a Store, access: Access) -> Result<Option<Self>> {
        if !access.may_create() && store.address.is_missing_file() {
            return Ok(None);
        }
        let database = store.address.begin(access, store.wait)?;
        let now = crate::clock::now();
        let mut tx = Self {
            store,
            database,
            access,
            state: State::default(),
            now,
            frequencies: None,
            decoded: None,
            listener: None,
            embedded: 0,
            journal: Journal::default(),
            is_of_first_format: false,
            saved: Default::default(),
        };
        if tx.database.has_store()? {
            tx.read_state()?;
            tx.saved.indexed_format = if tx.is_of_first_format { 1 } else { 2 };
        } else if access.may_create() {
            tx.database.execute(&tables::definitions(tx.database.dialect(), tables::all()))?;
            tx.database.write(
                &META,
                Action::Insert,
                [row!["format_version", FORMAT_VERSION], row!["state", ""]],
            )?;
        } else {
            return Ok(None);
        }
        Ok(Some(tx))
    }

    pub fn open(store: &'a Store, access: Access) -> Result<Self> {
        Self::find(store, access)?.ok_or_else(|| no_store(store))
    }

    /// A hash of the state, which is left unparsed.
    pub fn edition(store: &Store) -> Result<u64> {
        let database = (!store.address.is_missing_file())
            .then(|| store.address.begin(Access::Read, store.wait));
        let mut database = database.ok_or_else(|| no_store(store))??;
        if !database.has_store()? {
            return Err(no_store(store));
        }
        let sql = "SELECT value FROM onefold_meta WHERE key = 'state'";
        Ok(database.collect(sql, |row| hash_text(row[0].text()))?.pop().unwrap_or_default())
    }

    /// The edition that this transaction began with.
    pub fn edition_read(&self) -> u64 {
        hash_text(&self.saved.state)
    }

    /// Gives a store of the first format the tables that it lacks, empty.
    pub fn upgrade_format(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_of_first_format) {
            self.database
                .execute(&tables::definitions(self.database.dialect(), tables::SINCE_VERSION_2))?;
            let version = [row!["format_version", FORMAT_VERSION]];
            self.database.write(&META, Action::Update(&["value"]), version)?;
        }
        self.saved.are_views_outdated |= !views::are_complete(&mut *self.database)?;
        Ok(())
    }

    /// For when the tables have been changed beneath it.
    pub fn read_state_again(&mut self) -> Result<()> {
        let types = self.saved.types.clone();
        self.frequencies = None;
        self.decoded = None;
        self.read_state()?;
        self.saved.are_views_outdated |= types != self.saved.types;
        Ok(())
    }

    fn read_state(&mut self) -> Result<()> {
        let meta = self.database.collect("SELECT key, value FROM onefold_meta", |row| {
            (row[0].text().into(), row[1].text().into())
        })?;
        let mut meta: HashMap<String, String> = meta.into_iter().collect();
        let version = meta.remove("format_version").unwrap_or_default();
        self.is_of_first_format = version == FIRST_FORMAT_VERSION;
        if version != FORMAT_VERSION && !self.is_of_first_format {
            let error = Error::input(format!(
                "the store's format_version {version} is unknown to this release"
            ));
            return Err(error.at(&self.store.address).mend("upgrade onefold"));
        }
        self.saved.state = meta.remove("state").unwrap_or_default();
        self.saved.types = self.read_whole(PageKind::Types)?;
        // Before the rest is read, which a later release may have changed too.
        State::refuse_newer(&self.saved.state).map_err(|error| error.at(&self.store.address))?;
        let state = serde_json::from_str(&self.saved.state).ok().and_then(|mut state: State| {
            state.schema.set_types(&self.saved.types)?;
            state.trained.as_ref()?.scores.model.check().ok().map(|()| state)
        });
        let error = || Error::database("the store's state is damaged").at(&self.store.address);
        self.state = state.ok_or_else(|| error().mend("restore it from a backup"))?;
        Ok(())
    }

    /// Writes what has changed of it.
    pub fn write_state(&mut self) -> Result<()> {
        let state = serde_json::to_string(&self.state).map_err(Error::internal)?;
        if state != self.saved.state {
            self.write_undoably(&META, Action::Update(&["value"]), [row!["state", &*state]])?;
            self.saved.state = state;
        }
        let types = self.state.schema.types_as_bytes()?;
        if types != self.saved.types {
            self.write_whole_undoably(PageKind::Types, &types)?;
            self.saved.types = types;
            self.saved.are_views_outdated = true;
        }
        Ok(())
    }

    pub fn commit(&mut self) -> Result<()> {
        self.write_state()?;
        let is_new = self.saved.indexed_format == 0;
        if is_new {
            self.database.execute(&tables::indexes(self.database.dialect()))?;
        }
        if self.saved.indexed_format < 2 && !self.is_of_first_format {
            self.database.execute(tables::INDEXES_SINCE_VERSION_2)?;
        }
        if self.saved.are_views_outdated && !self.is_of_first_format {
            views::define(&mut *self.database, &self.state.schema, is_new)?;
        }
        self.database.commit()
    }

    pub fn trained(&self) -> Result<&Trained> {
        self.state.trained.as_ref().ok_or_else(|| Error::internal("the store has no model"))
    }

    /// The error for an index that does not fit the records, from which it can be made again.
    pub fn damaged(&self) -> Error {
        let error = Error::database("the store's index is damaged").at(&self.store.address);
        error.mend("make it anew with `onefold sync --retrain`")
    }

    pub fn frequencies(&mut self) -> Result<Arc<Frequencies>> {
        if self.frequencies.is_none() {
            self.frequencies = Frequencies::from_bytes(&self.read_whole(PageKind::Frequencies)?);
        }
        self.frequencies.clone().ok_or_else(|| self.damaged())
    }

    pub fn replace_frequencies(&mut self, frequencies: &Frequencies) -> Result<()> {
        self.frequencies = Some(frequencies.frozen());
        self.write_whole(PageKind::Frequencies, &frequencies.to_bytes())
    }

    /// With the store's model and frequencies.
    pub fn matcher(&mut self) -> Result<Matcher> {
        let frequencies = self.frequencies()?;
        let trained = self.trained()?;
        Ok(Matcher::new(
            MatchPlan::new(trained.config().clone()),
            trained.scores.model.clone(),
            Some(frequencies),
        ))
    }

    /// A row for each of some versions, in the columns that are `wanted`.
    pub fn table(
        &mut self,
        versions: &[VersionId],
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Table> {
        let mut sorted: Vec<(VersionId, u32)> = versions.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        let mut found = Vec::with_capacity(versions.len());
        let decoder = self.state.schema.decoder(wanted);
        let keys = sorted.iter().map(|&(version, _)| row![version]);
        let (sender, parts) = mpsc::channel();
        // Rows are decoded on other threads while the next are read.
        rayon::in_place_scope(|scope| {
            let decode = |start: usize, texts: Strings| {
                let (sender, decoder) = (sender.clone(), &decoder);
                scope.spawn(move |_| _ = sender.send((start, decoder.split(texts.iter()))));
            };
            let mut texts = Strings::default();
            self.database
                .find(&VERSIONS, &["version"], keys, &["version", "data"], |row| {
                    found.push((row[0].id::<VersionId>(), found.len() as u32));
                    texts.push(row[1].text());
                    if texts.len() == Decoder::AT_ONCE {
                        decode(found.len() - texts.len(), std::mem::take(&mut texts));
                    }
                })
                .map(|()| decode(found.len() - texts.len(), texts))
        })?;
        if found.len() != versions.len() {
            return Err(self.damaged());
        }
        found.sort_unstable();
        let mut order = vec![0; versions.len()];
        sorted.iter().zip(found).for_each(|(&(_, row), (_, at))| order[row as usize] = at);
        let parts = BTreeMap::from_iter(parts.try_iter()).into_values().collect::<Result<Vec<_>>>();
        let table = parts.and_then(|parts| decoder.join(&parts, &order));
        let mut table = table.map_err(|error| error.at(&self.store.address))?;
        table.date_order = self.state.asked.input.date_order.or(self.state.date_order);
        Ok(table)
    }

    pub fn names(&mut self, records: &[RecordId]) -> Result<Vec<RecordName>> {
        let names = self.known_names(records.iter().copied())?;
        records
            .iter()
            .map(|record| names.get(record).cloned().ok_or_else(|| self.damaged()))
            .collect()
    }

    /// Those of the records that have not been erased.
    pub fn known_names(
        &mut self,
        records: impl Iterator<Item = RecordId>,
    ) -> Result<HashMap<RecordId, RecordName>> {
        let mut names = HashMap::default();
        let needs_source = self.state.id_columns.len() > 1;
        let keys = records.map(|record| row![record]);
        self.database.find(&RECORDS, &["record"], keys, &["record", "source", "id"], |row| {
            names.insert(
                row[0].id::<RecordId>(),
                RecordName { source: row[1].text().into(), id: row[2].text().into(), needs_source },
            );
        })?;
        Ok(names)
    }

    /// The number of the record that is written as `ID` or `SOURCE:ID`.
    pub fn record(&mut self, name: &str) -> Result<RecordId> {
        let name = name.trim();
        let is_folded = self.state.asked.sync.fold_id_case;
        let mut sources = Vec::new();
        for source in self.state.id_columns.keys() {
            let ids =
                [Some(name), name.strip_prefix(source).and_then(|rest| rest.strip_prefix(':'))];
            let ids: Vec<String> = ids
                .into_iter()
                .flatten()
                .map(|id| if is_folded { id.to_lowercase() } else { id.into() })
                .collect();
            let keys = ids.iter().map(|id| row![&**id, &**source]);
            let mut found = HashMap::default();
            self.database.find(&RECORDS, &["id", "source"], keys, &["id", "record"], |row| {
                found.insert(row[0].text().to_owned(), row[1].id());
            })?;
            sources.push((source.clone(), found));
        }
        Directory::new(sources, is_folded)
            .find(None, name)
            .map_err(|error| error.at(&self.store.address))
    }
}
