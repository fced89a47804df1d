//! Takes a column of amounts or dates, typed or written out, and gives what ranks or adds them up.

use std::collections::BTreeMap;

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::Merge;
use super::amount::{Amount, Written};
use crate::config::{DateOrder, DecimalMark, MergeOptions};
use crate::field::clean::date;
use crate::field::clean::placeholder::is_placeholder;
use crate::ids::RecordId;
use crate::packed::Lists;
use crate::table::{Table, Texts, from_texts};
use crate::{Error, Result};

/// How columns are written, as all their values have shown. A few of them alone may not show it.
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
        Ok(notation)
    }
}

/// `0` and `9999` stand in for a missing phone number, but are real amounts.
pub(super) fn is_quantity(text: &str) -> bool {
    Written::read(text).is_some() || !is_placeholder(text)
}

/// None unless all that show a mark show the same.
fn proven_mark(texts: &Texts, known: Option<DecimalMark>) -> Option<DecimalMark> {
    let shown = texts.filled().filter_map(|text| Written::read(text)?.proven_mark());
    let mut marks = known.into_iter().chain(shown);
    marks.next().filter(|&first| marks.all(|mark| mark == first))
}

impl Merge<'_> {
    /// For each row, a number that sorts as its date or its amount does.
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
            return Ok(amounts.map(|own| Some(in_order(own?.0.to_f64()))).collect());
        }
        let known = self.table.date_order_of(name);
        let known = known.or(self.curation.notation.date_orders.get(name).copied());
        let order = known.map_or_else(|| date::order_of(filled()), Ok);
        let order = order.map_err(|error| error.at(format!("column `{name}`")))?;
        let unreadable =
            |text: &&str| Written::read(text).is_none() && date::seconds(text, order).is_none();
        // Among amounts, the one to name is the one that is neither.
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

    /// The total of each list of rows. Integers and decimals stay so, and all else gives floats.
    pub(super) fn sums(&self, column: &Series, lists: &Lists<RecordId>) -> Result<Series> {
        let texts = Texts::of(column)?;
        let amounts = self.amounts(column, &texts)?;
        let sum = |rows: &[RecordId]| {
            let own = || rows.iter().filter_map(|&row| Some((row, amounts[row]?)));
            let mut named = own().filter(|(_, (_, currency))| !currency.is_empty());
            let first = named.next().map_or("", |(_, (_, currency))| currency);
            if let Some((row, (_, other))) = named.find(|(_, (_, own))| *own != first) {
                let error =
                    Error::input(format!("{other} cannot be added to its entity's {first}"));
                return Err(self.locate(
                    error.mend("convert them to one currency"),
                    column.name(),
                    row,
                ));
            }
            let own = || own().map(|(_, (amount, _))| amount);
            let exact = own().try_fold(Amount::default(), Amount::plus).map(|sum| sum.to_string());
            let rounded = || own().map(Amount::to_f64).sum::<f64>().to_string();
            Ok(own().next().map(|_| exact.unwrap_or_else(rounded)))
        };
        let data_type = match column.dtype() {
            DataType::Decimal(_, scale) => DataType::Decimal(38, *scale),
            integer if integer.is_integer() => DataType::Int64,
            _ => DataType::Float64,
        };
        Ok(from_texts(lists.iter().map(sum).collect::<Result<_>>()?, &data_type))
    }

    /// For each row, with its currency.
    pub(super) fn amounts<'t>(
        &self,
        column: &Series,
        texts: &'t Texts,
    ) -> Result<Vec<Option<(Amount, &'t str)>>> {
        let name = column.name().as_str();
        let known = self.curation.notation.decimal_marks.get(name).copied();
        let mark = match column.dtype() {
            DataType::String => self.options.decimal_mark.or_else(|| proven_mark(texts, known)),
            _ => Some(DecimalMark::Point),
        };
        let read = |text: &'t str| match Written::read(text) {
            None if is_placeholder(text) => Ok(None),
            None => Err(Error::input(format!("{text:?} is not a number"))
                .mend("mend it, or give the column another rule in [merge]")),
            Some(written) => match written.amount(mark) {
                Some(amount) => Ok(Some((amount, written.currency))),
                None => Err(Error::input(format!("{text:?} may be thousands or a fraction"))
                    .mend("set decimal_mark = \".\" or decimal_mark = \",\" in [merge]")),
            },
        };
        let of_row = |(row, text): (RecordId, Option<&'t str>)| {
            text.map_or(Ok(None), read).map_err(|error| self.locate(error, name, row))
        };
        RecordId::each(texts.iter()).map(of_row).collect()
    }

    /// A store's rows are in no file, so there the id is named.
    fn locate(&self, error: Error, column: &str, row: RecordId) -> Error {
        let source = &self.table.sources[self.table.source_of(row)];
        let id = self.table.ids.get(row.index()).map(|id| id.str_value().into_owned());
        let place = match self.curation.is_missing.is_empty() {
            true => format!("row {} of `{}`", row.index() - source.rows.start + 1, source.name),
            false => format!("record {} of `{}`", id.unwrap_or_default(), source.name),
        };
        error.at(format!("column `{column}`, {place}"))
    }
}

/// An integer that sorts as the number does.
fn in_order(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
