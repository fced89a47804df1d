//! Tells a column of amounts, which should be summed, from a column of other numbers, such as
//! years, codes and coordinates.
//!
//! The values matter most, because a ledger's headers are often just periods such as `Q1 2026`. In
//! doubt a column counts as amounts, since a needless sum does less harm than a lost one.

use std::ops::RangeInclusive;

use foldhash::HashSet;
use polars::prelude::Column;

use super::amount::Written;
use super::is_quantity;
use crate::Result;
use crate::config::{Config, DecimalMark, Kind, same_column};
use crate::io::table::{Table, Texts, take};
use crate::prepare::infer::{NumberHeader, number_header};

/// A column is judged by a sample of about this many of its values.
const SAMPLE_ROWS: usize = 500;
/// Latitudes, longitudes, ages and percentages are all at most this large.
const LARGEST_MEASURE: f64 = 180.0;
/// Whole numbers in this range may be years.
const YEARS: RangeInclusive<f64> = 1800.0..=2100.0;
/// A column of whole numbers that never exceed this value holds flags, grades or months.
const LARGEST_CLASS: f64 = 12.0;
/// Whole numbers with more digits than this are more likely to be identifiers than amounts.
const MOST_AMOUNT_DIGITS: u32 = 8;
/// Whole numbers that all have the same number of digits are codes if they have at least this many.
const FEWEST_CODE_DIGITS: u32 = 6;
/// A spreadsheet stores a date as a count of days, which has this many digits.
const SPREADSHEET_DATE_DIGITS: u32 = 5;

/// The ISO 4217 codes of the most used currencies.
const CURRENCY_CODES: &str = "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HRK \
    HUF IDR ILS INR ISK JPY KES KRW MXN MYR NGN NOK NZD PEN PHP PKR PLN RON RSD RUB SAR SEK SGD \
    THB TRY TWD UAH USD VND ZAR";

/// Returns a sample of a column's values as text. The rows are spread evenly over the table's
/// canonical order, so the sample does not depend on the order of the input.
pub(super) fn sample(table: &Table, column: &Column) -> Result<Texts> {
    let column = column.as_materialized_series();
    let filled = column.len() - column.null_count();
    if filled == 0 || column.dtype().is_nested() {
        return Ok(Texts::from_iter([None::<&str>; 0]));
    }
    // The step depends on the number of filled cells, so a sparse column gives as many values as a
    // full one.
    let rows = table.order.iter().copied().step_by(filled.div_ceil(SAMPLE_ROWS));
    Texts::of(&take(column, &Vec::from_iter(rows))?)
}

/// Whether a column should get a column of sums beside it. It should if it holds amounts, and
/// merging would keep only one of each entity's values. A column for which the user has stated a
/// merge rule gets no sums.
pub(super) fn needs_total(name: &str, values: &[&str], table: &Table, config: &Config) -> bool {
    let is_named = |column: &String| same_column(column, name);
    let compared = config.comparisons.iter().flat_map(|comparison| &comparison.columns);
    let is_evidence =
        compared.filter(|column| config.kind_of(column) != Kind::Number).any(is_named);
    let default_rule = &config.merge.default;
    let is_picked = config.merge.rule_of(name).is_none()
        && !default_rule.combines()
        && !default_rule.reads_amounts();
    is_picked
        && !is_evidence
        && !table.id_columns.iter().any(is_named)
        && are_amounts(values, number_header(name))
}

/// Returns the columns of a table that hold amounts and have no merge rule of their own.
pub(super) fn unruled<'a>(table: &'a Table, config: &Config) -> Result<Vec<&'a Column>> {
    let mut found = Vec::new();
    for column in table.frame.columns() {
        let sample = sample(table, column)?;
        let values = Vec::from_iter(sample.filled().filter(|text| is_quantity(text)));
        found.extend(needs_total(column.name(), &values, table, config).then_some(column));
    }
    Ok(found)
}

/// Returns the median size of the amounts in a sample of a column.
pub(super) fn usual_size(table: &Table, column: &Column) -> Result<Option<f64>> {
    let sample = sample(table, column)?;
    let numbers = sample.filled().filter_map(Number::read);
    let mut sizes = Vec::from_iter(numbers.map(|number| number.value.abs()));
    sizes.sort_by(f64::total_cmp);
    Ok(sizes.get(sizes.len() / 2).copied())
}

/// Whether over nine tenths of the values are currency codes such as `EUR`.
pub(super) fn are_currencies(values: &[&str]) -> bool {
    let is_code =
        |value: &&&str| CURRENCY_CODES.split(' ').any(|code| code.eq_ignore_ascii_case(value));
    values.iter().take(10).any(|value| is_code(&value))
        && 10 * values.iter().filter(is_code).count() > 9 * values.len()
}

