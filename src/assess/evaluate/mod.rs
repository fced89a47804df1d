//! Takes a run and what is known to be true, or another run, and gives how they differ. It changes
//! nothing of the run.

mod changes;
mod curve;
mod known;
mod matches;
mod mistakes;
mod text;
mod thresholds;

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub use changes::Changes;
use curve::Point;
use known::{Known, Measures, Ratios};
pub(crate) use matches::Choice;
pub use matches::MatchEvaluation;
use mistakes::Mistake;
use thresholds::Trials;

use crate::assess::findings::Findings;
use crate::base::ids::EntityId;
use crate::base::numbers;
use crate::jobs::pipeline::folder::FolderUpdate;
use crate::resolve::cluster::{self, Entities};
use crate::{Error, Input, Outcome, Result, SavedRun};

/// What a run is measured against, and what to ask of it.
///
/// ```
/// # use onefold::{Input, Job, Truth};
/// # let firms = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/records.jsonl");
/// # let truth = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/registry/truth.csv");
/// let outcome = Job::dedupe([Input::path(firms)]).run()?;
/// let evaluation = outcome.evaluate(&Truth::entities(truth))?;
/// assert!(evaluation.f1 > 0.9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Truth {
    input: Input,
    is_pairs: bool,
    column: Option<String>,
    precision: f64,
    threshold: Option<f64>,
}

impl Truth {
    /// A file with `id`, `entity` and, where ids are ambiguous, `source`. Only its records count.
    pub fn entities(file: impl Into<PathBuf>) -> Self {
        Self::entities_in(Input::path(file))
    }

    /// The same, from any input.
    pub fn entities_in(input: Input) -> Self {
        Self { input, is_pairs: false, column: None, precision: 0.99, threshold: None }
    }

    /// A file with `id_l`, `id_r` and `label`. Only its pairs count.
    pub fn labels(file: impl Into<PathBuf>) -> Self {
        Self::labels_in(Input::path(file))
    }

    /// The same, from any input.
    pub fn labels_in(input: Input) -> Self {
        Self { is_pairs: true, ..Self::entities_in(input) }
    }

    /// Names the column of entities, if it is not `entity`.
    pub fn column(self, column: impl Into<String>) -> Self {
        Self { column: Some(column.into()), ..self }
    }

    /// The precision for which the lowest threshold is sought: 0.99 unless set.
    pub fn precision(self, precision: f64) -> Self {
        Self { precision, ..self }
    }

    /// Measures the clusters that another threshold would give, from the run's saved scores.
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    fn check(&self, floor: f64) -> Result<()> {
        if !(0.0..=1.0).contains(&self.precision) {
            return Err(Error::call(format!("{} is not a precision", self.precision))
                .mend("give one from 0 to 1"));
        }
        match self.threshold {
            Some(threshold) if !(floor..1.0).contains(&threshold) => {
                let error =
                    Error::call(format!("the saved scores cannot show the threshold {threshold}"));
                Err(error.mend(format!(
                    "give one from {floor} to below 1, or run again with a lower `review_threshold`"
                )))
            }
            _ => Ok(()),
        }
    }
}

/// How good a run's clusters are, as `evaluation.json` holds it. It displays as text for a
/// terminal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The share of merged pairs that are true.
    pub precision: f64,
    /// The share of true pairs that are merged.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// The same of each record's own precision and recall over its partners, averaged over the
    /// records that have any. One large entity cannot rule it.
    pub record_f1: f64,
    record_precision: f64,
    record_recall: f64,
    /// What the figures leave out.
    notes: Vec<String>,
    b_cubed: Ratios,
    blocking_recall: f64,
    /// That of the clusters which were measured.
    threshold: f64,
    run_threshold: f64,
    records: usize,
    true_pairs: u64,
    merged_pairs: u64,
    best_f1: Point,
    wanted_precision: f64,
    lowest_for_precision: Option<Point>,
    curve: Vec<Point>,
    false_merges: Vec<Mistake>,
    misses: Vec<Mistake>,
}

impl SavedRun {
    /// Measures the run. Other thresholds are tried by clustering its saved scores again.
    pub fn evaluate(&self, truth: &Truth) -> Result<Evaluation> {
        truth.check(self.floor())?;
        self.study(|findings| Evaluation::of(findings, truth))
    }
}

