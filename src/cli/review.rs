//! The `review` command, which lets a person decide pairs in a browser or through a CSV file.

use std::env;
use std::net::{Ipv4Addr, TcpListener};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::json;

use super::log::{self, Level};
use super::usage::written_path;
use super::{Result, say};
use crate::jobs::pipeline::RunKind;
use crate::web::review::Reviewed;
use crate::{ExportedAliases, Matches, SavedRun, Store};

#[derive(Args)]
pub(super) struct Review {
    /// The folder of a run
    #[arg(value_name = "DIR", required_unless_present = "store")]
    folder: Option<PathBuf>,
    /// A store to review in place of a folder; the next sync obeys the decisions
    #[arg(long, value_name = "STORE", conflicts_with = "folder")]
    store: Option<PathBuf>,
    /// How long an answer waits for a sync that is writing to the store [default: 10]
    #[arg(long, value_name = "SECONDS", requires = "store")]
    wait: Option<u64>,
    /// Where answers are kept [default: DIR/decisions.csv or the store; DIR/audit.csv for an audit]
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// The name that decisions are saved under [default: your user name]
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
    /// In place of the queue, draw about 200 pairs across the whole range of weights
    #[arg(long)]
    calibrate: bool,
    /// In place of the queue, draw pairs from which `evaluate --audit` can tell the run's accuracy
    #[arg(long, conflicts_with_all = ["calibrate", "import"])]
    audit: bool,
    /// How many pairs to draw [default: 200], or to export from the head of the queue [default:
    /// all]
    #[arg(long, value_name = "N", conflicts_with = "import")]
    count: Option<NonZeroUsize>,
    /// Draw another audit [default: the config's seed]
    #[arg(long, value_name = "N", requires = "audit")]
    seed: Option<u64>,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N", group = "way")]
    port: Option<u16>,
    /// Write the undecided pairs to a new CSV file, and serve nothing
    #[arg(long, value_name = "FILE", group = "way", value_parser = written_path())]
    export: Option<PathBuf>,
    /// Write the decisions to a new CSV file for --aliases, and serve nothing
    #[arg(long, value_name = "FILE", group = "way", value_parser = written_path())]
    #[arg(conflicts_with_all = ["calibrate", "audit", "count"])]
    export_aliases: Option<PathBuf>,
    /// Add the labels in a file of exported pairs to the decisions, and serve nothing
    #[arg(long, value_name = "FILE", group = "way", conflicts_with = "calibrate")]
    import: Option<PathBuf>,
}

/// Returns the login name, under which a decision or an override is kept if no other name is given.
pub(super) fn user() -> String {
    env::var("USER").or_else(|_| env::var("USERNAME")).unwrap_or("unknown".into())
}

impl Review {
    pub fn run(self) -> Result {
        let folder = self.folder.unwrap_or_default();
        let run: Box<dyn Reviewed> = match self.store {
            Some(store) => Box::new(
                self.wait
                    .map(Duration::from_secs)
                    .into_iter()
                    .fold(Store::at(store), Store::wait)
                    .run()?,
            ),
            None if RunKind::of(&folder)? == Some(RunKind::Match) => {
                Box::new(Matches::open(folder)?)
            }
            None => Box::new(SavedRun::open(folder)?),
        };
        let review = crate::Review::of(&*run, self.reviewer.unwrap_or_else(user))
            .calibrate(self.calibrate)
            .audit(self.audit);
        let review =
            self.count.map(NonZeroUsize::get).into_iter().fold(review, crate::Review::count);
        let review = self.seed.into_iter().fold(review, crate::Review::seed);
        let review = self.decisions.into_iter().fold(review, crate::Review::decisions);
        if let Some(file) = self.export {
            say(format_args!("Pairs written to {}: {}", file.display(), review.export(&file)?));
        } else if let Some(file) = self.export_aliases {
            let ExportedAliases { aliases, left_out } = review.export_aliases(&file)?;
            say(format_args!("Aliases written to {}: {aliases}", file.display()));
            if let Some(first) = left_out.first() {
                let count = left_out.len();
                log::warn(format!(
                    "names left out, because several entities share them: {count}, such as {first:?}"
                ));
            }
        } else if let Some(file) = self.import {
            say(format_args!("Decisions added: {}", review.import(file)?));
        } else {
            let port = self.port.unwrap_or(0);
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
                format!("cannot listen on port {port}: {error}\n  help: choose another --port")
            })?;
            review.serve(listener, |url| {
                log::log(
                    Level::Notice,
                    format!("Reviewing at {url} until you press Ctrl-C"),
                    json!({ "url": url }),
                )
            })?;
        }
        review.warnings()?.iter().for_each(log::warn);
        Ok(())
    }
}
