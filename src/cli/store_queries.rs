//! The commands that only read a store: `status`, `history`, `runs`, `feed` and `changes`.

use clap::Args;

use super::store::Place;
use super::tables::Destination;
use super::{Result, print_as};
use crate::Store;
use crate::config::OutputFormat;
use crate::io::table::write::ResultTable;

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
pub(super) struct Runs {
    #[command(flatten)]
    place: Place,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl Runs {
    pub fn run(self) -> Result {
        print_as(self.json, &Store::at(self.place.store).runs()?)
    }
}

#[derive(Args)]
pub(super) struct Feed {
    #[command(flatten)]
    place: Place,
    /// The last run that you have seen; after 0 comes everything
    #[arg(long, value_name = "RUN", default_value_t = 0)]
    since: u64,
    #[command(flatten)]
    destination: Destination,
}

impl Feed {
    pub fn run(self) -> Result {
        let feed = Store::at(self.place.store).feed(self.since)?;
        // JSON Lines is the default, because CSV would not replay exactly. It puts an apostrophe
        // before formulas, and cannot tell null from empty text.
        self.destination.write(&ResultTable::new("feed", feed, |_| None), OutputFormat::Jsonl)
    }
}

#[derive(Args)]
pub(super) struct Changes {
    #[command(flatten)]
    place: Place,
    /// The sync's number [default: the last that had an input]
    #[arg(long, value_name = "RUN")]
    run: Option<u64>,
    #[command(flatten)]
    destination: Destination,
}

impl Changes {
    pub fn run(self) -> Result {
        let changes = Store::at(self.place.store).changes(self.run)?;
        self.destination.write(&ResultTable::new("changes", changes, |_| None), OutputFormat::Csv)
    }
}
