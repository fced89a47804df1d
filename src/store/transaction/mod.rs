//! One transaction on a store, with the store's state in memory.
//!
//! Every command works through one of these, and none of its changes show until
//! [`commit`](Transaction::commit). Opening one refuses a store that a later release wrote.

pub(super) mod format;
pub(super) mod journal;
pub(super) mod pages;
pub(super) mod records;

use std::sync::Arc;

use foldhash::HashMap;

use format::Format;
use journal::Journal;
use pages::PageKind;
use records::{Decoded, FetchedVersions};

use super::Store;
use super::db::tables::{self, META};
use super::db::{Access, Action, Database, row, views};
use super::given::state::{State, Trained};
use crate::base::ids::RecordId;
use crate::base::seeded::hash_text;
use crate::config::AliasList;
use crate::jobs::pipeline::Listener;
use crate::prepare::field::Frequencies;
use crate::score::matcher::{MatchPlan, Matcher};
use crate::{Error, Result};

pub(super) struct Transaction<'a> {
    pub store: &'a Store,
    pub database: Box<dyn Database>,
    pub access: Access,
    pub state: State,
    /// The time of the run, in seconds since 1970.
    pub now: i64,
    pub frequencies: Option<Arc<Frequencies>>,
    /// The records that were last read with all their columns.
    pub decoded: Option<Decoded>,
    fetched: FetchedVersions,
    /// The source of each new record that is being matched, and so has no row in the database yet.
    pub arriving: HashMap<RecordId, String>,
    /// The last plan that was asked for, which keeps its index of aliases.
    plan: Option<MatchPlan>,
    pub listener: Option<&'a Listener>,
    /// How many texts this run has had to embed.
    pub embedded: usize,
    pub journal: Journal,
    pub format: Format,
    saved: Saved,
}

/// The state and the column types as the database has them, by which a commit tells what it must
/// write.
#[derive(Default)]
struct Saved {
    state: String,
    types: Vec<u8>,
    golden_columns: Vec<String>,
    aliases: Option<AliasList>,
    /// Whether columns have changed since the views were defined.
    are_views_outdated: bool,
    /// The format for which the database's indexes were made, or `None` for a new store.
    indexed_format: Option<Format>,
}

fn no_store(store: &Store) -> Error {
    Error::call("there is no store here")
        .at(&store.address)
        .mend("make one with `onefold sync INPUT --store STORE`")
}