/// Whether a sample of a column's values, together with its header, suggests amounts that add up.
fn are_amounts(values: &[&str], header: NumberHeader) -> bool {
    let numbers = Vec::from_iter(values.iter().filter_map(|text| Number::read(text)));
    // Up to a fifth of the values may be text, since a ledger can have notes such as "tbc".
    if 5 * numbers.len() < 4 * values.len() || numbers.is_empty() {
        return false;
    }
    let share = |holds: fn(&Number) -> bool| {
        numbers.iter().filter(|number| holds(number)).count() as f64 / numbers.len() as f64
    };
    if header == NumberHeader::Additive || share(|number| number.has_currency_sign) > 0.5 {
        return true;
    }
    let are_small = share(|number| number.value.abs() <= LARGEST_MEASURE) > 0.95;
    let are_coordinates = are_small && share(|number| number.decimals > 3) > 0.5;
    let are_ratios = share(|number| number.value.abs() <= 1.0) == 1.0;
    let has_fractions = share(|number| number.has_fraction) > 0.05;
    match header {
        _ if are_coordinates || are_ratios || share(|number| number.is_written_as_code) > 0.02 => {
            false
        }
        NumberHeader::Measure => !are_small,
        // A header such as `VAT` may mean the tax paid as well as the tax number. The column counts
        // as amounts only if it has real fractions, which `4711.00` does not.
        NumberHeader::Code => has_fractions && !have_one_width(&numbers),
        _ if has_fractions || share(|number| number.decimals == 2 || number.value < 0.0) > 0.05 => {
            true
        }
        _ => {
            let are_round = share(|number| number.value % 100.0 == 0.0) > 0.5;
            let are_years = share(|number| YEARS.contains(&number.value)) > 0.9;
            let code_width = if header == NumberHeader::Date {
                SPREADSHEET_DATE_DIGITS
            } else {
                FEWEST_CODE_DIGITS
            };
            let are_long = share(|number| number.width() > MOST_AMOUNT_DIGITS) > 0.5
                || have_one_width(&numbers) && numbers[0].width() >= code_width;
            let are_classes = share(|number| number.value <= LARGEST_CLASS) == 1.0;
            !are_classes && (are_round || !are_years && !are_long && !are_serial(&numbers))
        }
    }
}

fn have_one_width(numbers: &[Number]) -> bool {
    let widths = HashSet::from_iter(numbers.iter().map(Number::width));
    widths.len() == 1
}

/// Whether the numbers look like a count of the rows: they all differ, and leave few gaps.
fn are_serial(numbers: &[Number]) -> bool {
    let values = HashSet::from_iter(numbers.iter().map(|number| number.value as i64));
    let range = values.iter().max().zip(values.iter().min());
    values.len() == numbers.len()
        && values.len() > 2
        && range.is_some_and(|(most, least)| most.abs_diff(*least) < 2 * values.len() as u64)
}

/// The traits of one value that help to tell amounts from other numbers.
struct Number {
    value: f64,
    decimals: u32,
    has_fraction: bool,
    has_currency_sign: bool,
    /// Whether the value looks like a code: it has a leading zero (`007`), or it has no decimals
    /// and either a plus sign (`+4411`) or letters that are no currency (`ABN 123`).
    is_written_as_code: bool,
}

impl Number {
    fn read(text: &str) -> Option<Self> {
        let written = Written::read(text)?;
        // Where a point or comma could be read either way, as in `1,234`, it most often separates
        // thousands. So the other character is taken as the decimal mark.
        let mark = match written.mark() {
            Some(DecimalMark::Point) => DecimalMark::Comma,
            _ => DecimalMark::Point,
        };
        let amount = written.amount(Some(mark))?;
        let value = amount.to_f64();
        let is_letter_code = written.currency.len() == 3
            && written.currency.bytes().all(|byte| byte.is_ascii_uppercase());
        let has_currency_sign = !written.currency.is_empty()
            && (!is_letter_code || are_currencies(&[written.currency]));
        let has_leading_zero = text.starts_with('0') && value >= 1.0;
        Some(Self {
            value,
            decimals: amount.decimals(),
            has_fraction: value.fract() != 0.0,
            has_currency_sign,
            is_written_as_code: has_leading_zero
                || amount.decimals() == 0
                    && (text.starts_with('+') || is_letter_code && !has_currency_sign),
        })
    }

    /// Returns how many digits stand before the decimal mark.
    fn width(&self) -> u32 {
        (self.value.abs() as u64).checked_ilog10().map_or(1, |power| power + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds_amounts(header: &str, values: &str) -> bool {
        are_amounts(&Vec::from_iter(values.split('|')), number_header(header))
    }

    #[test]
    fn amounts_are_known_under_any_header() {
        for (header, values) in [
            ("Q1 2026", "1200|350|75|18400"),
            ("Jan", "100|100|100"),
            ("2025", "1.234,50|17,99|(200,00)"),
            ("Year 2025", "250000|300000|125000"),
            ("c7", "£12|£7|£30"),
            ("c7", "EUR 12|EUR 7|EUR 30"),
            ("VAT", "2.40|118.20|16.00"),
            ("Budget", "12000|450000|8100"),
            ("Menge qty", "1|2|1"),
        ] {
            assert!(holds_amounts(header, values), "{header}: {values}");
        }
    }

    #[test]
    fn other_numbers_are_not_amounts() {
        for (header, values) in [
            ("c1", "1998|2004|1871"),
            ("c1", "51.5072|-0.1276|53.8008"),
            ("c1", "00412|10293|09981"),
            ("c1", "552100554|542065479|775670417"),
            ("c1", "20260114|20260201|20251230"),
            ("c1", "+441134960101|+441632960222"),
            ("c1", "1|2|3|4|5|6|7|8|9|10|11|12|13|14"),
            ("c1", "0|1|1|0"),
            ("c1", "0.25|0.9|1"),
            ("c1", "Leeds|York|7"),
            ("Invoice No", "17|4021|388"),
            ("postcode", "2000|3141|800"),
            ("age", "34|61|19"),
            ("Paid date", "2026-01-04|2026-02-11"),
        ] {
            assert!(!holds_amounts(header, values), "{header}: {values}");
        }
    }
}
