//! Dates and times as text, and back.
//!
//! Polars spells ordinary dates itself, but it panics at some values that databases export:
//! `infinity`, years past 262,000, and the time 24:00:00. This module spells those by hand.

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime, Timelike};
use polars::prelude::*;

const SECONDS_A_DAY: i64 = 86_400;
const NANOSECONDS_A_SECOND: i64 = 1_000_000_000;
/// The Gregorian calendar repeats itself every 400 years.
const DAYS_IN_400_YEARS: i64 = 146_097;
/// The furthest from 1970 that Polars is trusted to spell a date: about 250,000 years either way.
const MOST_USUAL_DAYS: u64 = 90_000_000;
const END_OF_DAY: &str = "24:00:00";

/// The unit in which a column counts from 1970. A date counts days, and an instant (a timestamp)
/// counts milliseconds, microseconds or nanoseconds. One such unit is a tick.
#[derive(Clone, Copy)]
struct Scale {
    ticks_a_day: i64,
    /// The count that stands for `infinity`, as DuckDB writes it.
    infinity: i64,
}

impl Scale {
    fn of(data_type: &DataType) -> Self {
        let ticks_a_second = match data_type {
            DataType::Datetime(TimeUnit::Milliseconds, _) => 1000,
            DataType::Datetime(TimeUnit::Microseconds, _) => 1_000_000,
            DataType::Datetime(TimeUnit::Nanoseconds, _) => NANOSECONDS_A_SECOND,
            _ => return Self { ticks_a_day: 1, infinity: i32::MAX.into() },
        };
        Self { ticks_a_day: ticks_a_second * SECONDS_A_DAY, infinity: i64::MAX }
    }

    /// Returns whether Polars can spell the date or instant that lies `count` ticks from 1970.
    fn is_usual(self, count: i64) -> bool {
        count.unsigned_abs() < self.infinity as u64
            && (count / self.ticks_a_day).unsigned_abs() < MOST_USUAL_DAYS
    }

    /// Spells a date or an instant that is infinite, or too far from 1970 for Polars. An instant
    /// with a time zone is spelt in UTC.
    fn spell(self, count: i64, is_zoned: bool) -> String {
        if count.unsigned_abs() >= self.infinity as u64 {
            return if count > 0 { "infinity" } else { "-infinity" }.into();
        }
        let days = count.div_euclid(self.ticks_a_day);
        // Chrono cannot hold so far a year, but the same day of another 400-year cycle has the same
        // month and day.
        let same_day_in_cycle =
            NaiveDate::from_epoch_days(days.rem_euclid(DAYS_IN_400_YEARS) as i32)
                .unwrap_or_default();
        let year = i64::from(same_day_in_cycle.year()) + 400 * days.div_euclid(DAYS_IN_400_YEARS);
        let date =
            format!("{year:+}-{:02}-{:02}", same_day_in_cycle.month(), same_day_in_cycle.day());
        if self.ticks_a_day == 1 {
            return date;
        }
        let tick = SECONDS_A_DAY * NANOSECONDS_A_SECOND / self.ticks_a_day;
        let time = time_of_day(count.rem_euclid(self.ticks_a_day) * tick);
        format!("{date} {time}{}", if is_zoned { "+00:00" } else { "" })
    }
}

/// Spells a column of dates or instants, and returns a column of strings.
pub(crate) fn spell(values: &Series) -> PolarsResult<Series> {
    let scale = Scale::of(values.dtype());
    let counts = values.to_physical_repr().cast(&DataType::Int64)?;
    let counts = counts.i64()?;
    let each_count =
        || counts.downcast_iter().flat_map(|chunk| chunk.iter()).map(Option::<&i64>::copied);
    if each_count().flatten().all(|count| scale.is_usual(count)) && !hides_counts(counts, scale) {
        return values.cast(&DataType::String);
    }
    let usual = typed(
        each_count().map(|count| count.filter(|&count| scale.is_usual(count))),
        values.dtype(),
    )?;
    let usual = usual.cast(&DataType::String)?;
    let is_zoned = matches!(values.dtype(), DataType::Datetime(_, Some(_)));
    let fill_in_unusual = |(text, count): (Option<&str>, Option<i64>)| {
        text.map(String::from).or_else(|| Some(scale.spell(count?, is_zoned)))
    };
    let texts = usual.str()?.iter().zip(each_count()).map(fill_in_unusual);
    Ok(StringChunked::from_iter_options(PlSmallStr::EMPTY, texts).into_series())
}

/// Returns whether the slot of a null holds a count that Polars cannot spell. Polars may read such
/// a slot, and panic, even though the value is null.
fn hides_counts(counts: &Int64Chunked, scale: Scale) -> bool {
    counts.has_nulls() && !counts.data_views().flatten().all(|&count| scale.is_usual(count))
}

