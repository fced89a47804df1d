//! Measures a `match` job, which looks up each query in a register, against the user's truth.
//! Queries that the truth does not name are ignored.

use std::fmt;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Truth;
use super::known::{Known, Ratios};
use crate::base::grid::grid;
use crate::base::ids::{RecordId, ordered};
use crate::base::numbers;
use crate::io::table::{RecordName, Table};
use crate::{Error, Result};

const MOST_MISTAKES: usize = 10;

/// The register entries that a match job found for one query. An entry is named by its row in a
/// table that holds all the queries and then the entries.
pub(crate) struct Choice {
    /// The likeliest entry and its probability, or `None` if the query had no candidates.
    pub best: Option<(RecordId, f64)>,
    /// Whether the job accepted the likeliest entry as a match.
    pub is_match: bool,
    /// All the candidate entries that the job listed for the query.
    pub listed: Vec<RecordId>,
}

/// How good some matches are, as `evaluation.json` holds it. It displays as text for a terminal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MatchEvaluation {
    /// The share of the matches that are right.
    pub precision: f64,
    /// Of the queries that truly have an entry, the share that were matched with it.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// Of the queries that truly have an entry, the share that had it among their candidates.
    pub candidate_recall: f64,
    queries: usize,
    queries_with_entry: usize,
    wanted_precision: f64,
    /// The lowest threshold that reaches `wanted_precision`, if any does.
    threshold_for_precision: Option<f64>,
    /// The wrong matches with the highest probabilities, from the highest down.
    false_matches: Vec<Mistake>,
}

#[derive(Debug, Clone, Serialize)]
struct Mistake {
    records: Vec<RecordName>,
    match_probability: f64,
}

/// What the truth says about the entries that were found for one query.
struct Judged {
    query: RecordId,
    /// Whether the register truly has an entry for the query.
    has_entry: bool,
    /// Whether the query's true entry is among its listed candidates.
    is_listed: bool,
    /// Whether the likeliest entry is the true one. This is `None` if the query has no candidates,
    /// or if the truth does not settle that pair.
    is_right: Option<bool>,
}

impl MatchEvaluation {
    /// Measures the `choices`, of which there is one for each query. `both` is the table of the
    /// queries followed by the entries.
    pub(crate) fn of(truth: &Truth, both: &Table, choices: &[Choice]) -> Result<Self> {
        truth.check(0.0)?;
        let judged = judge(&Known::read(truth, both)?, choices);
        if judged.is_empty() {
            return Err(Error::input("it names no query")
                .at(truth.input.describe())
                .mend("list the queries too"));
        }
        let probability =
            |answer: &Judged| choices[answer.query].best.map_or(0.0, |(_, chance)| chance);
        let is_match = |answer: &&Judged| {
            truth
                .threshold
                .map_or(choices[answer.query].is_match, |least| probability(answer) >= least)
        };
        let mut known = Vec::from_iter(judged.iter().filter(|answer| answer.is_right.is_some()));
        known.sort_by(|a, b| probability(b).total_cmp(&probability(a)));
        let matched = || known.iter().copied().filter(is_match);
        let right = matched().filter(|answer| answer.is_right == Some(true)).count() as f64;
        let with_entry = judged.iter().filter(|answer| answer.has_entry).count();
        let Ratios { precision, recall, f1 } =
            Ratios::new(right / matched().count().max(1) as f64, right / with_entry.max(1) as f64);

        let (mut right_so_far, mut seen_so_far) = (0, 0);
        let precise_enough =
            known.chunk_by(|a, b| probability(a) == probability(b)).filter(|equals| {
                right_so_far +=
                    equals.iter().filter(|answer| answer.is_right == Some(true)).count();
                seen_so_far += equals.len();
                right_so_far as f64 >= truth.precision * seen_so_far as f64
            });
        let mistake = |answer: &Judged| {
            let rows = Vec::from_iter(
                [answer.query].into_iter().chain(choices[answer.query].best.map(|best| best.0)),
            );
            Ok(Mistake {
                records: both.record_names(&rows)?,
                match_probability: probability(answer),
            })
        };
        let wrong = matched().filter(|answer| answer.is_right == Some(false)).take(MOST_MISTAKES);
        Ok(Self {
            precision,
            recall,
            f1,
            candidate_recall: judged.iter().filter(|answer| answer.is_listed).count() as f64
                / with_entry.max(1) as f64,
            queries: judged.len(),
            queries_with_entry: with_entry,
            wanted_precision: truth.precision,
            threshold_for_precision: precise_enough
                .fold(None, |_, equals| Some(probability(equals[0]))),
            false_matches: wrong.map(mistake).collect::<Result<_>>()?,
        })
    }
}

