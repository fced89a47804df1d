//! Takes the arguments of `sync`, `status`, `history` and `erase`, and gives them to a store.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::arguments::{Run, set, written_path};
use super::display::Display;
use super::{Result, print_as, say};
use crate::{Job, Store};

#[derive(Args)]
struct Place {
    /// A SQLite file or a postgres:// URL
    #[arg(long, value_name = "STORE", value_parser = written_path())]
    store: PathBuf,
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
pub(super) struct Status {
    #[command(flatten)]
    place: Place,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl Status {
    pub fn run(self) -> Result {
        print_as(self.json, &Store::at(self.place.store).counts()?)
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
        let mut sync = job.on_progress(display.listener()).sync(self.writer.store());
        sync = sync
            .snapshot(self.snapshot)
            .retrain(self.retrain)
            .rematch(self.rematch)
            .force(self.force)
            .dry_run(self.dry_run);
        sync = self.as_of.into_iter().fold(sync, |sync, time| sync.as_of(time));
        sync = self.run.output.iter().fold(sync, |sync, folder| sync.write(folder));
        sync = self.run.to.iter().fold(sync, |sync, url| sync.write_tables(url));
        display.finish_sync(&sync.run()?, &self.run, self.dry_run);
        Ok(())
    }
}

#[derive(Args)]
pub(super) struct History {
    #[command(flatten)]
    place: Place,
    /// A record, as ID or SOURCE:ID
    #[arg(value_name = "RECORD", allow_negative_numbers = true)]
    record: String,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl History {
    pub fn run(self) -> Result {
        print_as(self.json, &Store::at(self.place.store).history(&self.record)?)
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
