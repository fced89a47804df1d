//! A store keeps records with their entities and decisions from run to run, so that cluster ids
//! last and a nightly job matches only what is new.
//!
//! What a store was [`given`] is kept apart from the [`index`] that is derived from it, so that the
//! index can be made again whenever cleaning changes ([`migrate`]).
//!
//! A [`sync`] takes a batch in ([`ingest`]), matches what is new ([`incremental`]) or everything
//! ([`rematch`]), and writes the [`entities`] and their [`golden`] records. It is one
//! [`transaction`] on a [`db`], so it happens whole or not at all. It is also one of the store's
//! numbered [`runs`], which [`undo`] can take back.

mod db;
mod entities;
mod erase;
mod given;
mod golden;
mod incremental;
mod index;
mod ingest;
mod job;
mod judging;
mod learning;
mod migrate;
mod query;
mod rematch;
mod runs;
mod sync;
mod synced;
mod transaction;
mod undo;

use std::path::PathBuf;
use std::time::Duration;

use polars::prelude::DataFrame;

use db::{Access, Address};
use given::overrides;
use golden::Touched;
pub use job::SyncJob;
pub use query::counts::Counts;
pub use query::history::History;
pub use query::moves::Moves;
use query::run::load_run;
pub use runs::log::RunLog;
use runs::{Command, Run};
pub use synced::Synced;
use transaction::Transaction;
pub use undo::Undone;

use crate::base::ids::ClusterId;
use crate::io::warehouse::Server;
use crate::jobs::pipeline::{Listener, Stages};
use crate::{Job, Result, SavedRun};

/// A database that keeps records between runs of [`Job::sync`]. Each method opens a connection of
/// its own.
///
/// ```
/// use onefold::polars::df;
/// use onefold::{Input, Job, Store};
///
/// # let scratch = tempfile::tempdir()?;
/// # let file = scratch.path().join("firms.db");
/// let store = Store::at(file);
/// let monday = df!("id" => [1, 2], "name" => ["Alderney Valves Ltd", "Brook Dental Care"])?;
/// Job::dedupe([Input::frame(monday)]).sync(store.clone()).run()?;
///
/// let tuesday = df!("id" => [2, 3], "name" => ["Brook Dental Care", "Orr Tapley & Sons"])?;
/// let synced = Job::dedupe([Input::frame(tuesday)]).sync(store.clone()).snapshot(true).run()?;
/// assert_eq!([synced.new, synced.unchanged, synced.missing], [1, 1, 1]);
/// assert_eq!(store.counts()?.records, 3);
///
/// assert_eq!(store.undo()?.records, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Store {
    address: Address,
    wait: Duration,
}

impl Store {
    /// Names a store by the path of a SQLite file, or by a `postgres://` URL. The first sync makes
    /// the store.
    pub fn at(place: impl Into<PathBuf>) -> Self {
        let place = place.into();
        let url = place.to_str().filter(|text| Server::is_url(text)).map(Server::at);
        Self {
            address: url.map_or(Address::File(place), Address::Postgres),
            wait: Duration::from_secs(10),
        }
    }

    /// Sets how long to wait for another writer, before failing as
    /// [`Busy`](crate::ErrorKind::Busy). The default is ten seconds.
    #[must_use]
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    /// Counts the store's records by status.
    pub fn counts(&self) -> Result<Counts> {
        Counts::of(&mut Transaction::open(self, Access::Read)?)
    }

    /// Returns a number that changes with every run, by which a server can cheaply tell that it
    /// must read the store again.
    pub(crate) fn edition(&self) -> Result<u64> {
        Transaction::edition(self)
    }

    /// Returns all that the store knows of a record, which is written as `ID` or `SOURCE:ID`.
    pub fn history(&self, record: &str) -> Result<History> {
        History::of(&mut Transaction::open(self, Access::Read)?, record)
    }

    /// Opens the whole store as a run, to explain, evaluate or review. A review's decisions go to
    /// the store.
    pub fn run(&self) -> Result<SavedRun> {
        let mut tx = Transaction::open(self, Access::Read)?;
        let config = tx.trained()?.config().clone();
        load_run(&mut tx, config)
    }

    /// Removes records with their history and the decisions on them, and clusters the rest of their
    /// entities again. A record that an undo took out can be erased too, since its values stay in
    /// the files until then.
    ///
    /// If the database still holds copies of the values afterwards, that is an error. A later call
    /// finishes the erasure, even if it names no record.
    pub fn erase(&self, records: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let records = Vec::from_iter(records);
        erase::erase(self, &Vec::from_iter(records.iter().map(AsRef::as_ref)))
    }

    /// Takes back the last sync: its records, cluster ids, config and model. Decisions, overrides
    /// and erasures stay, and the ids that the sync gave out never go to other entities. Up to
    /// `undo_depth` syncs can be undone, as set in `[sync]`.
    pub fn undo(&self) -> Result<Undone> {
        self.undo_with(&Job::dedupe([]).listener)
    }

    pub(crate) fn undo_with(&self, listener: &Listener) -> Result<Undone> {
        undo::undo(self, listener)
    }

    /// Sets one value of an entity's golden record, whatever its records say now or later. `None`
    /// empties the value, and a list is given as JSON.
    pub fn override_value(
        &self,
        cluster_id: i64,
        column: &str,
        value: Option<&str>,
        steward: &str,
    ) -> Result<()> {
        self.amend_overrides(cluster_id, |tx, id| overrides::set(tx, id, column, value, steward))
    }

    /// Removes an override, so that the merge rules choose the column's value again.
    pub fn clear_override(&self, cluster_id: i64, column: &str) -> Result<()> {
        self.amend_overrides(cluster_id, |tx, id| overrides::clear(tx, id, column))
    }

    fn amend_overrides(
        &self,
        cluster_id: i64,
        amend: impl FnOnce(&mut Transaction, ClusterId) -> Result<()>,
    ) -> Result<()> {
        let id = ClusterId(cluster_id.try_into().map_err(|_| overrides::no_entity(cluster_id))?);
        let mut tx = Transaction::open(self, Access::Write)?;
        let mut run = Run::begin(&mut tx, Command::Override)?;
        amend(&mut tx, id)?;
        let touched = Touched { ids: vec![id], ..Touched::default() };
        run.finish(&mut tx, touched, &mut Stages::new(&Job::dedupe([]).listener))?;
        tx.commit()
    }

    /// Lists the commands that have changed the store.
    pub fn runs(&self) -> Result<RunLog> {
        RunLog::of(&mut Transaction::open(self, Access::Read)?)
    }

    /// Returns what has happened to entities in the runs after `since_run`; 0 gives everything.
    ///
    /// `event` is `created`, `updated` or `split_from`, with the entity's golden record, or else
    /// `merged_into` or `retired`. Applying the rows in order, by `cluster_id`, rebuilds the view
    /// `golden`.
    pub fn feed(&self, since_run: u64) -> Result<DataFrame> {
        golden::feed::read(&mut Transaction::open(self, Access::Read)?, since_run)
    }

    /// Returns the [`Synced::changes`] of a recent run, or else of the last sync that had an input.
    pub fn changes(&self, run: Option<u64>) -> Result<DataFrame> {
        runs::changes::read(&mut Transaction::open(self, Access::Read)?, run)
    }

    /// Explains each time that a record moved to another entity. The record is written as `ID` or
    /// `SOURCE:ID`.
    pub fn moves(&self, record: &str) -> Result<Moves> {
        Moves::of(&mut Transaction::open(self, Access::Read)?, record)
    }
}
