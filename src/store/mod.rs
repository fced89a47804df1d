//! Takes batches of records, and keeps them with their entities and decisions from run to run.
//!
//! What a store was [`given`] is kept apart from the [`index`] that is derived from it, so that the
//! index can be made again whenever cleaning changes ([`migrate`]). A [`sync`] takes a batch in
//! ([`ingest`]), matches what is new ([`incremental`]) or everything ([`rematch`]), and writes the
//! [`entities`]. It is one transaction on a [`db`], so it happens whole or not at all.

mod db;
mod entities;
mod given;
mod incremental;
mod index;
mod ingest;
mod job;
mod migrate;
mod pages;
mod query;
mod rematch;
mod sync;
mod transaction;

use std::path::PathBuf;
use std::time::Duration;

use db::tables::{DECISIONS, RECORDS, VERSIONS};
use db::{Access, Action, Address, row};
use given::decisions::StoredDecisions;
use index::vectors;
pub use job::{SyncJob, Synced};
pub use query::counts::Counts;
pub use query::history::History;
use query::run::load_run;
use transaction::Transaction;

use crate::ids::RecordId;
use crate::pipeline::Stages;
use crate::warehouse::Server;
use crate::{Error, Job, Result, SavedRun};

/// Where records are kept between runs of [`Job::sync`]. It connects for each thing that it is
/// asked.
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
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct Store {
    address: Address,
    wait: Duration,
}

impl Store {
    /// The path of a SQLite file, or a `postgres://` URL. The first sync makes the store.
    pub fn at(place: impl Into<PathBuf>) -> Self {
        let place = place.into();
        let url = place.to_str().filter(|text| Server::is_url(text)).map(Server::at);
        Self {
            address: url.map_or(Address::File(place), Address::Postgres),
            wait: Duration::from_secs(10),
        }
    }

    /// How long to wait for another writer, before failing as [`Busy`](crate::ErrorKind::Busy).
    /// The default is ten seconds.
    #[must_use]
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait, ..self }
    }

    /// How many records have each status.
    pub fn counts(&self) -> Result<Counts> {
        Counts::of(&mut Transaction::open(self, Access::Read)?)
    }

    /// A number that changes whenever its records or its clusters do. It is quick to ask for.
    pub(crate) fn edition(&self) -> Result<u64> {
        Transaction::edition(self)
    }

    /// All that the store knows of a record, which is written as `ID` or `SOURCE:ID`.
    pub fn history(&self, record: &str) -> Result<History> {
        History::of(&mut Transaction::open(self, Access::Read)?, record)
    }

    /// The whole store as a run, to explain, evaluate or review. A review's decisions go to the
    /// store.
    pub fn run(&self) -> Result<SavedRun> {
        let mut tx = Transaction::open(self, Access::Read)?;
        let config = tx.trained()?.config().clone();
        load_run(&mut tx, config)
    }

    /// Removes records with their history and the decisions on them, and clusters what they leave
    /// again.
    ///
    /// If the database still holds copies of their values afterwards, that is an error, which a
    /// later call finishes even without any records.
    pub fn erase(&self, records: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let mut tx = Transaction::open(self, Access::Write)?;
        let erased: Vec<RecordId> =
            records.into_iter().map(|name| tx.record(name.as_ref())).collect::<Result<_>>()?;
        let job = Job::dedupe([]);
        let mut stages = Stages::new(&job.listener);
        migrate::migrate(&mut tx, &mut stages)?;
        for (table, column) in [
            (&RECORDS, "record"),
            (&VERSIONS, "record"),
            (&DECISIONS, "earlier"),
            (&DECISIONS, "later"),
        ] {
            tx.database.write(
                table,
                Action::Delete(column),
                erased.iter().map(|&record| row![record]),
            )?;
        }
        let stored_decisions = StoredDecisions::read(&mut tx)?;
        incremental::update(&mut tx, &Default::default(), &stored_decisions, &erased, &mut stages)?;
        let config = tx.trained()?.config().clone();
        if config.semantic.is_some() {
            // Only all the records can say which texts are left.
            let left = load_run(&mut tx, config.clone())?.profiles;
            vectors::replace(&mut tx, &config, &left)?;
        }
        tx.commit()?;
        tx.database.scrub().map_err(|error| {
            let problem = error.problem();
            Error::database(format!(
                "the records are erased, but their values remain in the database's files: {problem}"
            ))
            .at(&self.address)
            .mend(
                "once that is mended, finish with `onefold erase --store STORE`, naming no record",
            )
        })
    }
}
