//! The `evaluate` command, which measures a saved run or a store.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::{Result, print, say};
use crate::jobs::pipeline::RunKind;
use crate::{Audit, Error, Matches, SavedRun, Store, Truth};

#[derive(Args)]
#[command(group(ArgGroup::new("known").args(["truth", "labels"])))]
#[command(group(ArgGroup::new("reference").args(["truth", "labels", "audit", "against"]).required(true).multiple(true)))]
pub(super) struct Evaluate {
    /// The folder of a run
    #[arg(value_name = "DIR", required_unless_present = "store")]
    folder: Option<PathBuf>,
    /// A store to measure. The figures are written into DIR only if that is given too
    #[arg(long, value_name = "STORE")]
    store: Option<PathBuf>,
    /// The answers to `review --audit`, for precision and recall with their intervals
    #[arg(long, value_name = "FILE", conflicts_with = "known")]
    audit: Option<PathBuf>,
    /// The seed of an audit that was answered on the page, if it was given one
    #[arg(long, value_name = "N", requires = "audit")]
    seed: Option<u64>,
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
        let folder = self.folder.as_deref();
        let run = match (self.store, folder.unwrap_or(Path::new(""))) {
            (Some(store), _) => Store::at(store).run()?,
            (None, folder) if RunKind::of(folder)? == Some(RunKind::Match) => {
                let truth = truth.filter(|_| self.against.is_none()).ok_or_else(|| {
                    Error::call("a match is neither audited nor compared")
                        .mend("give --truth or --labels alone")
                })?;
                let evaluation = Matches::open(folder)?.evaluate(&truth)?;
                write("evaluation.json", Some(folder), |folder| evaluation.write(folder))?;
                return print(&evaluation.to_string());
            }
            (None, folder) => SavedRun::open(folder)?,
        };
        let changes =
            self.against.map(|earlier| run.changes_since(&SavedRun::open(earlier)?)).transpose()?;
        let mut texts = Vec::new();
        if let Some(truth) = truth {
            let evaluation = run.evaluate(&truth)?;
            write("evaluation.json and evaluation.svg", folder, |folder| evaluation.write(folder))?;
            texts.push(evaluation.to_string());
        }
        if let Some(file) = self.audit {
            let estimate =
                run.estimate(&self.seed.into_iter().fold(Audit::answers(file), Audit::seed))?;
            write("evaluation.json", folder, |folder| estimate.write(folder))?;
            texts.push(estimate.to_string());
        }
        if let Some(changes) = changes {
            write("changes.json", folder, |folder| changes.write(folder))?;
            texts.push(changes.to_string());
        }
        print(&texts.join("\n"))
    }
}

fn write(
    files: &str,
    folder: Option<&Path>,
    write: impl FnOnce(&Path) -> crate::Result<()>,
) -> Result {
    if let Some(folder) = folder {
        write(folder)?;
        say(format_args!("Wrote {files} in {}", folder.display()));
    }
    Ok(())
}
