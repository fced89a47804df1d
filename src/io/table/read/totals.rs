//! Recognises a last row of totals, which as a record would double every sum.
//!
//! A firm may be called Total, and a number may equal a sum by chance. So a row must show two of
//! these three signs: a word for "total", a number that is the sum of its column, and blanks where
//! the other rows have values.

use unicode_normalization::UnicodeNormalization;

use crate::config::lexicon::LEXICON;
use crate::io::table::Texts;

/// Returns whether the last row holds the totals of the rows above it.
pub(super) fn end_in_totals(columns: &[Texts]) -> bool {
    let Some(last) =
        columns.first().and_then(|column| column.len().checked_sub(1)).filter(|&last| last >= 2)
    else {
        return false;
    };
    let cells: Vec<Option<&str>> = columns
        .iter()
        .map(|column| column.get(last).filter(|cell| !cell.trim().is_empty()))
        .collect();
    let has_word = cells.iter().flatten().any(|cell| is_word_for_total(cell));
    let has_only_numbers =
        cells.iter().flatten().all(|cell| is_word_for_total(cell) || Amount::of(cell).is_some());
    // A row that holds other text, such as a name, is more likely a record. A blank in such a row
    // counts as a sign only if no other row is blank in that column.
    let fewest_filled = if has_only_numbers { last.div_ceil(2) } else { last };
    let has_blanks = columns
        .iter()
        .zip(&cells)
        .any(|(column, cell)| cell.is_none() && column.filled().count() >= fewest_filled);
    let has_sum = || columns.iter().any(|column| ends_in_its_sum(column, last, has_only_numbers));
    // A row with the word, the blanks and otherwise only numbers needs no matching sum, because
    // rows may have been filtered out after the total was computed.
    has_word && has_blanks && has_only_numbers || (has_word || has_blanks) && has_sum()
}

fn is_word_for_total(cell: &str) -> bool {
    const MOST_CHARACTERS: usize = 40;
    let letters: String =
        cell.chars().take(MOST_CHARACTERS).filter(|c| c.is_alphanumeric()).collect();
    let totals = &LEXICON.values.totals;
    totals.contains(&letters) || totals.contains(&deunicode::deunicode(&letters).to_lowercase())
}

/// Returns whether the amount in row `last` is the sum of the amounts above it. More rounding is
/// allowed if that row has only numbers and words for "total".
fn ends_in_its_sum(column: &Texts, last: usize, has_only_numbers: bool) -> bool {
    let Some(total) = column.get(last).and_then(Amount::of) else { return false };
    let amounts: Vec<Amount> = column.iter().take(last).flatten().filter_map(Amount::of).collect();
    // The ids 1, 2, 3 also end in their sum, so a column that counts up by one is ruled out.
    let counts_up = amounts.iter().chain([&total]).is_sorted_by(|a, b| a.0[0] + 1.0 == b.0[0]);
    let is_sum = |reading: usize| {
        let total = total.0[reading];
        let sum: f64 = amounts.iter().map(|amount| amount.0[reading]).sum();
        // Each amount may have been rounded for display. The errors may add up to at most a
        // thousandth of the total.
        let rounding = if has_only_numbers && total.fract() == 0.0 { 0.5 } else { 0.01 };
        let slack = (rounding * amounts.len() as f64).min(total.abs() / 1000.0);
        total != 0.0 && (sum - total).abs() <= slack
    };
    amounts.len() >= 2 && !counts_up && (0..DECIMAL_MARKS.len()).any(is_sum)
}

const DECIMAL_MARKS: [char; 2] = ['.', ','];

/// The two readings of an amount: with a point as its decimal mark, and with a comma. They differ
/// only for a spelling such as `1,234`.
struct Amount([f64; 2]);

