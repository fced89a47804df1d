//! Takes matches and a query with an entry, or a truth, and gives why they are or are not matched,
//! or how many are right.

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
use crate::score::matcher::Waterfall;
use crate::{Error, Explanation, Result, Truth};

impl Matches {
    /// Explains a query and any entry, each written as `ID` or `SOURCE:ID`. The explanation's
    /// `same_cluster` says whether they are matched.
    pub fn explain(&self, query: &str, entry: &str) -> Result<Explanation> {
        let directory = Directory::of(&self.both)?;
        let find = |side: usize, name| {
            directory
                .find(Some(&self.both.sources[side].name), name)
                .or_else(|_| directory.find(None, name))
        };
        let (query, entry) =
            query_and_entry((find(0, query)?, find(1, entry)?), self.queries.len()).ok_or_else(
                || Error::call("both are of one source").mend("name a query, and then an entry"),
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

    /// Measures the matches against a truth that lists queries and entries, or labels pairs of
    /// them.
    pub fn evaluate(&self, truth: &Truth) -> Result<MatchEvaluation> {
        let choice = |query: RecordId| {
            let best = self.ranked[query]
                .first()
                .map(|best| (self.row_of(best.entry), best.probability()));
            let listed = self.ranked[query].iter().map(|own| self.row_of(own.entry)).collect();
            Choice { best, is_match: self.status(query) == Status::Match, listed }
        };
        MatchEvaluation::of(truth, &self.both, &Vec::from_iter(self.queries.rows().map(choice)))
    }

    pub(super) fn prepared_queries(&self) -> Result<Queries> {
        Queries::new(&self.queries, &self.model().columns, &self.register.index)
    }

    /// The model's own weight, before any decision. With whether the search finds the entry.
    pub(super) fn waterfall(
        &self,
        queries: &Queries,
        query: RecordId,
        entry: EntityId,
    ) -> Result<(Waterfall, bool)> {
        let index = &*self.register.index;
        let mut finder = Finder::new(index, self.model(), queries);
        let mut all = finder.find(&[query], &[]).concat();
        let was_found = all.iter().any(|own| own.entry == entry);
        if !was_found {
            all = finder.find(&[query], &Vec::from_iter(index.profiles_of(entry))).concat();
        }
        let weights = Weights::of(self.model(), queries);
        let own = weights.rank(all.iter()).into_iter().find(|(own, _)| own.entry == entry);
        let own = own.ok_or_else(|| Error::internal("an entry has no record"))?;
        Ok((self.register.waterfall(query, own, &finder, &weights), was_found))
    }

    fn reasons(&self, query: RecordId, entry: EntityId, was_found: bool) -> Vec<String> {
        let index = &*self.register.index;
        let is_decided = self.ranked[query].first().is_some_and(|best| best.weight == DECIDED);
        let threshold = numbers::probability(index.config.matching.threshold);
        let fate = match (self.status(query), self.match_of(query) == Some(entry)) {
            (_, true) if is_decided => "They are matched, because a decision says so.".into(),
            (_, true) => format!("They are matched: the threshold is {threshold}."),
            (Status::Match, _) if is_decided => {
                "A decision matches the query with another entry.".into()
            }
            (Status::Match, _) => "The query is matched with another entry.".into(),
            (Status::Review, _) => {
                format!("The query is left for review: no one entry reaches {threshold}.")
            }
            (Status::None, _) => "The query is taken to have no entry.".into(),
        };
        let unseen = (!was_found)
            .then(|| "The search does not find this entry among the query's nearest.".into());
        let others =
            self.ranked[query].iter().filter(|own| own.entry != entry).take(3).map(|own| {
                let name = Detail::TERMINAL.show(index.caption(own.entry));
                let id = Detail::TERMINAL.show(index.entries.id(own.entry));
                format!(
                    "Entry {id}, {name}, has the probability {}.",
                    numbers::probability(own.probability())
                )
            });
        [fate].into_iter().chain(unseen).chain(others).collect()
    }

    /// A query beside an entry, under the register's names for their columns.
    pub(super) fn sheet(&self, query: RecordId, entry: EntityId, detail: Detail) -> Result<Sheet> {
        let index = &*self.register.index;
        let records = &index.entries.records;
        let aligned = &self.model().columns;
        let compared = index.columns();
        let own_columns =
            self.queries.value_names().into_iter().filter(|own| !aligned.contains_key(own));
        let mut columns = compared.clone();
        for column in own_columns.chain(records.value_names()) {
            columns.extend(columns.iter().all(|own| !same_column(own, &column)).then_some(column));
        }
        let queries = self.queries.seen_as(&columns, aligned)?;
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
