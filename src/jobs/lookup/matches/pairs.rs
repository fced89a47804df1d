//! Describes the pairs of a query and an entry that a review asks about, so that the review needs
//! to know nothing of the register's index.

use polars::prelude::*;

use super::{Matches, query_and_entry};
use crate::Result;
use crate::base::ids::{EntityId, RecordId, RecordPair};
use crate::base::naming::first_free;
use crate::config::AliasList;
use crate::config::same_column;
use crate::io::table::{ITEM_SEPARATOR, Texts};
use crate::jobs::lookup::{Queries, Status};

impl Matches {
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
