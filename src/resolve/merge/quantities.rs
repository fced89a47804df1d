//! Reads columns of amounts and dates for the merge rules that need their values: `max`, `min`,
//! `newest` and `sum`. A column may have a numeric or date type, or may be text.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Merge;
use super::amount::{Amount, Written};
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::config::{DateOrder, DecimalMark, MergeOptions};
use crate::io::table::{Table, Texts, from_texts};
use crate::prepare::field::clean::date;
use crate::prepare::field::clean::placeholder::is_placeholder;
use crate::{Error, Result};

/// The order of day and month, and the decimal mark, that each column uses. A store saves what the
/// whole input showed, because a few values such as `03/04/2026` may not show it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Notation {
    date_orders: BTreeMap<String, DateOrder>,
    decimal_marks: BTreeMap<String, DecimalMark>,
}

impl Notation {
    pub fn of(table: &Table, options: &MergeOptions) -> Result<Self> {
        let mut notation = Self::default();
        for name in options.ranked_columns() {
            let texts = table.texts(name)?;
            let name = table.column(name)?.name().to_string();
            if let Ok(Some(order)) = date::proven_order(texts.filled()) {
                notation.date_orders.insert(name.clone(), order);
            }
            notation.decimal_marks.extend(proven_mark(&texts, None).map(|mark| (name, mark)));
        }
        match &options.weight {
            Some(weight) => notation.or_as_weight_in(table, weight),
            None => Ok(notation),
        }
    }

    /// Adds the decimal mark that a table's weight suggests, unless the column's mark is known. The
    /// weight needs no proof, so that `£1,200` beside `£750` can be read without a config.
    pub fn or_as_weight_in(mut self, table: &Table, weight: &str) -> Result<Self> {
        let column = table.column(weight)?;
        if let Entry::Vacant(entry) = self.decimal_marks.entry(column.name().to_string())
            && let Some(mark) = decimal_mark_of(&column)?
        {
            entry.insert(mark);
        }
        Ok(self)
    }
}

/// Whether a cell counts as a value in a column of amounts. Placeholders such as "n/a" do not. But
/// `0` and `9999` do, although they would be placeholders in a column of phone numbers.
pub(crate) fn is_quantity(text: &str) -> bool {
    !is_placeholder(text) || Written::read(text).is_some()
}

/// Returns the decimal mark that a column's values prove, as `1,5` proves a comma. Returns `None`
/// if nothing proves a mark, or if the values contradict each other or the `known` mark.
fn proven_mark(texts: &Texts, known: Option<DecimalMark>) -> Option<DecimalMark> {
    let shown = texts.filled().filter_map(|text| Written::read(text)?.proven_mark());
    let mut marks = known.into_iter().chain(shown);
    marks.next().filter(|&first| marks.all(|mark| mark == first))
}

/// Works out whether a column of amounts uses a decimal point or a decimal comma.
///
/// `1,200` alone could be a fraction. But if every comma in the column is followed by three digits,
/// and some value has no comma or names a currency, then the commas separate thousands.
pub(super) fn decimal_mark_of(column: &Series) -> Result<Option<DecimalMark>> {
    if !column.dtype().is_string() {
        return Ok(Some(DecimalMark::Point));
    }
    let texts = Texts::of(column)?;
    let amounts = || texts.filled().filter_map(Written::read);
    if amounts().any(|amount| amount.proven_mark().is_some()) {
        return Ok(proven_mark(&texts, None));
    }
    let are_whole = amounts().any(|amount| amount.mark().is_none() || !amount.currency.is_empty());
    let mut separators = amounts().filter_map(|amount| amount.mark());
    let separator = separators.next().filter(|&first| separators.all(|other| other == first));
    Ok(separator.filter(|_| are_whole).map(|separator| match separator {
        DecimalMark::Point => DecimalMark::Comma,
        DecimalMark::Comma => DecimalMark::Point,
    }))
}

