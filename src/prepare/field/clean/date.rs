//! Reads dates in their usual spellings, such as `2 March 1984` and `02/03/84`. A cleaned date is
//! eight digits, `19840302`, or four digits if only the year is known.

use chrono::{Datelike, Days, NaiveDate, Timelike};
use smallvec::SmallVec;

use super::fold::is_unspaced;
use crate::config::DateOrder;
use crate::config::lexicon::LEXICON;
use crate::{Error, Result};

/// One order of day and month wins if more than this many times as many dates prove it.
const MAJORITY_FACTOR: i32 = 5;

/// The parts of a date, as far as its text alone settles them.
enum Spelling {
    Year(u32),
    Certain { year: u32, month: u32, day: u32 },
    YearLast { first: u32, second: u32, year: u32 },
}

/// Returns a date as `YYYYMMDD`, or a year alone as `YYYY`. An impossible date such as 31 February
/// is kept, because it may be one typo from the right date.
pub(crate) fn clean(raw: &str, order: DateOrder) -> Option<String> {
    let (year, month, day) = match read(raw)? {
        Spelling::Year(year) => return Some(format!("{year:04}")),
        Spelling::Certain { year, month, day } => (year, month, day),
        Spelling::YearLast { first, second, year } => match order {
            DateOrder::Dmy => (year, second, first),
            DateOrder::Mdy => (year, first, second),
        },
    };
    (year > 1 && year < 9999).then(|| format!("{year:04}{month:02}{day:02}"))
}

/// Converts a cleaned date to days since the start of year 1. A year alone counts as 1 July.
pub(crate) fn day_number(cleaned: &str) -> Option<i32> {
    let number =
        |digits: &[u8]| digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit % 16));
    let part = |range, absent| cleaned.as_bytes().get(range).map_or(absent, number);
    let date = NaiveDate::from_ymd_opt(part(0..4, 0) as i32, part(4..6, 7), part(6..8, 1))?;
    Some(date.num_days_from_ce())
}

/// Converts a written date to seconds since the start of year 1, including the time of day if one
/// follows the date.
pub(crate) fn seconds(raw: &str, order: DateOrder) -> Option<i64> {
    if let Ok(instant) = chrono::DateTime::parse_from_rfc3339(raw.trim()) {
        let utc = instant.naive_utc();
        return Some(
            86_400 * i64::from(utc.num_days_from_ce()) + i64::from(utc.num_seconds_from_midnight()),
        );
    }
    let time = raw.split([' ', 'T']).find(|part| part.contains(':')).unwrap_or("");
    let parts = time
        .split(|c: char| !c.is_ascii_digit())
        .map(|part| part.parse::<u8>().map_or(0, i64::from));
    let mut seconds: i64 = parts.zip([3600, 60, 1]).map(|(part, unit)| part * unit).sum();
    match raw.trim().to_ascii_lowercase() {
        text if text.ends_with("pm") && seconds < 43_200 => seconds += 43_200,
        text if text.ends_with("am") && seconds >= 43_200 => seconds -= 43_200,
        _ => {}
    }
    Some(86_400 * i64::from(day_number(&clean(raw, order)?)?) + seconds)
}

/// Returns the order of day and month that a column's values prove. The day is taken to come first
/// if no value depends on the order.
pub(crate) fn order_of<'a>(values: impl Iterator<Item = &'a str>) -> Result<DateOrder> {
    Ok(proven_order(values)?.unwrap_or(DateOrder::Dmy))
}

/// Returns the order of day and month that a column's values prove, as `13/01/2001` proves that the
/// day comes first. It returns `None` if no value depends on the order, and an error if some do and
/// the column does not settle it.
pub(crate) fn proven_order<'a>(values: impl Iterator<Item = &'a str>) -> Result<Option<DateOrder>> {
    let mut day_first = 0;
    let mut month_first = 0;
    let mut doubtful = None;
    for value in values {
        match read(value) {
            Some(Spelling::YearLast { first: 13.., second: ..=12, .. }) => day_first += 1,
            Some(Spelling::YearLast { first: ..=12, second: 13.., .. }) => month_first += 1,
            Some(Spelling::YearLast { first, second, .. }) if first != second => {
                doubtful = Some(doubtful.map_or(value, |earlier: &str| earlier.min(value)));
            }
            _ => {}
        }
    }
    // A few dates that contradict all the others are typos, and do not show a second order.
    match doubtful {
        _ if month_first > MAJORITY_FACTOR * day_first => Ok(Some(DateOrder::Mdy)),
        Some(value) if day_first <= MAJORITY_FACTOR * month_first => {
            let error = Error::input(format!("{value:?} may have its day or its month first"));
            Err(error.mend("pass --date-order dmy or --date-order mdy"))
        }
        _ => Ok((day_first > 0).then_some(DateOrder::Dmy)),
    }
}