/// Returns a hash of the last run. A store of the first format has no runs and gives 0, until any
/// write upgrades it.
fn edition_of(database: &mut (dyn Database + 'static)) -> Result<u64> {
    let sql = "SELECT value FROM onefold_meta WHERE key = 'format_version'";
    let format = database.collect(sql, |row| Format::parse(row[0].text()))?.pop().flatten();
    if format == Some(Format::First) {
        return Ok(0);
    }
    // The run's time is hashed too, so that a store which was deleted and made again counts as
    // changed.
    let sql = "SELECT run, happened_at, figures FROM onefold_runs ORDER BY run DESC LIMIT 1";
    let last = database.collect(sql, |row| {
        hash_text(&format!("{} {} {}", row[0].integer(), row[1].integer(), row[2].text()))
    })?;
    Ok(last.into_iter().sum())
}

impl<'a> Transaction<'a> {
    /// Begins a transaction. Returns `None` if there is no store yet and the `access` does not
    /// allow making one.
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
            fetched: FetchedVersions::default(),
            arriving: HashMap::default(),
            plan: None,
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

    /// Returns a number that changes with every run. It is quick, because it does not parse the
    /// state.
    pub fn edition(store: &Store) -> Result<u64> {
        let database = (!store.address.is_missing_file())
            .then(|| store.address.begin(Access::Read, store.wait));
        let mut database = database.ok_or_else(|| no_store(store))??;
        if !database.has_store()? {
            return Err(no_store(store));
        }
        edition_of(&mut *database)
    }

    /// Returns the [`edition`](Self::edition) of the store as this transaction sees it.
    pub fn edition_read(&mut self) -> Result<u64> {
        edition_of(&mut *self.database)
    }

    pub fn upgrade_format(&mut self) -> Result<()> {
        self.saved.are_views_outdated |= self.format < Format::LATEST;
        format::upgrade(self)?;
        self.saved.are_views_outdated |= !views::are_complete(&mut *self.database)?;
        Ok(())
    }

    /// Reads the state again, after an undo has rewound the tables beneath this transaction.
    pub fn read_state_again(&mut self) -> Result<()> {
        let shown = (self.saved.types.clone(), self.saved.golden_columns.clone());
        self.frequencies = None;
        self.decoded = None;
        self.fetched = FetchedVersions::default();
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
        // The version is checked first, because a later release's state may not parse at all.
        State::refuse_newer(&self.saved.state).map_err(|error| error.at(&self.store.address))?;
        let state = serde_json::from_str(&self.saved.state).ok().and_then(|mut state: State| {
            state.schema.set_types(&self.saved.types)?;
            state.trained.as_ref()?.scores.model.check().ok().map(|()| state)
        });
        let error = || Error::database("the store's state is damaged").at(&self.store.address);
        self.state = state.ok_or_else(|| error().mend("restore it from a backup"))?;
        self.saved.golden_columns = self.state.golden_columns();
        self.saved.aliases = None;
        if self.state.asked.rules.aliases.is_some() {
            let list = postcard::from_bytes(&self.read_whole(PageKind::Aliases)?).ok();
            let error =
                || Error::database("the store's aliases are damaged").at(&self.store.address);
            self.saved.aliases =
                Some(list.ok_or_else(|| error().mend("restore it from a backup"))?);
            self.state.attach_aliases(&self.saved.aliases);
        }
        Ok(())
    }

    /// Writes the state, the aliases and the column types, if they have changed.
    pub fn write_state(&mut self) -> Result<()> {
        let aliases = self.state.asked.rules.alias_list.clone();
        if aliases != self.saved.aliases {
            let bytes = aliases.as_ref().map(postcard::to_stdvec).transpose();
            self.write_whole_undoably(
                PageKind::Aliases,
                &bytes.map_err(Error::internal)?.unwrap_or_default(),
            )?;
            self.saved.aliases = aliases;
        }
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

    /// Returns the error for an index that does not fit the records. Retraining mends that, by
    /// making the index again.
    pub fn damaged(&self) -> Error {
        let error = Error::database("the store's index is damaged").at(&self.store.address);
        error.mend("make it anew with `onefold sync --retrain`")
    }

    pub fn frequencies(&mut self) -> Result<Arc<Frequencies>> {
        if self.frequencies.is_none() {
            self.frequencies = Frequencies::from_bytes(self.read_whole(PageKind::Frequencies)?);
        }
        self.frequencies.clone().ok_or_else(|| self.damaged())
    }

    pub fn replace_frequencies(&mut self, frequencies: &Frequencies) -> Result<()> {
        self.frequencies = Some(frequencies.frozen());
        self.write_whole(PageKind::Frequencies, &frequencies.to_bytes())
    }

    /// Returns a matcher with the store's model and frequencies.
    pub fn matcher(&mut self) -> Result<Matcher> {
        let (plan, frequencies) = (self.plan()?, self.frequencies()?);
        Ok(Matcher::new(plan, self.trained()?.scores.model.clone(), Some(frequencies)))
    }

    /// Returns the plan of the store's config.
    pub fn plan(&mut self) -> Result<MatchPlan> {
        let kept = self.plan.take();
        let config = self.trained()?.config();
        let plan = kept
            .filter(|plan| plan.config() == config)
            .unwrap_or_else(|| MatchPlan::new(config.clone()));
        Ok(self.plan.insert(plan).clone())
    }
}
