//! Estimates a run's precision and recall from the answers that a person gave in an audit.

use std::fmt;

use foldhash::HashMap;
use serde::Serialize;

use super::intervals::Answers;
use super::sample::Drawn;
use super::{Audit, AuditSample};
use crate::assess::findings::Findings;
use crate::base::grid::grid;
use crate::base::ids::{RecordPair, ordered};
use crate::base::numbers;
use crate::io::table::{Directory, Plain};
use crate::resolve::cluster::Members;
use crate::resolve::labels::labels_in;
use crate::{Error, Result};

/// A run's pairwise accuracy, estimated from the answers to an audit. It serialises as the contents
/// of `evaluation.json`, and displays as text for a terminal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The share of merged pairs that are true.
    pub precision: f64,
    /// The 95% confidence interval of the precision.
    pub precision_interval: [f64; 2],
    /// The share of true pairs that are merged.
    pub recall: f64,
    /// The 95% confidence interval of the recall. The `notes` say which missed pairs an audit
    /// cannot see.
    pub recall_interval: [f64; 2],
    /// The same figures with each pair counted by what its records are worth, if the run has a
    /// weight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_worth: Option<Accuracy>,
    /// How many pairs were answered.
    pub answers: usize,
    /// Caveats for the reader, which say what the figures leave out.
    pub notes: Vec<String>,
    f1: f64,
    /// The answers counted for each stratum: merged pairs, near misses and far misses.
    strata: [Tally; 3],
}

/// Precision and recall, each with its 95% confidence interval.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct Accuracy {
    /// The share of what is merged that is true.
    pub precision: f64,
    /// The interval of the precision.
    pub precision_interval: [f64; 2],
    /// The share of what is true that is merged.
    pub recall: f64,
    /// The interval of the recall.
    pub recall_interval: [f64; 2],
}

impl Accuracy {
    fn of([merged, near, far]: &[Answers; 3]) -> Self {
        let counts = merged.pairs.iter().any(|&(weight, answer)| weight > 0.0 && answer.is_some());
        let (precision, precision_interval) =
            if counts { merged.share_of_matches() } else { (0.0, [0.0, 1.0]) };
        let (recall, recall_interval) = recall(merged, near, far);
        Self { precision, precision_interval, recall, recall_interval }
    }
}

/// How many pairs of one stratum were answered, and how many of the answers were "same".
#[derive(Debug, Clone, Serialize)]
struct Tally {
    name: &'static str,
    answers: usize,
    same: usize,
}