impl Outcome {
    /// Measures the run, as [`SavedRun::evaluate`] does.
    pub fn evaluate(&self, truth: &Truth) -> Result<Evaluation> {
        truth.check(self.floor())?;
        self.study(|findings| Evaluation::of(findings, truth))
    }
}

impl Evaluation {
    fn of(findings: &Findings, truth: &Truth) -> Result<Self> {
        let locate = |error: Error| error.at(truth.input.describe());
        let (known, candidates) =
            rayon::join(|| Known::read(truth, findings.table), || findings.candidates());
        let (mut known, candidates) = (known.map_err(locate)?, candidates?);
        let obeyed = known.leave_out_obeyed(findings).map_err(locate)?;
        let threshold = truth.threshold.unwrap_or(findings.config.cluster.threshold);
        let other = truth.threshold.map(|threshold| clusters_at(findings, threshold));
        let cluster_of = other.as_ref().unwrap_or(&findings.entities.of_row);
        let measure = || {
            let measures = known.measure(cluster_of);
            (trace(findings, &known, threshold, measures.pairwise), measures)
        };
        let find_faults = || {
            (
                mistakes::worst(&known, cluster_of, findings),
                known.blocking_recall(findings, &candidates),
            )
        };
        let ((curve, measures), (mistakes, blocking_recall)) = rayon::join(measure, find_faults);
        let Measures { pairwise, b_cubed, per_record, true_pairs, merged_pairs } = measures;
        let [false_merges, misses] = mistakes?;
        Ok(Self {
            precision: pairwise.precision,
            recall: pairwise.recall,
            f1: pairwise.f1,
            record_f1: per_record.f1,
            record_precision: per_record.precision,
            record_recall: per_record.recall,
            notes: notes(findings, truth, &known, obeyed),
            run_threshold: findings.config.cluster.threshold,
            b_cubed,
            blocking_recall,
            threshold,
            records: known.records(),
            true_pairs,
            merged_pairs,
            best_f1: curve::best(&curve, threshold),
            wanted_precision: truth.precision,
            lowest_for_precision: curve
                .iter()
                .find(|point| point.ratios.precision >= truth.precision)
                .copied(),
            curve,
            false_merges,
            misses,
        })
    }

    /// Writes `evaluation.json`, and the precision-recall curve as `evaluation.svg`.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let update = FolderUpdate::adding(folder.as_ref(), &[])?;
        let picture = curve::picture(self)?;
        update.staging.write("evaluation.svg", |file| file.write_all(picture.as_bytes()))?;
        update.staging.write("evaluation.json", |file| serde_json::to_writer_pretty(file, self))?;
        update.commit()
    }
}

/// `measured` is what all the known records have at the `own` threshold.
fn trace(findings: &Findings, known: &Known, own: f64, measured: Ratios) -> Vec<Point> {
    let trials = Trials::new(findings, known);
    let there = (Trials::stride(known) > 1).then(|| [measured, trials.at(own)]);
    curve::trace(own, |threshold| {
        let found = trials.at(threshold);
        there.map_or(found, |there| thresholds::scaled(found, there))
    })
}

fn notes(findings: &Findings, truth: &Truth, known: &Known, obeyed: usize) -> Vec<String> {
    let decisions = findings.rules.constraints.iter().count();
    let mut notes = Vec::new();
    if truth.is_pairs {
        notes.push("These figures are of the labelled pairs alone. For the whole run's, use `review --audit`.".into());
        notes.extend(
            (obeyed > 0)
                .then(|| format!("Labels that the run obeyed as decisions, left out: {obeyed}")),
        );
    } else if decisions > 0 {
        notes.push(format!(
            "The clusters were made with the help of {}.",
            numbers::counted(decisions, "decision")
        ));
    }
    if Trials::stride(known) > 1 {
        notes.push(
            "Other thresholds are estimated from a sample. --threshold measures one in full."
                .into(),
        );
    }
    notes
}

/// Each row's cluster under one threshold for all types.
fn clusters_at(findings: &Findings, threshold: f64) -> Vec<EntityId> {
    let Findings { edges, scorer, population, profiles, table, .. } = findings;
    let rules = findings.rules.at_threshold(threshold);
    let joins = cluster::joins(edges, scorer, population, &rules);
    Entities::new(&joins, edges, profiles, scorer, &rules, &table.order).of_row
}
