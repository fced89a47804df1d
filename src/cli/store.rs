//! The commands that write to a store: `sync`, `erase`, `undo` and `override`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::arguments::{Run, set};
use super::display::Display;
use super::review::user;
use super::usage::written_path;
use super::{Result, say};
use crate::{Job, Store};

#[derive(Args)]
pub(super) struct Place {
    /// A SQLite file or a postgres:// URL
    #[arg(long, value_name = "STORE", value_parser = written_path())]
    pub store: PathBuf,
}

#[derive(Args)]
struct Writer {
    #[command(flatten)]
    place: Place,
    /// How long to wait for another run on the store [default: 10]
    #[arg(long, value_name = "SECONDS")]
    wait: Option<u64>,
}

impl Writer {
    fn store(&self) -> Store {
        self.wait
            .map(Duration::from_secs)
            .into_iter()
            .fold(Store::at(&self.place.store), Store::wait)
    }
}

#[derive(Args)]
pub(super) struct Sync {
    /// Files, folders, globs, postgres:// URLs, or - for standard input. Without any,
    /// decisions and settings are applied
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    writer: Writer,
    /// Take each input for the whole of its source, and mark the records that it lacks as missing
    #[arg(long)]
    snapshot: bool,
    /// The date or time of the run, such as 2026-01-31 [default: now]
    #[arg(long, value_name = "DATE")]
    as_of: Option<String>,
    /// Take ids that differ only in letter case for one; a store's first run settles this
    #[arg(long)]
    fold_id_case: bool,
    /// Which of several different rows with one id to take [default: stop]
    #[arg(long, value_name = "WHICH", value_parser = ["first", "last"])]
    repeats: Option<String>,
    /// Train again on all records, or change to --model, and match them all again
    #[arg(long)]
    retrain: bool,
    /// Match all records again with the store's model and frequencies
    #[arg(long, conflicts_with = "retrain")]
    rematch: bool,
    /// Write the results and the changes into DIR, and leave the store as it was
    #[arg(long, conflicts_with = "to")]
    dry_run: bool,
    /// Pass the gates, and accept an earlier date or another id column
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    run: Run,
}

impl Sync {
    pub fn run(self) -> Result {
        let display = Display::new();
        let mut job = self.run.apply(Job::dedupe(self.run.reading.inputs(&self.inputs)))?;
        job = set(job, "sync.fold_id_case", self.fold_id_case.then_some(true));
        job = set(job, "sync.repeats", self.repeats);
        let mut sync = display.attend(job, &self.run).sync(self.writer.store());
        sync = sync
            .snapshot(self.snapshot)
            .retrain(self.retrain)
            .rematch(self.rematch)
            .force(self.force)
            .dry_run(self.dry_run)
            .keep_outcome(self.run.stdout.is_some());
        sync = self.as_of.into_iter().fold(sync, |sync, time| sync.as_of(time));
        sync = self.run.output.iter().fold(sync, |sync, folder| sync.write(folder));
        sync = self.run.to.iter().fold(sync, |sync, url| sync.write_tables(url));
        let synced = sync.run()?;
        synced.outcome.iter().try_for_each(|outcome| self.run.print_table(outcome))?;
        display.finish_sync(&synced, &self.run, self.dry_run);
        Ok(())
    }
}

#[derive(Args)]
pub(super) struct Erase {
    #[command(flatten)]
    writer: Writer,
    /// Records, each as ID or SOURCE:ID. Without any, an erasure that was held up is finished
    #[arg(value_name = "RECORD", allow_negative_numbers = true)]
    records: Vec<String>,
}

impl Erase {
    pub fn run(self) -> Result {
        self.writer.store().erase(&self.records)?;
        match &self.records[..] {
            [] => say("No record was named. Nothing is left of those erased before"),
            records => say(format_args!("Erased {}", records.join(", "))),
        }
        Ok(())
    }
}

#[derive(Args)]
pub(super) struct Undo {
    #[command(flatten)]
    writer: Writer,
}

impl Undo {
    pub fn run(self) -> Result {
        let display = Display::new();
        let undone = self.writer.store().undo_with(&(Box::new(display.listener()) as _))?;
        display.finish_undo(&undone);
        Ok(())
    }
}

#[derive(Args)]
pub(super) struct Override {
    #[command(flatten)]
    writer: Writer,
    /// The entity
    cluster_id: i64,
    /// One of its columns
    column: String,
    /// The value, which holds whatever its records say. A list is JSON, and "" empties it
    #[arg(required_unless_present = "clear", allow_negative_numbers = true)]
    value: Option<String>,
    /// Leave the value to the merge rules again
    #[arg(long, conflicts_with = "value")]
    clear: bool,
    /// Who sets it [default: your user name]
    #[arg(long, value_name = "NAME")]
    steward: Option<String>,
}

impl Override {
    pub fn run(self) -> Result {
        let Self { cluster_id, column, .. } = &self;
        let store = self.writer.store();
        let Some(value) = &self.value else {
            store.clear_override(*cluster_id, column)?;
            say(format_args!("`{column}` of entity {cluster_id} follows the merge rules again"));
            return Ok(());
        };
        let value = Some(&**value).filter(|value| !value.is_empty());
        store.override_value(
            *cluster_id,
            column,
            value,
            &self.steward.clone().unwrap_or_else(user),
        )?;
        say(format_args!("`{column}` of entity {cluster_id} is set, until you pass --clear"));
        Ok(())
    }
}
