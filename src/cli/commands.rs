//! The list of commands. Their doc comments are the text of `onefold --help`.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::arguments::{Reading, Run, destination};
use super::evaluate::Evaluate;
use super::explain::Explain;
use super::log::LogOptions;
use super::lookup::{Match, Serve};
use super::review::Review;
use super::store::{Erase, Override, Sync, Undo};
use super::store_queries::{Changes, Feed, History, Runs, Status};
use super::usage::written_path;

/// Finds the records that describe the same thing and folds them into one.
#[derive(Parser)]
#[command(name = "onefold", version)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,
    #[command(flatten)]
    pub(super) log: LogOptions,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Find duplicates within and across the inputs, and write one row per entity
    #[command(group(destination()))]
    Dedupe {
        /// Files, folders, globs, postgres:// URLs, or - for standard input; each is one source
        #[arg(required = true, value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        run: Run,
    },
    /// Match the records of one input with those of another
    #[command(group(destination()))]
    Link {
        /// The first source
        left: PathBuf,
        /// The second source
        right: PathBuf,
        /// Give each record at most one partner, for inputs without duplicates of their own
        #[arg(long)]
        one_to_one: bool,
        #[command(flatten)]
        run: Run,
    },
    /// Say which entry of a register each query is, if any
    Match(Match),
    /// Answer such queries over HTTP, as JSON and as a reconciliation service for OpenRefine
    Serve(Serve),
    /// Bring records into a store that remembers them, and match only what is new or changed
    Sync(Sync),
    /// Take back a store's last sync
    Undo(Undo),
    /// Set one value of an entity's golden record
    Override(Override),
    /// Show how many of a store's records have each status
    Status(Status),
    /// Show a stored record's versions and the decisions on it
    History(History),
    /// List the runs that have changed a store
    Runs(Runs),
    /// Give what has happened to a store's entities since a run, with their golden records
    Feed(Feed),
    /// Give again what a recent sync did with each record
    Changes(Changes),
    /// Remove records from a store, with their history
    Erase(Erase),
    /// Print the inferred config, commented and ready to edit
    Init {
        /// Files, folders, globs, postgres:// URLs, or - for standard input; each is one source
        #[arg(required = true, value_name = "INPUT")]
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Show why two records are, or are not, in one cluster or matched, or why a stored record moved
    Explain(Explain),
    /// Measure a run by an audit, known entities or labelled pairs, or compare it with another run
    Evaluate(Evaluate),
    /// Decide the doubtful pairs of a run or audit it, in a browser or through CSV
    Review(Review),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Write what training/ learns a name model from
    #[command(hide = true)]
    Examples {
        input: PathBuf,
        folder: PathBuf,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print what training/ learns the column model from, as a line of JSON for each input
    #[command(hide = true)]
    ColumnExamples {
        inputs: Vec<PathBuf>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Convert a model that Splink 4 or 5 saved into one for --model
    ImportSplink {
        /// The file that Splink saved
        #[arg(value_name = "MODEL.json")]
        saved: PathBuf,
        /// The file to write
        #[arg(short, long, value_name = "MODEL", value_parser = written_path())]
        output: PathBuf,
        /// What string distances count: DuckDB 1.x counted bytes, so choose that for a model
        /// trained there
        #[arg(long, value_name = "UNIT", default_value = "characters", value_parser = ["characters", "bytes"])]
        distances: String,
    },
}
