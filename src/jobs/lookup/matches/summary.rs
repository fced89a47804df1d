//! Takes matches, and gives their counts and warnings as `summary.json` holds them.

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Matches;
use crate::assess::verdict::{Checks, Limits, Share};
use crate::base::ids::RecordId;
use crate::config::{Understood, same_column};
use crate::jobs::lookup::Status;
use crate::jobs::lookup::index::{AREA, TOWN};
use crate::jobs::lookup::queries::Queries;
use crate::{Check, Verdict};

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
    /// How many have `review`.
    pub review_queue: usize,
    /// How many have `none`.
    pub unmatched: usize,
    /// The share that the model takes to have an entry, which it estimates without labels.
    pub match_share: f64,
    /// How far the answers can be trusted.
    #[serde(default)]
    pub verdict: Verdict,
    #[serde(default)]
    pub(crate) checks: Checks,
    /// What a person should know before trusting the result.
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub(crate) understood: Understood,
    pub(crate) seconds: IndexMap<String, f64>,
}

impl MatchSummary {
    /// The checks behind the verdict, the worst first.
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
            summary.warnings.extend(crate::prepare::field::failed_checks(&index.config, table));
        }
        let subject = matches.model().columns.iter().find(|(_, to)| **to == index.name_columns[0]);
        summary.warnings.extend(subject.and_then(|(own, _)| matches.register.header_warning(own)));
        let rejected =
            matches.queries.notes.rejects.len() + index.entries.records.notes.rejects.len();
        summary.warn_of(rejected, "broken lines set aside in rejects.csv");

        let read = |row| {
            let names = queries.names(row);
            names
                .iter()
                .filter_map(|name| index.query(name))
                .map(|own| own.is_too_long)
                .reduce(|a, b| a | b)
        };
        let are_long: Vec<Option<bool>> = RecordId::par_all(summary.queries).map(read).collect();
        let count = |wanted| are_long.iter().filter(|&&own| own == wanted).count();
        summary.warn_of(count(None), "queries that have no name, or only a stand-in for one");
        summary.warn_of(count(Some(true)), "queries of which only the first 64 words are read");
        let is_tied = |&row: &RecordId| match matches.ranked[row] {
            [a, b, ..] => a.weight == b.weight && matches.status(row) == Status::Review,
            _ => false,
        };
        summary.warn_of(
            rows().filter(is_tied).count(),
            "queries in review because entries are alike in all that is compared; if those are duplicates, dedupe the register",
        );
        if summary.queries >= 20 && 50 * summary.matched < summary.queries {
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
        // However few the queries are, that cannot be chance.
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

    fn warn_of(&mut self, count: usize, what: &str) {
        self.warnings.extend((count > 0).then(|| format!("{what}: {count}")));
    }
}

/// The register's columns that any query was matched on, and the queries' that were not.
fn understood(matches: &Matches, queries: &Queries) -> Understood {
    let index = &*matches.register.index;
    let aligned = &matches.model().columns;
    let is_used = |column: &String| {
        index.name_columns.contains(column)
            || index.place_columns[TOWN].contains(column)
            || queries.table.has_values(column)
    };
    let mut understood = index.config.understood(Vec::new());
    understood.matched_on.iter_mut().for_each(|own| own.columns.retain(is_used));
    understood.add("area", &index.place_columns[AREA]);
    understood.matched_on.retain(|own| !own.columns.is_empty());
    let read = index.columns();
    understood.ignored = matches.queries.value_names();
    understood.ignored.retain(|own| {
        let is_taken = || aligned.values().any(|other| same_column(other, own));
        !aligned.contains_key(own)
            && (is_taken() || !read.iter().any(|other| same_column(other, own)))
    });
    understood.level = None;
    let source = matches.queries.sources[0].name.clone();
    understood.aligned =
        IndexMap::from_iter((!aligned.is_empty()).then(|| (source, aligned.clone())));
    understood
}