/// Parses the texts that [`spell`] writes. A text that is not a date or an instant becomes null.
pub(crate) fn parse<'a>(
    texts: impl Iterator<Item = Option<&'a str>>,
    data_type: &DataType,
) -> PolarsResult<Series> {
    let scale = Scale::of(data_type);
    let count = |text: &str| match text {
        "infinity" => Some(scale.infinity),
        "-infinity" => Some(-scale.infinity),
        _ if scale.ticks_a_day == 1 => Some(text.parse::<NaiveDate>().ok()?.to_epoch_days().into()),
        _ => {
            let zoned =
                |_| DateTime::parse_from_str(text, "%F %T%.f%:z").map(|time| time.naive_utc());
            let time = chrono::NaiveDateTime::parse_from_str(text, "%F %T%.f")
                .or_else(zoned)
                .ok()?
                .and_utc();
            let ticks_a_second = scale.ticks_a_day / SECONDS_A_DAY;
            let fraction =
                i64::from(time.timestamp_subsec_nanos()) / (NANOSECONDS_A_SECOND / ticks_a_second);
            (i128::from(time.timestamp()) * i128::from(ticks_a_second) + i128::from(fraction))
                .try_into()
                .ok()
        }
    };
    typed(texts.map(|text| count(text?)), data_type)
}

/// Returns whether these instants should be counted in microseconds. That is so if some lie outside
/// the years 1678 to 2261, which nanoseconds can span, and none has digits finer than a
/// microsecond.
pub(crate) fn need_microseconds(instants: &[&str]) -> bool {
    let is_far = |text: &str| !text.ends_with("infinity") && !("1678".."2262").contains(&text);
    let is_coarse = |text: &str| {
        let fraction = text.split_once('.').map_or("", |(_, rest)| rest);
        fraction.bytes().take_while(u8::is_ascii_digit).skip(6).all(|digit| digit == b'0')
    };
    instants.iter().copied().any(is_far) && instants.iter().copied().all(is_coarse)
}

/// Builds a column of dates or instants from their counts of ticks since 1970.
fn typed(counts: impl Iterator<Item = Option<i64>>, data_type: &DataType) -> PolarsResult<Series> {
    let counts = Int64Chunked::from_iter_options(PlSmallStr::EMPTY, counts);
    match data_type {
        DataType::Datetime(unit, zone) => {
            Ok(counts.into_datetime(*unit, zone.clone()).into_series())
        }
        _ => counts.cast(data_type),
    }
}

/// Spells a time of day, given as the nanoseconds since midnight.
pub(crate) fn time_of_day(nanoseconds: i64) -> String {
    let seconds = u32::try_from(nanoseconds / NANOSECONDS_A_SECOND).unwrap_or(u32::MAX);
    NaiveTime::from_num_seconds_from_midnight_opt(
        seconds,
        (nanoseconds % NANOSECONDS_A_SECOND) as u32,
    )
    .map_or(END_OF_DAY.into(), |time| time.to_string())
}

/// Parses a time of day into the nanoseconds since midnight. Returns `None` for 24:00:00, which
/// Polars cannot hold.
pub(crate) fn nanoseconds(time: &str) -> Option<i64> {
    let time: NaiveTime = time.parse().ok()?;
    Some(
        i64::from(time.num_seconds_from_midnight()) * NANOSECONDS_A_SECOND
            + i64::from(time.nanosecond()),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelt(counts: &[i64], data_type: &DataType) -> Vec<String> {
        let values = typed(counts.iter().copied().map(Some), data_type).unwrap();
        spell(&values).unwrap().str().unwrap().iter().flatten().map(String::from).collect()
    }

    #[test]
    fn infinite_dates_are_spelt_and_read_back() {
        let instant = DataType::Datetime(TimeUnit::Microseconds, Some(TimeZone::UTC));
        for (data_type, infinity, start) in [
            (DataType::Date, i32::MAX.into(), "1970-01-01"),
            (instant, i64::MAX, "1970-01-01 00:00:00.000000+00:00"),
        ] {
            let texts = spelt(&[infinity, 0, -infinity], &data_type);
            assert_eq!(texts, ["infinity", start, "-infinity"]);
            let again = parse(texts.iter().map(|text| Some(text.as_str())), &data_type).unwrap();
            assert!(again.equals(
                &typed([infinity, 0, -infinity].into_iter().map(Some), &data_type).unwrap()
            ));
        }
    }

    #[test]
    fn a_far_year_is_spelt_in_full() {
        let instant = DataType::Datetime(TimeUnit::Microseconds, None);
        assert_eq!(spelt(&[9_089_380_393_200_000_000], &instant), ["+290000-12-30 23:00:00"]);
        assert_eq!(spelt(&[i64::from(i32::MAX) - 1], &DataType::Date), ["+5881580-07-10"]);
    }
}
