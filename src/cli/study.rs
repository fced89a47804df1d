//! Takes the arguments of `explain`, `evaluate` and `review`, and gives them to a saved run.

use std::env;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::arguments::written_path;
use super::{Result, print, say};
use crate::pipeline::RunKind;
use crate::review::Reviewed;
use crate::{Error, Matches, SavedRun, Store, Truth};

fn is_of_match(folder: &Path) -> crate::Result<bool> {
    Ok(RunKind::of(folder)? == Some(RunKind::Match))
}

#[derive(Args)]
pub(super) struct Explain {
    /// The folder of a run
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A record, as ID or SOURCE:ID
    #[arg(value_name = "RECORD", allow_negative_numbers = true)]
    first: String,
    /// Another record; after a match, the entry
    #[arg(value_name = "RECORD", allow_negative_numbers = true)]
    second: String,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

impl Explain {
    pub fn run(self) -> Result {
        let explanation = match is_of_match(&self.folder)? {
            true => Matches::open(self.folder)?.explain(&self.first, &self.second),
            false => SavedRun::open(self.folder)?.explain(&self.first, &self.second),
        }?;
        match self.json {
            true => print(&(serde_json::to_string_pretty(&explanation)? + "\n")),
            false => print(&explanation.to_string()),
        }
    }
}

#[derive(Args)]
#[command(group(ArgGroup::new("known").args(["truth", "labels"])))]
#[command(group(ArgGroup::new("reference").args(["truth", "labels", "against"]).required(true).multiple(true)))]
pub(super) struct Evaluate {
    /// The folder of a run
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A file with each known record's `id` and `entity`
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// A file of pairs: `id_l`, `id_r` and `label`
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// The folder of an earlier run, to list the clusters that merged or split since
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// The truth's column of entities [default: `entity`]
    #[arg(long, value_name = "COLUMN", requires = "truth")]
    entity: Option<String>,
    /// Find the lowest threshold that reaches this precision [default: 0.99]
    #[arg(long, value_name = "P", requires = "known")]
    precision: Option<f64>,
    /// Measure the clusters that this threshold would give, from the saved scores
    #[arg(long, value_name = "P", requires = "known", conflicts_with = "against")]
    threshold: Option<f64>,
}

impl Evaluate {
    pub fn run(self) -> Result {
        let truth =
            self.truth.map(Truth::entities).or(self.labels.map(Truth::labels)).map(|truth| {
                let truth = self.entity.into_iter().fold(truth, Truth::column);
                let truth = self.precision.into_iter().fold(truth, Truth::precision);
                self.threshold.into_iter().fold(truth, Truth::threshold)
            });
        if is_of_match(&self.folder)? {
            let truth = truth.filter(|_| self.against.is_none()).ok_or_else(|| {
                Error::call("two matches are not compared").mend("give --truth or --labels alone")
            })?;
            let evaluation = Matches::open(&self.folder)?.evaluate(&truth)?;
            evaluation.write(&self.folder)?;
            say(format_args!("Wrote evaluation.json in {}", self.folder.display()));
            return print(&evaluation.to_string());
        }
        let run = SavedRun::open(&self.folder)?;
        let changes =
            self.against.map(|earlier| run.changes_since(&SavedRun::open(earlier)?)).transpose()?;
        let mut texts = Vec::new();
        if let Some(truth) = truth {
            let evaluation = run.evaluate(&truth)?;
            evaluation.write(&self.folder)?;
            say(format_args!(
                "Wrote evaluation.json and evaluation.svg in {}",
                self.folder.display()
            ));
            texts.push(evaluation.to_string());
        }
        if let Some(changes) = changes {
            changes.write(&self.folder)?;
            say(format_args!("Wrote changes.json in {}", self.folder.display()));
            texts.push(changes.to_string());
        }
        print(&texts.join("\n"))
    }
}

#[derive(Args)]
pub(super) struct Review {
    /// The folder of a run
    #[arg(value_name = "DIR", required_unless_present = "store")]
    folder: Option<PathBuf>,
    /// A store to review in place of a folder; the next sync obeys the decisions
    #[arg(long, value_name = "STORE", conflicts_with_all = ["folder", "decisions"])]
    store: Option<PathBuf>,
    /// Where decisions are kept [default: DIR/decisions.csv]
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// The name that decisions are saved under [default: your user name]
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
    /// In place of the queue, draw about 200 pairs across the whole range of weights
    #[arg(long)]
    calibrate: bool,
    /// The port on 127.0.0.1 [default: any free one]
    #[arg(long, value_name = "N", group = "way")]
    port: Option<u16>,
    /// Write the undecided pairs to a new CSV file, and serve nothing
    #[arg(long, value_name = "FILE", group = "way", value_parser = written_path())]
    export: Option<PathBuf>,
    /// Add the labels in such a file to the decisions, and serve nothing
    #[arg(long, value_name = "FILE", group = "way", conflicts_with = "calibrate")]
    import: Option<PathBuf>,
}

impl Review {
    pub fn run(self) -> Result {
        let user =
            || env::var("USER").or_else(|_| env::var("USERNAME")).unwrap_or("unknown".into());
        let folder = self.folder.unwrap_or_default();
        let run: Box<dyn Reviewed> = match self.store {
            Some(store) => Box::new(Store::at(store).run()?),
            None if is_of_match(&folder)? => Box::new(Matches::open(folder)?),
            None => Box::new(SavedRun::open(folder)?),
        };
        let review =
            crate::Review::of(&*run, self.reviewer.unwrap_or_else(user)).calibrate(self.calibrate);
        let review = self.decisions.into_iter().fold(review, crate::Review::decisions);
        if let Some(file) = self.export {
            say(format_args!("Pairs written to {}: {}", file.display(), review.export(&file)?));
        } else if let Some(file) = self.import {
            say(format_args!("Decisions added: {}", review.import(file)?));
        } else {
            let port = self.port.unwrap_or(0);
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
                format!("cannot listen on port {port}: {error}\n  help: choose another --port")
            })?;
            review.serve(listener, |url| {
                say(format_args!("Reviewing at {url} until you press Ctrl-C"))
            })?;
        }
        review.warnings()?.iter().for_each(|warning| say(format_args!("warning: {warning}")));
        Ok(())
    }
}
