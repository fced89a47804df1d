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
use super::format::{self, Format};
use super::given::records::Decoded;
use super::given::state::{State, Trained, VersionId};
use super::pages::PageKind;
use super::runs::journal::Journal;
use crate::base::ids::RecordId;
use crate::base::packed::Strings;
use crate::base::seeded::hash_text;
use crate::io::table::{Decoder, Directory, RecordName, Table};
use crate::jobs::pipeline::Listener;
use crate::prepare::field::Frequencies;
use crate::score::matcher::{MatchPlan, Matcher};
use crate::{Error, Result};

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
    pub format: Format,
    saved: Saved,
}

/// The state and the types as they are in the database.
#[derive(Default)]
struct Saved {
    state: String,
    types: Vec<u8>,
    golden_columns: Vec<String>,
    /// Whether the views lag behind those types and columns.
    are_views_outdated: bool,
    /// The format whose indexes the tables have. None for a new store.
    indexed_format: Option<Format>,
}

fn no_store(store: &Store) -> Error {
    Error::call("there is no store here")
        .at(&store.address)
        .mend("make one with `onefold sync INPUT --store STORE`")
}

/// A hash of the last run. A store of the first format has none, and any write gives it one.
fn edition_of(database: &mut (dyn Database + 'static)) -> Result<u64> {
    let sql = "SELECT value FROM onefold_meta WHERE key = 'format_version'";
    let format = database.collect(sql, |row| Format::parse(row[0].text()))?.pop().flatten();
    if format == Some(Format::First) {
        return Ok(0);
    }
    // The time tells a store that was made anew from the one that it replaced.
    let sql = "SELECT run, happened_at, figures FROM onefold_runs ORDER BY run DESC LIMIT 1";
    let last = database.collect(sql, |row| {
        hash_text(&format!("{} {} {}", row[0].integer(), row[1].integer(), row[2].text()))
    })?;
    Ok(last.into_iter().sum())
}

impl<'a> Transaction<'a> {
    /// None if nothing has been synced to the store, and it is not to be created.
    pub fn find(store: &'a Store, access: Access) -> Result<Option<Self>> {
        if !access.may_create() && store.address.is_missing_file() {
            return Ok(None);
        }
        let database = store.address.begin(access, store.wait)?;
        let now = crate::base::clock::now();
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
            format: Format::LATEST,
            saved: Default::default(),
        };
        if tx.database.has_store()? {
            tx.read_state()?;
            tx.saved.indexed_format = Some(tx.format);
        } else if access.may_create() {
            tx.database.execute(&tables::definitions(tx.database.dialect(), tables::all()))?;
            tx.database.write(
                &META,
                Action::Insert,
                [row!["format_version", &*Format::LATEST.version()], row!["state", ""]],
            )?;
        } else {
            return Ok(None);
        }
        Ok(Some(tx))
    }

    pub fn open(store: &'a Store, access: Access) -> Result<Self> {
        Self::find(store, access)?.ok_or_else(|| no_store(store))
    }

    /// A number that every run changes. It is quick to find, because the state is left unparsed.
    pub fn edition(store: &Store) -> Result<u64> {
        let database = (!store.address.is_missing_file())
            .then(|| store.address.begin(Access::Read, store.wait));
        let mut database = database.ok_or_else(|| no_store(store))??;
        if !database.has_store()? {
            return Err(no_store(store));
        }
        edition_of(&mut *database)
    }

    /// The edition that this transaction sees.
    pub fn edition_read(&mut self) -> Result<u64> {
        edition_of(&mut *self.database)
    }

    pub fn upgrade_format(&mut self) -> Result<()> {
        format::upgrade(self)?;
        self.saved.are_views_outdated |= !views::are_complete(&mut *self.database)?;
        Ok(())
    }

    /// For when the tables have been changed beneath it.
    pub fn read_state_again(&mut self) -> Result<()> {
        let shown = (self.saved.types.clone(), self.saved.golden_columns.clone());
        self.frequencies = None;
        self.decoded = None;
        self.read_state()?;
        self.saved.are_views_outdated |=
            shown.0 != self.saved.types || shown.1 != self.saved.golden_columns;
        Ok(())
    }

    fn read_state(&mut self) -> Result<()> {
        let meta = self.database.collect("SELECT key, value FROM onefold_meta", |row| {
            (row[0].text().into(), row[1].text().into())
        })?;
        let mut meta: HashMap<String, String> = meta.into_iter().collect();
        let version = meta.remove("format_version").unwrap_or_default();
        self.format = Format::parse(&version).ok_or_else(|| {
            let problem =
                format!("the store's format_version {version} is unknown to this release");
            Error::input(problem).at(&self.store.address).mend("upgrade onefold")
        })?;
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
        self.saved.golden_columns = self.state.golden_columns();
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
        let golden_columns = self.state.golden_columns();
        self.saved.are_views_outdated |= golden_columns != self.saved.golden_columns;
        self.saved.golden_columns = golden_columns;
        Ok(())
    }

    pub fn commit(&mut self) -> Result<()> {
        self.write_state()?;
        let is_new = self.saved.indexed_format.is_none();
        if is_new {
            self.database.execute(&tables::indexes(self.database.dialect()))?;
        }
        if self.format > Format::First && self.saved.indexed_format < Some(Format::Second) {
            self.database.execute(tables::INDEXES_SINCE_VERSION_2)?;
        }
        if self.format > Format::First && self.saved.are_views_outdated {
            views::define(&mut *self.database, &self.state, is_new)?;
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
        let sources = self.records_called(name)?;
        Directory::new(sources, self.state.asked.sync.fold_id_case)
            .find(None, name.trim())
            .map_err(|error| error.at(&self.store.address))
    }

    /// Whether any record is written so, even if several are.
    pub fn has_record(&mut self, name: &str) -> Result<bool> {
        Ok(self.records_called(name)?.iter().any(|(_, found)| !found.is_empty()))
    }

    /// For each source, the records that a name may mean, by their ids.
    fn records_called(&mut self, name: &str) -> Result<Vec<(String, HashMap<String, RecordId>)>> {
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
        Ok(sources)
    }
}