fn judge(known: &Known, choices: &[Choice]) -> Vec<Judged> {
    let is_query = |row: &RecordId| row.index() < choices.len();
    let judged = |query: RecordId, has_entry, is_true: &dyn Fn(RecordId) -> Option<bool>| Judged {
        query,
        has_entry,
        is_listed: choices[query].listed.iter().any(|&entry| is_true(entry) == Some(true)),
        is_right: choices[query].best.and_then(|(entry, _)| is_true(entry)),
    };
    match known {
        Known::Entities(rows) => {
            let entity_of: HashMap<_, _> = rows.iter().copied().collect();
            let registered: HashSet<_> =
                rows.iter().filter(|(row, _)| !is_query(row)).map(|&(_, entity)| entity).collect();
            let queries = rows.iter().filter(|(row, _)| is_query(row));
            queries
                .map(|(query, entity)| {
                    judged(*query, registered.contains(entity), &|entry| {
                        Some(entity_of.get(&entry) == Some(entity))
                    })
                })
                .collect()
        }
        Known::Pairs(labels) => {
            let mut pairs = Vec::from_iter(
                labels.iter().map(|label| (ordered(label.rows.0, label.rows.1), label.is_same)),
            );
            pairs.retain(|((query, entry), _)| is_query(query) && !is_query(entry));
            pairs.sort_unstable();
            let of_query = |labelled: &[((RecordId, RecordId), bool)]| {
                let has_entry = labelled.iter().any(|(_, is_same)| *is_same);
                // If the truth gives the query an entry, any entry without a label must be wrong.
                let label = |entry| {
                    labelled
                        .iter()
                        .find(|(rows, _)| rows.1 == entry)
                        .map(|&(_, is_same)| is_same)
                        .or(has_entry.then_some(false))
                };
                judged(labelled[0].0.0, has_entry, &label)
            };
            pairs.chunk_by(|a, b| a.0.0 == b.0.0).map(of_query).collect()
        }
    }
}

impl fmt::Display for MatchEvaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = [
            ("Precision", self.precision),
            ("Recall", self.recall),
            ("F1", self.f1),
            ("Among the candidates", self.candidate_recall),
        ];
        let [queries, with_entry] = [self.queries, self.queries_with_entry].map(numbers::count);
        writeln!(f, "Known queries: {queries}, of which {with_entry} have an entry.\n")?;
        writeln!(
            f,
            "{}",
            grid(&figures.map(|(name, value)| [name.to_owned(), format!("{value:.3}")]), 1)
        )?;
        match self.threshold_for_precision {
            Some(threshold) => {
                let threshold = (threshold * 1e4).floor() / 1e4;
                writeln!(
                    f,
                    "The precision is {} from the threshold {threshold}.",
                    self.wanted_precision
                )
            }
            None => writeln!(f, "No threshold reaches a precision of {}.", self.wanted_precision),
        }?;
        let mistakes = self.false_matches.iter().map(|mistake| {
            Vec::from_iter(
                mistake
                    .records
                    .iter()
                    .map(ToString::to_string)
                    .chain([numbers::probability(mistake.match_probability)]),
            )
        });
        match &Vec::from_iter(mistakes)[..] {
            [] => Ok(()),
            mistakes => write!(
                f,
                "\nThe likeliest false matches, for `onefold explain`:\n{}",
                grid(mistakes, 2)
            ),
        }
    }
}