impl Merge<'_> {
    /// Returns, for each row, an integer that sorts in the same order as the row's date or amount.
    pub(super) fn magnitudes(&self, column: &Series) -> Result<Vec<Option<i64>>> {
        let column = column.to_physical_repr();
        let texts = Texts::of(&column)?;
        if column.dtype().is_integer() && texts.filled().all(|text| text.parse::<i64>().is_ok()) {
            return Ok(texts.iter().map(|text| text?.parse().ok()).collect());
        }
        let name = column.name().as_str();
        let filled = || texts.filled().filter(|text| !is_placeholder(text));
        if filled().all(|text| Written::read(text).is_some()) {
            let amounts = self.amounts(&column, &texts)?.into_iter();
            return Ok(amounts.map(|amount| Some(in_order(amount?.0.to_f64()))).collect());
        }
        let known = self.table.date_order_of(name);
        let known = known.or(self.curation.notation.date_orders.get(name).copied());
        let order = known.map_or_else(|| date::order_of(filled()), Ok);
        let order = order.map_err(|error| error.at(format!("column `{name}`")))?;
        let unreadable =
            |text: &&str| Written::read(text).is_none() && date::seconds(text, order).is_none();
        // If a column of amounts has one bad cell, the error should name that cell, and not the
        // first amount that fails to be a date. So a cell that is neither is looked for first.
        let worst = filled().find(unreadable);
        let seconds = |(row, text): (RecordId, Option<&str>)| {
            let Some(text) = text.filter(|text| !is_placeholder(text)) else { return Ok(None) };
            match date::seconds(text, order) {
                None if worst.is_none_or(|worst| worst == text) => {
                    let error = Error::input(format!(
                        "{text:?} is not a date, nor is the column all numbers"
                    ));
                    Err(self.locate(error.mend("mend it, or merge by another rule"), name, row))
                }
                seconds => Ok(seconds),
            }
        };
        RecordId::each(texts.iter()).map(seconds).collect()
    }

    /// Returns the sum of each entity's `rows` in a column.
    pub(super) fn sums(&self, column: &Series, rows: &Lists<RecordId>) -> Result<Series> {
        let sums = Sums::new(self, column, self.decimal_mark(column, &Texts::of(column)?))?;
        let spelt =
            (0..rows.len()).into_par_iter().map(|entity| sums.of(&rows[EntityId::new(entity)]));
        // All entities are summed before the first error is picked, so that the error reported does
        // not depend on which thread finishes first.
        let spelt: Vec<Result<_>> = spelt.collect();
        Ok(sums.typed(spelt.into_iter().collect::<Result<_>>()?))
    }

    /// Returns each row's amount with its currency, or `None` for an empty cell or a placeholder.
    pub(super) fn amounts<'t>(
        &self,
        column: &Series,
        texts: &'t Texts,
    ) -> Result<Vec<Option<(Amount, &'t str)>>> {
        let mark = self.decimal_mark(column, texts);
        let of_row = |row: RecordId| {
            read_amount(texts.get(row.index()), mark)
                .map_err(|error| self.locate(error, column.name(), row))
        };
        // After a failure the rows are read again in order, so that the error reported does not
        // depend on which thread finishes first.
        let amounts = RecordId::par_all(texts.len()).map(of_row).collect::<Result<_>>();
        amounts.or_else(|_| self.table.rows().map(of_row).collect())
    }

    fn decimal_mark(&self, column: &Series, texts: &Texts) -> Option<DecimalMark> {
        let known = self.curation.notation.decimal_marks.get(column.name().as_str()).copied();
        match column.dtype() {
            DataType::String => {
                self.config.merge.decimal_mark.or_else(|| proven_mark(texts, known))
            }
            _ => Some(DecimalMark::Point),
        }
    }

    /// Adds to an error the cell that caused it. The cell is named by its row number in a file, and
    /// by its record's id in a store, where there are no row numbers.
    pub(super) fn locate(&self, error: Error, column: &str, row: RecordId) -> Error {
        let source = &self.table.sources[self.table.source_of(row)];
        let id = self.table.ids.get(row.index()).map(|id| id.str_value().into_owned());
        let place = match self.table.notes.origin_of(row.index()) {
            Some((file, number)) => format!("row {number} of {}", file.display()),
            None if self.curation.is_missing.is_empty() => {
                format!("row {} of `{}`", row.index() - source.rows.start + 1, source.name)
            }
            None => format!("record {} of `{}`", id.unwrap_or_default(), source.name),
        };
        error.at(format!("column `{column}`, {place}"))
    }
}

/// Adds up the amounts of one column, exactly.
pub(super) struct Sums<'a> {
    merge: &'a Merge<'a>,
    column: &'a Series,
    texts: Texts,
    decimal_mark: Option<DecimalMark>,
}

impl<'a> Sums<'a> {
    pub fn new(
        merge: &'a Merge<'a>,
        column: &'a Series,
        decimal_mark: Option<DecimalMark>,
    ) -> Result<Self> {
        Ok(Self { merge, column, texts: Texts::of(column)?, decimal_mark })
    }

    /// Returns the sum of some rows as decimal text, or `None` if they have no amounts. Fails if a
    /// cell is not an amount, or if the rows name different currencies.
    pub fn of(&self, rows: &[RecordId]) -> Result<Option<String>> {
        let mut exact = Some(Amount::default());
        let mut rounded = None;
        let mut first_currency = "";
        for &row in rows {
            let locate = |error| self.merge.locate(error, self.column.name(), row);
            let read = read_amount(self.texts.get(row.index()), self.decimal_mark);
            let Some((amount, currency)) = read.map_err(locate)? else { continue };
            if first_currency.is_empty() {
                first_currency = currency;
            } else if !currency.is_empty() && currency != first_currency {
                let problem =
                    format!("{currency} cannot be added to its entity's {first_currency}");
                return Err(locate(Error::input(problem).mend("convert them to one currency")));
            }
            exact = exact.and_then(|sum| sum.plus(amount));
            *rounded.get_or_insert(0.0) += amount.to_f64();
        }
        Ok(rounded.map(|sum: f64| exact.map_or_else(|| sum.to_string(), |sum| sum.to_string())))
    }

    /// Turns sums written as text into a column. Integer and decimal inputs give sums of the same
    /// kind, and all other inputs give floats.
    pub fn typed(&self, sums: Vec<Option<String>>) -> Series {
        let data_type = match self.column.dtype() {
            DataType::Decimal(_, scale) => DataType::Decimal(38, *scale),
            integer if integer.is_integer() => DataType::Int64,
            _ => DataType::Float64,
        };
        from_texts(sums.into_iter().collect(), &data_type)
    }
}

/// Parses a cell into its amount and its currency. Returns `None` for an empty cell or a
/// placeholder.
fn read_amount(text: Option<&str>, mark: Option<DecimalMark>) -> Result<Option<(Amount, &str)>> {
    let Some(text) = text else { return Ok(None) };
    match Written::read(text) {
        None if is_placeholder(text) => Ok(None),
        None => Err(Error::input(format!("{text:?} is not a number"))
            .mend("mend or empty it, or leave the column out of --weight and [merge]")),
        Some(written) => match written.amount(mark) {
            Some(amount) => Ok(Some((amount, written.currency_code()))),
            None => Err(Error::input(format!("{text:?} may be thousands or a fraction"))
                .mend("set decimal_mark = \".\" or decimal_mark = \",\" in [merge]")),
        },
    }
}

/// Maps a float to an integer, in such a way that larger floats give larger integers.
fn in_order(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