fn read(raw: &str) -> Option<Spelling> {
    let numbers = raw.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty());
    let numbers: SmallVec<[&str; 3]> = numbers.take(3).collect();
    let month = raw.split(|c: char| !c.is_alphabetic() || is_unspaced(c)).find_map(month_of);
    let number = |digits: &str| digits.parse::<u32>().ok();
    let small = |digits: &str| number(digits).filter(|_| digits.len() <= 2);
    let (year, month, day) = match (&numbers[..], month) {
        (&[year, day, ..], Some(month)) if year.len() == 4 => {
            (number(year), Some(month), small(day))
        }
        (&[day, year, ..], Some(month)) => (full_year(year), Some(month), small(day)),
        (&[year], None) if year.len() == 4 => return number(year).map(Spelling::Year),
        (&[serial], None) if serial.len() == 5 && serial == raw.trim() => {
            // Five digits alone are a spreadsheet's serial number, which counts days.
            let date = NaiveDate::from_ymd_opt(1899, 12, 30)? + Days::new(number(serial)?.into());
            (Some(date.year() as u32), Some(date.month()), Some(date.day()))
        }
        (&[digits, ..], None) if digits.len() == 8 => {
            (number(&digits[..4]), small(&digits[4..6]), small(&digits[6..]))
        }
        (&[year, month, day], None) if year.len() == 4 => (number(year), small(month), small(day)),
        (&[first, second, year], None) => {
            let first = small(first)?;
            let second = small(second)?;
            let year = full_year(year)?;
            return Some(Spelling::YearLast { first, second, year });
        }
        _ => return None,
    };
    Some(Spelling::Certain { year: year?, month: month?, day: day? })
}

fn month_of(word: &str) -> Option<u32> {
    let starts_with = |start: &str| {
        word.chars().flat_map(char::to_lowercase).take(start.chars().count()).eq(start.chars())
    };
    let mut months = LEXICON.values.months.iter().take_while(|_| !word.is_empty());
    months.find(|(start, _)| starts_with(start)).map(|(_, &month)| month)
}

/// Reads a year of four digits or of two. Two digits mean a year from 1931 to 2030.
fn full_year(digits: &str) -> Option<u32> {
    match (digits.len(), digits.parse().ok()?) {
        (4, year) => Some(year),
        (2, year @ ..=30) => Some(2000 + year),
        (2, year) => Some(1900 + year),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_agree() {
        let spellings = ["1984-03-02", "19840302", "1984-03-02T10:00:00Z", "2.3.1984", "02/03/84"];
        for raw in
            spellings.into_iter().chain(["2 March 1984", "Mar 2nd, 1984", "02-MAR-84", "30743"])
        {
            assert_eq!(clean(raw, DateOrder::Dmy).as_deref(), Some("19840302"), "{raw}");
        }
        assert_eq!(clean("3/2/1984", DateOrder::Mdy).as_deref(), Some("19840302"));
    }

    #[test]
    fn the_column_decides_the_order_or_the_user_must() {
        assert_eq!(order_of(["01/02/2001", "01/13/2001"].into_iter()).unwrap(), DateOrder::Mdy);
        assert_eq!(order_of(["01/02/2001", "13/01/2001"].into_iter()).unwrap(), DateOrder::Dmy);
        assert!(order_of(["01/02/2001", "03/04/2001"].into_iter()).is_err());
        assert!(order_of(["01/02/2001", "13/01/2001", "01/13/2001"].into_iter()).is_err());
    }
}
