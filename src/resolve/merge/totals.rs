//! Keeps the totals of a table's amounts through a merge.
//!
//! An entity's row takes one value from each column, so three payments of 100 would show as 100.
//! Each column of amounts therefore gets a companion, such as `spend_sum`, with the entity's sum.

use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::quantities::{Sums, decimal_mark_of, is_quantity};
use super::{Merge, amount_columns};
use crate::Result;
use crate::base::ids::{EntityId, RecordId};
use crate::base::naming::first_free;
use crate::base::numbers;
use crate::base::packed::Lists;
use crate::config::{Config, DecimalMark, same_column};
use crate::io::table::{Table, Texts};

/// A column that seems to hold no amounts is judged again as records arrive, until it has shown
/// this many values.
const ENOUGH_VALUES: usize = 50;

/// The columns of amounts that get a column of sums in the merged rows. A store saves this list,
/// and only ever adds to it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Totals {
    columns: Vec<Total>,
    /// The columns that had too few values to be sure that they hold no amounts.
    undecided: Vec<String>,
    /// The column that names each record's currency, if there is one.
    currency_column: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Total {
    column: String,
    /// How many input columns come before the column of sums. Columns that a store gains later go
    /// after the sums, because its change feed and its views know each column by its position.
    place: usize,
    decimal_mark: Option<DecimalMark>,
}

impl Totals {
    pub fn found_in(table: &Table, config: &Config) -> Result<Self> {
        let mut totals = Self::default();
        totals.extend_from(table, config).map(|()| totals)
    }

    /// Looks for columns of amounts in a table of all the records, and adds any that are new.
    pub fn extend_from(&mut self, table: &Table, config: &Config) -> Result<()> {
        let columns = table.frame.columns();
        let samples = columns.par_iter().map(|column| amount_columns::sample(table, column));
        let samples: Vec<Texts> = samples.collect::<Result<_>>()?;
        self.undecided.clear();
        for (column, sample) in columns.iter().zip(&samples) {
            let name = column.name().to_string();
            let values = Vec::from_iter(sample.filled().filter(|text| is_quantity(text)));
            let known = self.columns.iter().position(|total| same_column(&total.column, &name));
            if known.is_some() || amount_columns::needs_total(&name, &values, table, config) {
                let decimal_mark = decimal_mark_of(column.as_materialized_series())?;
                match known {
                    Some(at) => self.columns[at].decimal_mark = decimal_mark,
                    None => {
                        let place = columns.len();
                        self.columns.push(Total { column: name, place, decimal_mark });
                    }
                }
            } else if self.currency_column.is_none() && amount_columns::are_currencies(&values) {
                self.currency_column = Some(name);
            } else if values.len() < ENOUGH_VALUES {
                self.undecided.push(name);
            }
        }
        Ok(())
    }

