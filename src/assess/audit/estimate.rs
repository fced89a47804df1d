//! Takes a run and the answers to its audit, and gives its precision and recall.

use std::fmt;
use std::path::Path;

use foldhash::HashMap;
use serde::Serialize;

use super::intervals::Answers;
use super::{Audit, AuditSample};
use crate::assess::findings::Findings;
use crate::base::grid::grid;
use crate::base::ids::{RecordPair, ordered};
use crate::base::numbers;
use crate::io::table::{Directory, Plain};
use crate::jobs::pipeline::folder::FolderUpdate;
use crate::resolve::labels::labels_in;
use crate::{Error, Result};

/// A run's pairwise accuracy as an audit shows it, and as `evaluation.json` then holds it. It
/// displays as text for a terminal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The share of merged pairs that are true.
    pub precision: f64,
    /// Its 95% interval.
    pub precision_interval: [f64; 2],
    /// The share of true pairs that are merged.
    pub recall: f64,
    /// Its 95% interval, as far as the `notes` allow.
    pub recall_interval: [f64; 2],
    /// How many pairs were answered.
    pub answers: usize,
    /// What the figures leave out.
    pub notes: Vec<String>,
    f1: f64,
    /// The merges, the near misses and the far misses.
    strata: [Tally; 3],
}

#[derive(Debug, Clone, Serialize)]
struct Tally {
    name: &'static str,
    answers: usize,
    same: usize,
}

impl Estimate {
    pub(super) fn of(findings: &Findings, audit: &Audit) -> Result<Self> {
        let (sample, answers) =
            read(findings, audit).map_err(|error| error.at(audit.input.describe()))?;
        let [merged, near, far] = sample.strata.each_ref().map(|stratum| {
            let drawn = stratum.drawn().into_iter();
            let pairs =
                Vec::from_iter(drawn.map(|own| (own.stands_for, answers.get(&own.rows).copied())));
            Answers {
                is_census: stratum.is_complete() && pairs.iter().all(|own| own.1.is_some()),
                pairs,
            }
        });
        let mut notes = notes(findings, answers.len(), sample.drawn.len());
        let (precision, precision_interval) = match merged.answered() {
            0 => {
                notes.push("No merged pair is answered, so precision is unknown.".into());
                (0.0, [0.0, 1.0])
            }
            _ => merged.share_of_matches(),
        };
        let (recall, recall_interval) = recall(&merged, &near, &far);
        let tally = |name, own: &Answers| Tally {
            name,
            answers: own.answered(),
            same: own.pairs.iter().filter(|pair| pair.1 == Some(true)).count(),
        };
        Ok(Self {
            precision,
            precision_interval,
            recall,
            recall_interval,
            answers: answers.len(),
            notes,
            f1: 2.0 * precision * recall / (precision + recall).max(f64::MIN_POSITIVE),
            strata: [
                tally("merged", &merged),
                tally("near misses", &near),
                tally("far misses", &far),
            ],
        })
    }

    /// Writes `evaluation.json`, and removes the curve of any earlier one.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let update = FolderUpdate::adding(folder.as_ref(), &["evaluation.svg"])?;
        update.staging.write("evaluation.json", |file| serde_json::to_writer_pretty(file, self))?;
        update.commit()
    }
}

/// A far miss is so rare among its stratum's pairs that the answers seldom hold one, and to allow
/// for the heaviest would make every interval start at zero. Runs with many near misses have many
/// far ones, so the allowance follows the misses that were found.
fn recall(merged: &Answers, near: &Answers, far: &Answers) -> (f64, [f64; 2]) {
    const UNSEEN_PER_MISS: f64 = 3.0;
    const UNSEEN_PER_MERGE: f64 = 0.05;
    let found = merged.matches();
    let missed = near.matches().plus(far.matches()).against(found);
    let allowed = (UNSEEN_PER_MISS * missed.count).max(UNSEEN_PER_MERGE * found.count);
    let unseen = allowed.min(far.heaviest()).max(UNSEEN_PER_MERGE * found.count);
    let share = |missed: f64| found.count / (found.count + missed).max(f64::MIN_POSITIVE);
    let is_unknown = [merged, near, far].iter().any(|own| own.answered() == 0 && !own.is_census);
    let least = missed.at_least().max(near.matches().against(found).at_least());
    let high = if found.count == 0.0 && !merged.is_census { 1.0 } else { share(least) };
    (share(missed.count), [if is_unknown { 0.0 } else { share(missed.at_most(unseen)) }, high])
}

fn notes(findings: &Findings, answered: usize, drawn: usize) -> Vec<String> {
    let mut notes = vec![
        "Recall leaves out true pairs that were never compared and share no word, and far misses are too \
         rare for most samples to hold one. So it tends to be high, and its low end allows for those by a \
         rule of thumb."
            .to_owned(),
    ];
    if answered < drawn {
        notes.push(format!(
            "Only {answered} of the first {drawn} pairs are answered, so the figures are of pairs like those."
        ));
    }
    let decisions = findings.rules.constraints.iter().count();
    notes.extend((decisions > 0).then(|| {
        format!(
            "The run obeyed {}, whose pairs are not counted.",
            numbers::counted(decisions, "decision")
        )
    }));
    notes
}

/// The answers, and the sample as far as the last of them.
fn read(findings: &Findings, audit: &Audit) -> Result<(AuditSample, HashMap<RecordPair, bool>)> {
    /// Past so many pairs for each row of the file, the rest are taken not to be of the sample.
    const MOST_DRAWN_PER_ROW: usize = 100;
    let file = audit.input.read_plain()?;
    let mut answers = HashMap::default();
    for decision in labels_in(&file, &Directory::of(findings.table)?)? {
        let label = decision?.label;
        answers.insert(ordered(label.rows.0, label.rows.1), label.is_same);
    }
    if answers.is_empty() {
        return Err(
            Error::input("nothing in it is labelled").mend("write same or different under `label`")
        );
    }
    let mut sample = AuditSample::draw(findings, audit.seed.or(seed_in(&file)), 0)?;
    let mut strangers = answers.len();
    for _ in 0..MOST_DRAWN_PER_ROW * file.texts("id_l")?.len().max(super::USUAL_COUNT) {
        let Some(pair) = sample.draw_another() else { break };
        strangers -= usize::from(answers.contains_key(&pair));
        if strangers == 0 {
            return Ok((sample, answers));
        }
    }
    let problem = format!(
        "{strangers} of its {} answers are on pairs that an audit of this run does not draw",
        answers.len()
    );
    Err(Error::input(problem).mend(
        "an audit holds only for the run and the --seed that it was drawn from, and never for decisions \
         that the run obeyed; draw another with `onefold review DIR --audit`",
    ))
}

fn seed_in(file: &Plain) -> Option<u64> {
    file.texts("seed").ok()?.filled().next()?.trim().parse().ok()
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |name: &str, value: f64, [low, high]: [f64; 2]| {
            [name.into(), format!("{value:.3}"), format!("{low:.3} to {high:.3}")]
        };
        let figures = [
            ["Pairwise", "Estimate", "95% interval"].map(String::from),
            line("Precision", self.precision, self.precision_interval),
            line("Recall", self.recall, self.recall_interval),
        ];
        let tallies = self
            .strata
            .iter()
            .map(|own| [own.name.into(), numbers::count(own.answers), numbers::count(own.same)]);
        let tallies =
            [["Drawn from", "Answers", "Same"].map(String::from)].into_iter().chain(tallies);
        writeln!(f, "{}\n{}", grid(&figures, 1), grid(&Vec::from_iter(tallies), 1))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
