//! Measures a run against a truth that the user supplies, or compares it with another run. The run
//! itself is never changed.

mod changes;
mod curve;
mod known;
mod matches;
mod mistakes;
mod text;
mod thresholds;

use std::path::PathBuf;

use serde::Serialize;

pub use changes::Changes;
pub(crate) use curve::Point;
pub(crate) use known::Ratios;
use known::{Known, Measures};
pub(crate) use matches::Choice;
pub use matches::MatchEvaluation;
use mistakes::Mistake;
use thresholds::Trials;

use crate::assess::findings::Findings;
use crate::base::ids::EntityId;
use crate::base::numbers;
use crate::resolve::cluster::{self, Entities};
use crate::{Error, Input, Result};

/// The true answers that [`Outcome::evaluate`](crate::Outcome::evaluate) measures a run against,
/// with options for the measurement.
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
    /// Takes the truth from a file with the columns `id`, `entity` and, where ids are ambiguous,
    /// `source`. Only the records that the file lists are measured.
    pub fn entities(file: impl Into<PathBuf>) -> Self {
        Self::entities_in(Input::path(file))
    }

    /// Like [`Truth::entities`], but from any input, such as a data frame.
    pub fn entities_in(input: Input) -> Self {
        const DEFAULT_PRECISION: f64 = 0.99;
        Self { input, is_pairs: false, column: None, precision: DEFAULT_PRECISION, threshold: None }
    }

    /// Takes the truth from a file of pairs with the columns `id_l`, `id_r` and `label`. Only the
    /// pairs that the file lists are measured.
    pub fn labels(file: impl Into<PathBuf>) -> Self {
        Self::labels_in(Input::path(file))
    }

    /// Like [`Truth::labels`], but from any input, such as a data frame.
    pub fn labels_in(input: Input) -> Self {
        Self { is_pairs: true, ..Self::entities_in(input) }
    }

    /// Names the column of entities, if it is not `entity`.
    pub fn column(self, column: impl Into<String>) -> Self {
        Self { column: Some(column.into()), ..self }
    }

    /// Sets the precision to aim for, which is 0.99 by default. The evaluation reports the lowest
    /// threshold that reaches it.
    pub fn precision(self, precision: f64) -> Self {
        Self { precision, ..self }
    }

    /// Measures the clusters that another threshold would give, from the run's saved scores.
    pub fn threshold(self, threshold: f64) -> Self {
        Self { threshold: Some(threshold), ..self }
    }

    /// Fails if an option is out of range. `floor` is the lowest probability of the scored pairs
    /// that the run kept, below which no threshold can be tried.
    pub(crate) fn check(&self, floor: f64) -> Result<()> {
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
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The F1 of precision and recall per record. Those are measured for each record over the
    /// others in its cluster and in its true entity, and averaged over the records that have any.
    /// Unlike the pairwise F1, this figure cannot be dominated by one large entity.
    pub record_f1: f64,
    record_precision: f64,
    record_recall: f64,
    /// Caveats for the reader, which say what the figures leave out.
    notes: Vec<String>,
    b_cubed: Ratios,
    blocking_recall: f64,
    /// The threshold of the clusters that were measured. It differs from `run_threshold` only if
    /// the user asked for another.
    pub(crate) threshold: f64,
    pub(crate) run_threshold: f64,
    records: usize,
    true_pairs: u64,
    merged_pairs: u64,
    pub(crate) best_f1: Point,
    wanted_precision: f64,
    lowest_for_precision: Option<Point>,
    pub(crate) curve: Vec<Point>,
    false_merges: Vec<Mistake>,
    misses: Vec<Mistake>,
}

impl Evaluation {
    pub(crate) fn of(findings: &Findings, truth: &Truth) -> Result<Self> {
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
}

/// Measures the precision-recall curve. `measured` is the accuracy of all the known records at
/// `chosen_threshold`. If the curve is traced on a sample, it is scaled to pass through that point.
fn trace(
    findings: &Findings,
    known: &Known,
    chosen_threshold: f64,
    measured: Ratios,
) -> Vec<Point> {
    let trials = Trials::new(findings, known);
    let anchor = (Trials::stride(known) > 1).then(|| [measured, trials.at(chosen_threshold)]);
    curve::trace(chosen_threshold, |threshold| {
        let found = trials.at(threshold);
        anchor.map_or(found, |anchor| thresholds::scaled(found, anchor))
    })
}

fn notes(findings: &Findings, truth: &Truth, known: &Known, obeyed: usize) -> Vec<String> {
    let decisions = findings.rules.constraints.answers().count();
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

/// Clusters the run's scored pairs again at `threshold`, and returns each row's cluster. The
/// threshold applies to every type of record, even a type that the config gives its own.
fn clusters_at(findings: &Findings, threshold: f64) -> Vec<EntityId> {
    let Findings { edges, scorer, population, profiles, table, .. } = findings;
    let rules = findings.rules.at_threshold(threshold);
    let joins = cluster::joins(edges, scorer, population, &rules);
    Entities::new(&joins, edges, profiles, scorer, &rules, &table.order).of_row
}