impl Amount {
    /// Parses an amount. It may have a currency, separators between thousands, an exponent, and
    /// brackets or a minus sign at either end, as in `(£1,200.50)` or `200.00-`.
    fn of(cell: &str) -> Option<Self> {
        const MOST_CURRENCY_LETTERS: usize = 3;
        // East Asian sheets may have digits and marks of full width.
        let narrow = (!cell.is_ascii()).then(|| String::from_iter(cell.nfkc()));
        let cell = narrow.as_deref().unwrap_or(cell);
        let start = cell.find(|c: char| c.is_ascii_digit())?;
        let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
        // The point in `.5` belongs to the number, but the point in `kr.5` belongs to the currency.
        let start = if matches!(&cell[..start], "." | "-.") { start - 1 } else { start };
        let [before, number, after] = [&cell[..start], &cell[start..end], &cell[end..]];
        let letters = before.chars().chain(after.chars()).filter(|c| c.is_alphabetic());
        if letters.count() > MOST_CURRENCY_LETTERS {
            return None;
        }
        // A dash straight after the digits is a minus sign. In `12,-` the dash only means that
        // there are no cents.
        let is_negative = before.contains(['-', '−', '(']) || after.starts_with('-');
        let sign = if is_negative { -1.0 } else { 1.0 };
        let [point, comma] = DECIMAL_MARKS.map(|mark| magnitude(number, mark));
        Some(Self([sign * point?, sign * comma?]))
    }
}

/// Parses a number without a sign. Its last point or comma starts the fraction, except in a case
/// such as `1,234`, where exactly three digits follow: that mark starts the fraction only if it is
/// the first `decimal_mark` in the number.
fn magnitude(number: &str, decimal_mark: char) -> Option<f64> {
    if number.contains(['e', 'E']) {
        return number.replace(',', ".").parse().ok();
    }
    let fraction_at = number
        .rfind(DECIMAL_MARKS)
        .filter(|&at| number.len() - at != 4 || number.find(decimal_mark) == Some(at));
    let mut digits = 0.0;
    let mut scale = 1.0;
    for (at, c) in number.char_indices() {
        if let Some(digit) = c.to_digit(10) {
            digits = 10.0 * digits + f64::from(digit);
            scale *= if fraction_at.is_some_and(|mark| mark < at) { 10.0 } else { 1.0 };
        } else if !c.is_whitespace() && !".,'’".contains(c) {
            return None;
        }
    }
    Some(digits / scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_total(last: [&str; 3]) -> bool {
        let rows = [
            ["Orr Ltd", "Leeds", "£1,200.50"],
            ["Tarn Ltd", "Hull", "(200)"],
            ["Brook", "York", "99,5"],
            last,
        ];
        let column = |position: usize| -> Texts {
            rows.iter().map(|row| Some(row[position]).filter(|cell| !cell.is_empty())).collect()
        };
        end_in_totals(&[0, 1, 2].map(column))
    }

    #[test]
    fn it_takes_two_signs() {
        for last in [
            ["Total", "", "1100"],
            ["", "", "1.100,00 €"],
            ["Итого:", "", "7"],
            ["All payments", "", "1100"],
            ["合計", "York", "1100"],
        ] {
            assert!(is_total(last), "{last:?}");
        }
        for last in [["Total", "Paris", "40"], ["Ash Ltd", "Ely", "1100"], ["Ash Ltd", "", "40"]] {
            assert!(!is_total(last), "{last:?}");
        }
    }

    /// Returns whether the last of some numbers, separated by `|`, is taken for a total when its
    /// row has no name.
    fn is_bare_total(numbers: &str) -> bool {
        let numbers: Texts = numbers.split('|').map(Some).collect();
        let names = (1..=numbers.len()).map(|row| (row < numbers.len()).then_some("Orr Ltd"));
        end_in_totals(&[names.collect(), numbers])
    }

    #[test]
    fn a_sum_is_known_in_any_spelling() {
        for numbers in [
            "100.10|200.20|300.29999999999995",
            "100,10|200,20|300,30000000000001",
            "1.125|2.250|3.375",
            "1.125|2.250,50|3.375,50",
            "1,125|2,250.5|3,375.50",
            "EUR 100,10|EUR 200,20|EUR 300,30",
            "1 000,10 zł|200,20 zł|1 200,30 zł",
            "１００．５|２００|３００．５",
            "1,00,000|2,50,000|3,50,000",
            "500.00|200.00-|300.00",
            "1000000|145500|1.1455E+06",
            "1000.40|2000.40|3001",
        ] {
            assert!(is_bare_total(numbers), "{numbers}");
        }
        for numbers in ["100.10|200.20|300.90", "1|2|3", "0|1|2|3"] {
            assert!(!is_bare_total(numbers), "{numbers}");
        }
    }
}
