//! Examines a finished match: explains why a query is or is not matched with an entry, and measures
//! the answers against a known truth.

use super::{Matches, query_and_entry};
use crate::assess::evaluate::{Choice, MatchEvaluation};
use crate::assess::findings::{Detail, Sheet};
use crate::base::ids::{EntityId, RecordId};
use crate::base::numbers;
use crate::config::same_column;
use crate::io::table::{Directory, Table};
use crate::jobs::lookup::Status;
use crate::jobs::lookup::candidates::Finder;
use crate::jobs::lookup::queries::Queries;
use crate::jobs::lookup::rank::{DECIDED, Weights};
use crate::resolve::labels::Judged;
use crate::score::matcher::Waterfall;
use crate::{Error, Explanation, Result, Truth};

/// An explanation names at most this many of the query's other candidates.
const MOST_RIVALS_LISTED: usize = 3;

impl Matches {
    /// Explains why a query is or is not matched with an entry, which need not be one of its
    /// candidates. Each is written as `ID` or `SOURCE:ID`. The explanation's `same_cluster` says
    /// whether they are matched.
    pub fn explain(&self, query: &str, entry: &str) -> Result<Explanation> {
        let directory = Directory::of(&self.both)?;
        let find = |side: usize, name| {
            directory
                .find(Some(&self.both.sources[side].name), name)
                .or_else(|_| directory.find(None, name))
        };
        let (query, entry) =
            query_and_entry((find(0, query)?, find(1, entry)?), self.queries.len()).ok_or_else(
                || {
                    Error::call("those are two queries or two entries")
                        .mend("name a query, and then an entry")
                },
            )?;
        let (waterfall, was_found) = self.waterfall(&self.prepared_queries()?, query, entry)?;
        let is_matched = self.match_of(query) == Some(entry);
        let reasons = self.reasons(query, entry, was_found);
        Ok(Explanation::new(
            self.sheet(query, entry, Detail::TERMINAL)?,
            waterfall,
            is_matched,
            reasons,
        ))
    }

    /// Measures the matches against a truth, which either lists the queries and entries or labels
    /// pairs of them.
    pub fn evaluate(&self, truth: &Truth) -> Result<MatchEvaluation> {
        let choice = |query: RecordId| {
            let best = self.ranked[query]
                .first()
                .map(|best| (self.row_of(best.entry), best.probability()));
            let listed =
                self.ranked[query].iter().map(|ranked| self.row_of(ranked.entry)).collect();
            Choice { best, is_match: self.status(query) == Status::Match, listed }
        };
        MatchEvaluation::of(truth, &self.both, &Vec::from_iter(self.queries.rows().map(choice)))
    }

    /// Cleans the queries again so that they can be weighed. This reads every query, so a caller
    /// with many pairs should keep the result.
    pub(crate) fn prepared_queries(&self) -> Result<Queries> {
        Queries::new(&self.queries, &self.model().columns, &self.register.index)
    }

    /// Returns the steps that add up to the model's weight for a query and an entry, ignoring
    /// people's decisions. The flag says whether the search finds that entry for the query.
    pub(crate) fn waterfall(
        &self,
        queries: &Queries,
        query: RecordId,
        entry: EntityId,
    ) -> Result<(Waterfall, bool)> {
        let index = &*self.register.index;
        let mut finder = Finder::new(index, self.model(), queries);
        let mut candidates = finder.find(&[query], &[]).concat();
        let was_found = candidates.iter().any(|candidate| candidate.entry == entry);
        if !was_found {
            candidates = finder.find(&[query], &Vec::from_iter(index.profiles_of(entry))).concat();
        }
        let weights = Weights::of(self.model(), queries);
        let found =
            weights.rank(candidates.iter()).into_iter().find(|(ranked, _)| ranked.entry == entry);
        let found = found.ok_or_else(|| Error::internal("an entry has no record"))?;
        Ok((self.register.waterfall(query, found, &finder, &weights), was_found))
    }

    /// Returns sentences that say what became of a query, and which other entries it may be.
    fn reasons(&self, query: RecordId, entry: EntityId, was_found: bool) -> Vec<String> {
        let index = &*self.register.index;
        let is_decided = self.ranked[query].first().is_some_and(|best| best.weight == DECIDED);
        let is_judged = |judged: &Judged| {
            judged.is_same && self.query_and_entry(judged.rows).is_some_and(|(it, _)| it == query)
        };
        let decider =
            if self.judged.iter().any(is_judged) { "judge (model-labelled)" } else { "decision" };
        let threshold = numbers::probability(index.config.matching.threshold);
        let fate = match (self.status(query), self.match_of(query) == Some(entry)) {
            (_, true) if is_decided => format!("They are matched, because a {decider} says so."),
            (_, true) => format!("They are matched: the threshold is {threshold}."),
            (Status::Match, _) if is_decided => {
                format!("A {decider} matches the query with another entry.")
            }
            (Status::Match, _) => "The query is matched with another entry.".into(),
            (Status::Review, _) => {
                format!("The query is left for review: no one entry reaches {threshold}.")
            }
            (Status::None, _) => "The query is taken to have no entry.".into(),
        };
        let unseen = (!was_found)
            .then(|| "The search does not find this entry among the query's nearest.".into());
        let others = self.ranked[query]
            .iter()
            .filter(|other| other.entry != entry)
            .take(MOST_RIVALS_LISTED)
            .map(|other| {
                let name = Detail::TERMINAL.show(index.caption(other.entry));
                let id = Detail::TERMINAL.show(index.entries.id(other.entry));
                format!(
                    "Entry {id}, {name}, has the probability {}.",
                    numbers::probability(other.probability())
                )
            });
        [fate].into_iter().chain(unseen).chain(others).collect()
    }

    /// Lays out a query's values beside an entry's, under the register's column names.
    pub(crate) fn sheet(&self, query: RecordId, entry: EntityId, detail: Detail) -> Result<Sheet> {
        let index = &*self.register.index;
        let records = &index.entries.records;
        let aligned = &self.model().columns;
        let compared = index.columns();
        let query_columns =
            self.queries.value_names().into_iter().filter(|column| !aligned.contains_key(column));
        let mut columns = compared.clone();
        for column in query_columns.chain(records.value_names()) {
            columns.extend(
                columns.iter().all(|listed| !same_column(listed, &column)).then_some(column),
            );
        }
        let mut queries = self.queries.seen_as(&columns, aligned)?;
        queries.derive(&index.config.derived);
        let value = |table: &Table, column: &str, row| {
            table
                .texts_at(column, &[row])
                .ok()
                .and_then(|texts| texts.get(0).map(String::from))
                .unwrap_or_default()
        };
        let values = |column: &str| {
            Ok(vec![
                value(&queries, column, query),
                value(records, column, index.entries.shown[entry]),
            ])
        };
        Sheet::new(
            self.both.record_names(&[query, self.row_of(entry)])?,
            &columns,
            compared.len(),
            values,
            detail,
        )
    }
}
