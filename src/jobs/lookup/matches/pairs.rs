//! Describes the pairs of a query and an entry that a review asks about, so that the review needs
//! to know nothing of the register's index.

use indexmap::IndexSet;
use polars::prelude::*;
use rayon::prelude::*;

use super::decisions::{self, Decisions};
use super::ranking::Ranker;
use super::{Matches, query_and_entry};
use crate::Result;
use crate::base::ids::{EntityId, RecordId, RecordPair};
use crate::base::naming::first_free;
use crate::config::AliasList;
use crate::config::same_column;
use crate::io::table::{ITEM_SEPARATOR, Texts};
use crate::jobs::lookup::rank::DECIDED;
use crate::jobs::lookup::{MOST_CANDIDATES, Queries, Register, Status};
use crate::prepare::field::clean::fold::has_words;
use crate::resolve::labels::Label;

impl Matches {
    pub(crate) fn decisions_of(&self, labels: &[Label]) -> Decisions {
        decisions::of(labels, self.queries.len())
    }

    /// Returns whether the match already does what a decision says.
    pub(crate) fn obeys(&self, query: RecordId, entry: EntityId, is_same: bool) -> bool {
        let found = self.ranked[query].iter().find(|ranked| ranked.entry == entry);
        if is_same { found.is_some_and(|ranked| ranked.weight == DECIDED) } else { found.is_none() }
    }

    /// Returns the match as it is after learning from some decisions, which it does not obey itself.
    /// Returns `None` if its next run would learn nothing.
    pub(crate) fn taught(&self, queries: &Queries, decisions: &Decisions) -> Option<Self> {
        let ranker = Ranker { index: &self.register.index, queries, top: self.top };
        let model = self.learns.then(|| ranker.taught(self.model(), decisions))?;
        Some(Self {
            ranked: ranker.revised(&self.ranked, &model, decisions),
            register: Register { model: model.into(), ..self.register.clone() },
            queries: self.queries.clone(),
            both: self.both.clone(),
            folder: None,
            judged: Vec::new(),
            summary: self.summary.clone(),
            ..*self
        })
    }

    /// Returns all the queries, in canonical order.
    pub(crate) fn query_rows(&self) -> &[RecordId] {
        &self.queries.order
    }

    /// Searches the register as a person would want: for the entry with this id, those that the text
    /// would be matched with, and those whose names have all its words.
    pub(crate) fn search(&self, text: &str) -> Result<IndexSet<EntityId>> {
        let entries = &self.register.index.entries;
        let answer = self.register.match_each(&[text], MOST_CANDIDATES)?.remove(0);
        let by_id = |id: &str| entries.find(id);
        let (likely, unlikely): (Vec<_>, Vec<_>) =
            answer.candidates.iter().partition(|candidate| candidate.match_probability >= 0.5);
        let has_words = has_words(text);
        let worded: Vec<EntityId> = EntityId::par_all(entries.len())
            .filter(|&entry| has_words(self.entry_name(entry)))
            .collect();
        Ok(by_id(text.trim())
            .into_iter()
            .chain(likely.iter().filter_map(|candidate| by_id(&candidate.id)))
            .chain(worded)
            .chain(unlikely.iter().filter_map(|candidate| by_id(&candidate.id)))
            .collect())
    }

    /// Returns an entry's values in the compared columns other than its name's.
    pub(crate) fn entry_details(&self, entry: EntityId) -> Result<Vec<String>> {
        let index = &*self.register.index;
        let mut details = Vec::new();
        for column in index.columns().iter().filter(|column| **column != index.name_columns[0]) {
            let texts = index.entries.records.texts_at(column, &[index.entries.shown[entry]])?;
            details.extend(texts.filled().map(String::from));
        }
        Ok(details)
    }

    /// Returns the queries whose status is `review`, starting with the likeliest to match.
    pub(crate) fn queries_in_review(&self) -> Vec<RecordId> {
        let mut queries = self.queries.order.clone();
        queries.retain(|&query| self.status(query) == Status::Review);
        queries.sort_by(|&a, &b| self.best_probability(b).total_cmp(&self.best_probability(a)));
        queries
    }

    /// Returns the entries that a query may be, each with its probability, the likeliest first.
    pub(crate) fn candidates_of(&self, query: RecordId) -> impl Iterator<Item = (EntityId, f64)> {
        self.ranked[query].iter().map(|ranked| (ranked.entry, ranked.probability()))
    }

    /// Returns the query and the entry that two rows of the table `both` stand for, or `None` if
    /// the rows are two queries or two entries.
    pub(crate) fn query_and_entry(&self, rows: RecordPair) -> Option<(RecordId, EntityId)> {
        query_and_entry(rows, self.queries.len())
    }

    /// Returns a query's name as it was written.
    pub(crate) fn query_name(&self, queries: &Queries, query: RecordId) -> Result<String> {
        let names = queries.table.texts_at(&self.register.index.name_columns[0], &[query])?;
        Ok(names.get(0).unwrap_or_default().into())
    }

    /// Returns every query's name as it was written.
    pub(crate) fn query_names(&self, queries: &Queries) -> Result<Texts> {
        queries.table.texts(&self.register.index.name_columns[0])
    }

    /// Returns the aliases that the match obeyed.
    pub(crate) fn aliases(&self) -> Option<&AliasList> {
        self.register.index.config.rules.alias_list.as_ref()
    }

    /// Returns an entry's name as it was written.
    pub(crate) fn entry_name(&self, entry: EntityId) -> &str {
        self.register.index.caption(entry)
    }

    /// Builds a table for a person to label, with a row for each pair. A row holds the two ids,
    /// an empty `label`, the pair's probability, and the compared values side by side.
    pub(crate) fn table_to_label(
        &self,
        queries: &Queries,
        pairs: &[(RecordId, EntityId)],
    ) -> Result<DataFrame> {
        let index = &*self.register.index;
        let rows = Vec::from_iter(pairs.iter().map(|&(query, entry)| (query, self.row_of(entry))));
        let (lefts, rights): (Vec<_>, Vec<_>) =
            rows.iter().map(|&(left, right)| (Some(left), Some(right))).unzip();
        let mut columns = Vec::from(self.both.record_columns(["source_l", "id_l"], &lefts)?);
        columns.extend(self.both.record_columns(["source_r", "id_r"], &rights)?);
        columns.push(Column::full_null("label".into(), pairs.len(), &DataType::String));
        let probabilities = pairs.iter().map(|&(query, entry)| {
            let found = self.candidates_of(query).find(|&(candidate, _)| candidate == entry);
            found.map_or(0.0, |(_, probability)| probability)
        });
        columns.push(Column::new("match_probability".into(), Vec::from_iter(probabilities)));

        let (query_rows, entry_rows): (Vec<_>, Vec<_>) =
            pairs.iter().map(|&(query, entry)| (query, index.entries.shown[entry])).unzip();
        let sides =
            [(&queries.table, &query_rows, "l"), (&index.entries.records, &entry_rows, "r")];
        for column in index.columns() {
            for (table, rows, side) in sides.iter().filter(|(table, ..)| table.has_values(&column))
            {
                let texts = table.texts_at(&column, rows)?;
                let shown: Texts =
                    texts.iter().map(|text| Some(text?.replace(ITEM_SEPARATOR, "; "))).collect();
                let name = first_free(&format!("{column}_{side}"), |name| {
                    columns.iter().any(|taken| same_column(taken.name(), name))
                });
                columns.push(shown.into_series(name.into()).into_column());
            }
        }
        columns.extend(self.both.row_hash_columns(&rows)?);
        Ok(DataFrame::new(pairs.len(), columns)?)
    }
}