impl Estimate {
    pub(crate) fn of(findings: &Findings, audit: &Audit) -> Result<Self> {
        let (sample, answers) =
            read_answers(findings, audit).map_err(|error| error.at(audit.input.describe()))?;
        let counted = |count: fn(&Drawn) -> f64| {
            sample.strata.each_ref().map(|stratum| {
                let answered = |pair: &Drawn| (count(pair), answers.get(&pair.rows).copied());
                let pairs = Vec::from_iter(stratum.drawn().iter().map(answered));
                let is_census =
                    stratum.is_complete() && pairs.iter().all(|(_, answer)| answer.is_some());
                Answers { is_census, pairs }
            })
        };
        let by_worth = findings.has_worth().then(|| counted(|pair| pair.stands_for * pair.worth));
        let by_pairs = counted(|pair| pair.stands_for);
        let Accuracy { precision, precision_interval, recall, recall_interval } =
            Accuracy::of(&by_pairs);
        let [merged, near, far] = by_pairs;
        let mut notes = notes(findings, answers.len(), sample.drawn.len());
        if merged.answered() == 0 {
            notes.push("No merged pair is answered, so precision is unknown.".into());
        }
        let tally = |name, stratum: &Answers| Tally {
            name,
            answers: stratum.answered(),
            same: stratum.pairs.iter().filter(|pair| pair.1 == Some(true)).count(),
        };
        Ok(Self {
            precision,
            precision_interval,
            recall,
            recall_interval,
            by_worth: by_worth.as_ref().map(Accuracy::of),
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
}

/// Estimates recall and its 95% interval from the answers in the three strata.
///
/// True matches are so rare among the far misses that the answers seldom include any, so the low
/// end of the interval must allow for matches that were not seen. Allowing for as many as one drawn
/// far miss can stand for would make every interval start at zero. Runs with many near misses also
/// have many far ones, so the allowance grows with the number of misses that were found.
fn recall(merged: &Answers, near: &Answers, far: &Answers) -> (f64, [f64; 2]) {
    const UNSEEN_PER_MISS: f64 = 3.0;
    const UNSEEN_PER_MERGE: f64 = 0.05;
    let found = merged.matches();
    let missed = near.matches().plus(far.matches()).against(found);
    let allowed = (UNSEEN_PER_MISS * missed.count).max(UNSEEN_PER_MERGE * found.count);
    let unseen = allowed.min(far.heaviest()).max(UNSEEN_PER_MERGE * found.count);
    let share = |missed: f64| found.count / (found.count + missed).max(f64::MIN_POSITIVE);
    let is_unknown =
        [merged, near, far].iter().any(|stratum| stratum.answered() == 0 && !stratum.is_census);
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
    let decisions = findings.rules.constraints.answers().count();
    notes.extend((decisions > 0).then(|| {
        format!(
            "The run obeyed {}, whose pairs are not counted.",
            numbers::counted(decisions, "decision")
        )
    }));
    notes
}

/// Reads an audit's answers, and draws the run's sample again until it holds every answered pair.
/// Fails if the sample never reaches some of them, since those answers cannot be weighted.
fn read_answers(
    findings: &Findings,
    audit: &Audit,
) -> Result<(AuditSample, HashMap<RecordPair, bool>)> {
    /// Drawing stops after this many pairs for each row of the answer file. Answered pairs that
    /// have not come up by then are taken to be from another sample.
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
    let mut not_yet_drawn = answers.len();
    for _ in 0..MOST_DRAWN_PER_ROW * file.texts("id_l")?.len().max(super::USUAL_COUNT) {
        let Some(pair) = sample.draw_another() else { break };
        not_yet_drawn -= usize::from(answers.contains_key(&pair));
        if not_yet_drawn == 0 {
            return Ok((sample, answers));
        }
    }
    let problem = format!(
        "{not_yet_drawn} of its {} answers are on pairs that an audit of this run does not draw",
        answers.len()
    );
    Err(Error::input(problem).mend(
        "an audit holds only for the run and the --seed that it was drawn from, and never for decisions \
         that the run obeyed; draw another with `onefold review DIR --audit`",
    ))
}

/// Reads the seed from the `seed` column of an exported audit, if the file has one.
fn seed_in(file: &Plain) -> Option<u64> {
    file.texts("seed").ok()?.filled().next()?.trim().parse().ok()
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |name: &str, value: f64, [low, high]: [f64; 2]| {
            [name.into(), format!("{value:.3}"), format!("{low:.3} to {high:.3}")]
        };
        let lines = |title: &str, accuracy: Accuracy| {
            [
                [title, "Estimate", "95% interval"].map(String::from),
                line("Precision", accuracy.precision, accuracy.precision_interval),
                line("Recall", accuracy.recall, accuracy.recall_interval),
            ]
        };
        let Self { precision, precision_interval, recall, recall_interval, .. } = *self;
        let pairwise = Accuracy { precision, precision_interval, recall, recall_interval };
        let mut figures = Vec::from(lines("Pairwise", pairwise));
        figures.extend(self.by_worth.into_iter().flat_map(|accuracy| lines("By worth", accuracy)));
        let tallies = self.strata.iter().map(|tally| {
            [tally.name.into(), numbers::count(tally.answers), numbers::count(tally.same)]
        });
        let tallies =
            [["Drawn from", "Answers", "Same"].map(String::from)].into_iter().chain(tallies);
        writeln!(f, "{}\n{}", grid(&figures, 1), grid(&Vec::from_iter(tallies), 1))?;
        self.notes.iter().try_for_each(|note| writeln!(f, "{note}"))
    }
}
