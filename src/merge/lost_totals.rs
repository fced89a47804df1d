//! Takes a merge, and gives a warning if it picks one value from columns that look like amounts,
//! whose totals then fall.

use polars::prelude::*;

use super::amount::Written;
use super::{Merge, Origin};
use crate::config::DecimalMark;
use crate::field::clean::placeholder::is_placeholder;
use crate::pages::numbers;
use crate::table::{Texts, take};
use crate::{Result, infer};

/// How many rows show whether a column holds amounts.
const SAMPLE: usize = 300;

impl Merge<'_> {
    /// `merged` has the merge's columns. One with its own rule is as its user wants it.
    pub fn lost_totals(&self, merged: &DataFrame) -> Result<Option<String>> {
        let is_picked = |origin| match origin {
            Origin::Rule(rule) => !rule.combines() && !rule.reads_amounts(),
            origin => matches!(origin, Origin::FirstRecord),
        };
        let groups = self.groups().into_iter().filter(|group| is_picked(group.origin));
        let mut falls = Vec::new();
        for column in groups.flat_map(|group| group.members).map(|at| self.column(at)) {
            if self.options.own_rule(column.name()).is_none() && self.holds_amounts(column)? {
                let kept = merged.column(column.name())?.as_materialized_series();
                let [before, after] = [self.total(column)?, self.total(kept)?];
                if (before - after).abs() > 1e-9 * before.abs() {
                    falls.push((column.name(), before, after));
                }
            }
        }
        let spelt = |total: f64| {
            format!(
                "{}{}",
                if total < 0.0 { "-" } else { "" },
                numbers::count(total.abs().round() as u64)
            )
        };
        let told = falls.iter().map(|&(name, before, after)| {
            format!("`{name}` from {} to {}", spelt(before), spelt(after))
        });
        Ok(falls.first().map(|(name, ..)| {
            format!(
                "an entity keeps one of its records' amounts, which takes the total of {}; to keep \
                 it, set {} = \"sum\" in [merge.columns], and any other rule there ends this warning",
                Vec::from_iter(told).join(", and of "),
                toml::Value::from(name.as_str())
            )
        }))
    }

    /// Numbers under a heading of amounts, or with a currency.
    fn holds_amounts(&self, column: &Series) -> Result<bool> {
        let rows =
            self.table.order.iter().copied().step_by(self.table.len().div_ceil(SAMPLE).max(1));
        let sample = Texts::of(&take(column, &Vec::from_iter(rows))?)?;
        let filled = Vec::from_iter(sample.filled().filter(|text| !is_placeholder(text)));
        let amounts = Vec::from_iter(filled.iter().filter_map(|text| Written::read(text)));
        // Three capitals begin many an identifier.
        let has_sign = |own: &Written| own.currency.contains(|c: char| !c.is_ascii_alphabetic());
        Ok(10 * amounts.len() > 9 * filled.len()
            && (infer::names_an_additive_amount(column.name()) || amounts.iter().all(has_sign)))
    }

    /// Roughly: what is no amount counts for nothing.
    fn total(&self, column: &Series) -> Result<f64> {
        if column.dtype().is_primitive_numeric() {
            let numbers = column.cast(&DataType::Float64)?;
            let numbers = numbers.f64()?.downcast_iter().flat_map(|own| own.non_null_values_iter());
            return Ok(numbers.filter(|number| number.is_finite()).sum());
        }
        let texts = Texts::of(column)?;
        let written = || texts.filled().filter_map(Written::read);
        let mark =
            self.options.decimal_mark.or_else(|| written().find_map(|own| own.proven_mark()));
        let amounts = written().filter_map(|own| own.amount(mark.or(Some(DecimalMark::Point))));
        Ok(amounts.map(|amount| amount.to_f64()).sum())
    }
}