    /// Whether some records, such as a new batch, show amounts in a column that had too few values
    /// to judge. If so, `extend_from` should be run again.
    pub fn is_outdated_by(&self, part: &Table, config: &Config) -> Result<bool> {
        let is_undecided =
            |column: &&Column| self.undecided.iter().any(|name| name == column.name());
        for column in part.frame.columns().iter().filter(is_undecided) {
            let sample = amount_columns::sample(part, column)?;
            let values = Vec::from_iter(sample.filled().filter(|text| is_quantity(text)));
            if amount_columns::needs_total(column.name(), &values, part, config) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub(super) fn currency_column(&self) -> Option<&str> {
        self.currency_column.as_deref()
    }

    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Returns the column names of a merged row: the `inputs`, with a name such as `spend_sum`
    /// inserted for each sum. A name that is already taken is changed to a free one.
    pub fn merged_names<'a>(&self, inputs: impl Iterator<Item = &'a str>) -> Vec<String> {
        let sums = self.columns.iter().map(|total| format!("{}_sum", total.column));
        let mut names = Vec::<String>::new();
        let mut taken = foldhash::HashSet::default();
        for name in self.interleave(inputs.map(String::from).collect(), sums) {
            let free = first_free(&name, |name| taken.contains(&name.to_lowercase()));
            taken.insert(free.to_lowercase());
            names.push(free);
        }
        names
    }

    /// Inserts an item for each column of sums at its place among the items for the input columns.
    fn interleave<T>(&self, mut inputs: Vec<T>, sums: impl IntoIterator<Item = T>) -> Vec<T> {
        for (earlier_sums, (total, sum)) in self.columns.iter().zip(sums).enumerate() {
            inputs.insert((total.place + earlier_sums).min(inputs.len()), sum);
        }
        inputs
    }
}

impl Merge<'_> {
    /// Inserts the columns of sums among the merged `columns`. If an entity's amounts cannot be
    /// added up, its sum is left empty, which is better than a wrong sum.
    pub(super) fn with_totals(&self, columns: Vec<Column>) -> Result<Vec<Column>> {
        let totals = &self.curation.totals;
        if totals.columns.is_empty() {
            return Ok(columns);
        }
        let present = self.curation.present(&self.entities.rows);
        let present = present.as_ref().unwrap_or(&self.entities.rows);
        let sums = totals.columns.par_iter().map(|total| self.total(total, present));
        let sums: Vec<Column> = sums.collect::<Result<_>>()?;
        let names = totals.merged_names(columns.iter().map(|column| column.name().as_str()));
        let named = totals.interleave(columns, sums).into_iter().zip(names);
        Ok(named.map(|(column, name)| column.with_name(name.into())).collect())
    }

    fn total(&self, total: &Total, present: &Lists<RecordId>) -> Result<Column> {
        let column = self.table.column(&total.column)?;
        let mark = self.config.merge.decimal_mark.filter(|_| column.dtype().is_string());
        let sums = Sums::new(self, &column, mark.or(total.decimal_mark))?;
        let currencies = self.curation.totals.currency_column.as_ref();
        let currencies = currencies.and_then(|name| self.table.texts(name).ok());
        let has_one_currency = |rows: &[RecordId]| {
            let mut named = rows.iter().filter_map(|row| currencies.as_ref()?.get(row.index()));
            named.next().is_none_or(|first| named.all(|other| other.eq_ignore_ascii_case(first)))
        };
        let sum = |entity: usize| {
            let rows = &present[EntityId::new(entity)];
            sums.of(rows).ok().flatten().filter(|_| has_one_currency(rows))
        };
        let spelt: Vec<Option<String>> = (0..present.len()).into_par_iter().map(sum).collect();
        Ok(sums.typed(spelt).into_column())
    }

    /// Returns a warning for each column in which some entities have amounts but no sum. The last
    /// columns of `merged` must be those that `Merge::columns` returned.
    pub fn gaps_in_totals(&self, merged: &DataFrame) -> Result<Vec<String>> {
        let totals = &self.curation.totals;
        let first = merged.width() - self.table.frame.width() - totals.len();
        let layout = totals.interleave(
            vec![None; self.table.frame.width()],
            totals.columns.iter().map(|total| Some(&total.column)),
        );
        let mut warnings = Vec::new();
        for (sums, column) in merged.columns()[first..].iter().zip(layout) {
            let Some(column) = column.filter(|_| sums.has_nulls()) else { continue };
            let texts = self.table.texts(column)?;
            let sums_as_text = Texts::of(sums.as_materialized_series())?;
            let has_amount = |row: &RecordId| {
                self.curation.is_missing.get(row.index()) != Some(&true)
                    && texts.get(row.index()).is_some_and(is_quantity)
            };
            let entities = self.entities.rows.iter().zip(sums_as_text.iter());
            let gaps = entities.filter(|(rows, sum)| sum.is_none() && rows.iter().any(has_amount));
            warnings.extend(Some(gaps.count()).filter(|&count| count > 0).map(|count| {
                format!(
                    "`{}` is empty for {} of the entities, whose amounts in `{column}` cannot be \
                     added up. They are in several currencies, are not numbers, or need \
                     `decimal_mark` in [merge]",
                    sums.name(),
                    numbers::count(count)
                )
            }));
        }
        Ok(warnings)
    }
}
