//! Summarises a match for `summary.json`: its counts, its warnings, and the checks behind its
//! verdict.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Matches;
use crate::assess::verdict::{Checks, Limits, Share};
use crate::base::ids::RecordId;
use crate::base::numbers;
use crate::config::{Understood, same_column};
use crate::jobs::lookup::Status;
use crate::jobs::lookup::index::AREA;
use crate::jobs::lookup::queries::Queries;
use crate::prepare::field::{Query, failed_checks};
use crate::{Check, JudgeSummary, Verdict};

/// The summary warns that hardly anything matched if fewer than one query in this many did.
const MOST_QUERIES_PER_MATCH: usize = 50;
/// A file with fewer queries than this gets no warning that hardly anything matched.
const FEWEST_TO_JUDGE: usize = 20;

/// The counts, times and warnings of [`Matches`].
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchSummary {
    /// How many queries were read.
    pub queries: usize,
    /// How many entries the register has.
    pub entries: usize,
    /// How many queries have the status `match`.
    pub matched: usize,
    /// How many queries have the status `review`.
    pub review_queue: usize,
    /// How many queries have the status `none`.
    pub unmatched: usize,
    /// The share of queries that have an entry, as the model estimates it without labels.
    pub match_share: f64,
    /// How far the answers can be trusted.
    #[serde(default)]
    pub verdict: Verdict,
    #[serde(default)]
    pub(crate) checks: Checks,
    /// Warnings that a person should read before trusting the result.
    pub warnings: Vec<String>,
    /// What a judge contributed, if the job had one or obeyed the answers of an earlier one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<JudgeSummary>,
    #[serde(flatten)]
    pub(crate) understood: Understood,
    pub(crate) seconds: IndexMap<String, f64>,
}

impl MatchSummary {
    /// Returns the checks behind the verdict, the worst first.
    pub fn checks(&self) -> &[Check] {
        &self.checks.0
    }

    pub(super) fn of(matches: &Matches, queries: &Queries, seconds: IndexMap<String, f64>) -> Self {
        let index = &*matches.register.index;
        let rows = || matches.queries.rows();
        let count = |status| rows().filter(|&row| matches.status(row) == status).count();
        let mut summary = Self {
            queries: matches.queries.len(),
            entries: index.entries.len(),
            matched: count(Status::Match),
            review_queue: count(Status::Review),
            unmatched: count(Status::None),
            match_share: matches.model().match_share,
            warnings: matches.register.warnings(),
            understood: understood(matches, queries),
            seconds,
            ..Self::default()
        };
        summary.warnings.extend(matches.queries.notes.warnings.iter().cloned());
        summary.warnings.extend(matches.queries.renamed.iter().map(ToString::to_string));
        for table in [&index.entries.records, &queries.table] {
            summary.warnings.extend(failed_checks(&index.config, table));
        }
        let subject = matches.model().columns.iter().find(|(_, to)| **to == index.subject());
        summary
            .warnings
            .extend(subject.and_then(|(column, _)| matches.register.header_warning(column)));
        let rejected =
            matches.queries.notes.rejects.len() + index.entries.records.notes.rejects.len();
        if rejected > 0 {
            summary.warnings.push(format!("broken lines set aside in rejects.csv: {rejected}"));
        }

        // This returns `None` for a query that has no usable name.
        let has_long_name = |row| {
            let names = queries.names(row);
            names
                .iter()
                .filter_map(|name| index.query(name))
                .map(|query| query.is_too_long)
                .reduce(|a, b| a | b)
        };
        let are_long: Vec<Option<bool>> =
            RecordId::par_all(summary.queries).map(has_long_name).collect();
        let count = |wanted| are_long.iter().filter(|&&is_long| is_long == wanted).count();
        summary.warn_of(count(None), |queries| format!("no usable name was found in {queries}"));
        summary.warn_of(count(Some(true)), |queries| {
            format!("only the first {} words were read in {queries}", Query::MOST_WORDS)
        });
        let is_tied = |&row: &RecordId| match matches.ranked[row] {
            [a, b, ..] => a.weight == b.weight && matches.status(row) == Status::Review,
            _ => false,
        };
        summary.warn_of(rows().filter(is_tied).count(), |queries| {
            format!(
                "{queries} went to review because two entries fit equally well; \
                 if those entries are duplicates, dedupe the register"
            )
        });
        if summary.queries >= FEWEST_TO_JUDGE
            && MOST_QUERIES_PER_MATCH * summary.matched < summary.queries
        {
            summary.warnings.push("hardly any query matched; check the columns, and name the right ones with --subject".into());
        }
        summary.checks = summary.judge(count(None));
        summary.verdict = summary.checks.verdict();
        summary
    }

    fn judge(&self, nameless: usize) -> Checks {
        if self.queries == 0 {
            return Checks::without_records("there are no queries");
        }
        let of_queries = |part| Share { part, whole: self.queries };
        let doubtful = Share { part: self.review_queue, whole: self.matched + self.review_queue };
        let columns =
            || "see that the right columns were matched, and name others with --subject".to_owned();
        // If no query has a name and none matched, the verdict is poor however few queries there
        // are.
        let has_nothing_to_go_by = nameless == self.queries && self.matched == 0;
        let nameless = of_queries(nameless).check(
            "nameless_records",
            Limits { check: 0.1, poor: 0.4 },
            "the queries have no name to be matched by",
        );
        let nameless = nameless.map(|check| match has_nothing_to_go_by {
            true => Check { result: Verdict::Poor, ..check },
            false => check,
        });
        let unmatched = of_queries(self.queries - self.matched).check(
            "unlinked_source",
            Limits { check: 0.8, poor: 0.97 },
            "the queries have no match",
        );
        let doubtful = doubtful.check(
            "near_threshold",
            Limits { check: 0.25, poor: 0.6 },
            "the queries that may have an entry are left for review",
        );
        Checks::from_iter([
            nameless.map(|check| check.then(columns)),
            unmatched.map(|check| check.then(columns)),
            doubtful.map(|check| {
                check
                    .then(|| "onefold review DIR; if entries tie, dedupe the register first".into())
            }),
        ])
    }

    /// Adds a warning about `count` queries, unless there are none. `warning` receives the count in
    /// words, such as "3 queries".
    fn warn_of(&mut self, count: usize, warning: impl FnOnce(&str) -> String) {
        match count {
            0 => {}
            1 => self.warnings.push(warning("1 query")),
            _ => self.warnings.push(warning(&format!("{} queries", numbers::count(count)))),
        }
    }
}

/// Describes how the columns were understood: which of the register's columns were used for
/// matching, and which of the queries' columns were ignored.
fn understood(matches: &Matches, queries: &Queries) -> Understood {
    let index = &*matches.register.index;
    let aligned = &matches.model().columns;
    let is_used = |column: &String| queries.are_matched_on(column, index);
    let mut understood = index.config.understood(Vec::new());
    understood.matched_on.iter_mut().for_each(|evidence| evidence.columns.retain(is_used));
    understood.add("area", &index.place_columns[AREA]);
    understood.matched_on.retain(|evidence| !evidence.columns.is_empty());
    let read = index.columns();
    understood.ignored = matches.queries.value_names();
    understood.ignored.retain(|column| {
        let is_taken = || aligned.values().any(|other| same_column(other, column));
        !aligned.contains_key(column)
            && (is_taken() || !read.iter().any(|other| same_column(other, column)))
    });
    understood.level = None;
    let source = matches.queries.sources[0].name.clone();
    understood.aligned =
        IndexMap::from_iter((!aligned.is_empty()).then(|| (source, aligned.clone())));
    understood
}
