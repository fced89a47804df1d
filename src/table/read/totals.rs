//! Takes the columns of a sheet, and gives whether its last row holds their totals.
//!
//! A firm may be called Total, and a number may equal a sum by chance. So it takes two signs of
//! three: the word, the sum, and blanks where the other rows have values.

use crate::lexicon::LEXICON;
use crate::table::Texts;

pub(super) fn end_in_totals(columns: &[Texts]) -> bool {
    let Some(last) =
        columns.first().and_then(|column| column.len().checked_sub(1)).filter(|&last| last >= 2)
    else {
        return false;
    };
    let cell =
        |column: &Texts| column.get(last).filter(|cell| !cell.trim().is_empty()).map(String::from);
    let cells: Vec<Option<String>> = columns.iter().map(cell).collect();
    let has_word = cells.iter().flatten().any(|cell| is_word_for_total(cell));
    let is_usually_filled = |column: &Texts| column.filled().count() >= last;
    let has_blanks = columns
        .iter()
        .zip(&cells)
        .any(|(column, cell)| cell.is_none() && is_usually_filled(column));
    let has_sum = || columns.iter().any(|column| ends_in_its_sum(column, last));
    // Beside a word and blanks, a filter may have left the sum unexplained.
    let has_only_numbers =
        || cells.iter().flatten().all(|cell| is_word_for_total(cell) || hundredths(cell).is_some());
    (has_word || has_blanks) && has_sum() || has_word && has_blanks && has_only_numbers()
}

fn is_word_for_total(cell: &str) -> bool {
    let letters: String = cell.chars().take(40).filter(|c| c.is_alphanumeric()).collect();
    let totals = &LEXICON.values.totals;
    totals.contains(&letters) || totals.contains(&deunicode::deunicode(&letters).to_lowercase())
}

fn ends_in_its_sum(column: &Texts, last: usize) -> bool {
    let Some(total) = column.get(last).and_then(hundredths).filter(|&total| total != 0) else {
        return false;
    };
    let amounts: Vec<i128> = column.iter().take(last).flatten().filter_map(hundredths).collect();
    // Each amount may have been rounded for display, but not by more than a thousandth of the
    // whole.
    let slack = (amounts.len() as i128).min(total.abs() / 1000);
    amounts.len() >= 2 && (amounts.iter().sum::<i128>() - total).abs() <= slack
}

/// An amount in any usual dress. A last point or comma before one or two digits begins its
/// fraction.
fn hundredths(cell: &str) -> Option<i128> {
    let is_dress = |c: char| !c.is_alphabetic() && !matches!(c, '/' | ':');
    let cell = cell.trim_end_matches(|c: char| !c.is_alphanumeric());
    let (whole, fraction) = cell
        .rsplit_once(['.', ','])
        .filter(|(_, fraction)| fraction.len() <= 2)
        .unwrap_or((cell, ""));
    let digits: String = whole.chars().filter(char::is_ascii_digit).collect();
    let size: i64 = (cell.chars().all(is_dress) && !digits.is_empty())
        .then(|| format!("{digits}{fraction:0<2}").parse().ok())??;
    Some(i128::from(if whole.contains(['-', '(']) { -size } else { size }))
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
        let column = |at: usize| -> Texts {
            rows.iter().map(|row| Some(row[at]).filter(|cell| !cell.is_empty())).collect()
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
}
