//! Takes each query's chosen entry and what is known to be true, and gives how many are right.
//! Queries that the truth does not name count for nothing.

use std::fmt;
use std::io::Write;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Truth;
use super::known::{Known, Ratios};
use crate::base::grid::grid;
use crate::base::ids::{RecordId, ordered};
use crate::base::numbers;
use crate::io::table::{RecordName, Table};
use crate::jobs::pipeline::folder::FolderUpdate;
use crate::{Error, Result};

const MOST_MISTAKES: usize = 10;

/// What a query was given. Entries are rows of the table that has the queries first.
pub(crate) struct Choice {
    /// With its probability.
    pub best: Option<(RecordId, f64)>,
    pub is_match: bool,
    pub listed: Vec<RecordId>,
}

/// How good some matches are, as `evaluation.json` holds it. It displays as text for a terminal.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct MatchEvaluation {
    /// The share of the matches that are right.
    pub precision: f64,
    /// The share of the queries with an entry that are matched with it.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
    /// The share of the queries with an entry that have it among their candidates.
    pub candidate_recall: f64,
    queries: usize,
    queries_with_entry: usize,
    wanted_precision: f64,
    /// The lowest that reaches the wanted precision.
    threshold_for_precision: Option<f64>,
    /// The likeliest first.
    false_matches: Vec<Mistake>,
}

#[derive(Debug, Clone, Serialize)]
struct Mistake {
    records: Vec<RecordName>,
    match_probability: f64,
}

/// What the truth says of a query's choice.
struct Judged {
    query: RecordId,
    has_entry: bool,
    is_listed: bool,
    /// Unknown where its pair has no label.
    is_right: Option<bool>,
}

impl MatchEvaluation {
    pub(crate) fn of(truth: &Truth, both: &Table, choices: &[Choice]) -> Result<Self> {
        truth.check(0.0)?;
        let judged = judge(&Known::read(truth, both)?, choices);
        if judged.is_empty() {
            return Err(Error::input("it names no query")
                .at(truth.input.describe())
                .mend("list the queries too"));
        }
        let probability = |own: &Judged| choices[own.query].best.map_or(0.0, |(_, chance)| chance);
        let is_match = |own: &&Judged| {
            truth.threshold.map_or(choices[own.query].is_match, |least| probability(own) >= least)
        };
        let mut known = Vec::from_iter(judged.iter().filter(|own| own.is_right.is_some()));
        known.sort_by(|a, b| probability(b).total_cmp(&probability(a)));
        let matched = || known.iter().copied().filter(is_match);
        let right = matched().filter(|own| own.is_right == Some(true)).count() as f64;
        let with_entry = judged.iter().filter(|own| own.has_entry).count();
        let Ratios { precision, recall, f1 } =
            Ratios::new(right / matched().count().max(1) as f64, right / with_entry.max(1) as f64);

        let mut so_far = (0, 0);
        let precise_enough =
            known.chunk_by(|a, b| probability(a) == probability(b)).filter(|equals| {
                so_far = (
                    so_far.0 + equals.iter().filter(|own| own.is_right == Some(true)).count(),
                    so_far.1 + equals.len(),
                );
                so_far.0 as f64 >= truth.precision * so_far.1 as f64
            });
        let mistake = |own: &Judged| {
            let rows = Vec::from_iter(
                [own.query].into_iter().chain(choices[own.query].best.map(|best| best.0)),
            );
            Ok(Mistake { records: both.record_names(&rows)?, match_probability: probability(own) })
        };
        let wrong = matched().filter(|own| own.is_right == Some(false)).take(MOST_MISTAKES);
        Ok(Self {
            precision,
            recall,
            f1,
            candidate_recall: judged.iter().filter(|own| own.is_listed).count() as f64
                / with_entry.max(1) as f64,
            queries: judged.len(),
            queries_with_entry: with_entry,
            wanted_precision: truth.precision,
            threshold_for_precision: precise_enough
                .fold(None, |_, equals| Some(probability(equals[0]))),
            false_matches: wrong.map(mistake).collect::<Result<_>>()?,
        })
    }

    /// Writes `evaluation.json` into a folder.
    pub fn write(&self, folder: impl AsRef<Path>) -> Result<()> {
        let text = serde_json::to_string_pretty(self).map_err(Error::internal)?;
        let update = FolderUpdate::adding(folder.as_ref(), &[])?;
        update.staging.write("evaluation.json", |file| writeln!(file, "{text}"))?;
        update.commit()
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
                rows.iter().filter(|(row, _)| !is_query(row)).map(|own| own.1).collect();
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
                labels.iter().map(|own| (ordered(own.rows.0, own.rows.1), own.is_same)),
            );
            pairs.retain(|((query, entry), _)| is_query(query) && !is_query(entry));
            pairs.sort_unstable();
            let of_query = |own: &[((RecordId, RecordId), bool)]| {
                let has_entry = own.iter().any(|(_, is_same)| *is_same);
                // A query that is known to be one entry is no other.
                let label = |entry| {
                    own.iter()
                        .find(|(rows, _)| rows.1 == entry)
                        .map(|own| own.1)
                        .or(has_entry.then_some(false))
                };
                judged(own[0].0.0, has_entry, &label)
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
        let mistakes = self.false_matches.iter().map(|own| {
            Vec::from_iter(
                own.records
                    .iter()
                    .map(ToString::to_string)
                    .chain([numbers::probability(own.match_probability)]),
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
