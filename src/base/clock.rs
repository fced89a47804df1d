//! Reads and writes times, which the rest of the crate holds as seconds since 1970 in UTC.

use std::time::SystemTime;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat};

pub(crate) const DAY: i64 = 86_400;

pub(crate) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs() as i64)
}

/// Writes a time as `2026-01-31T02:00:00Z`.
pub(crate) fn spelt(time: i64) -> String {
    DateTime::from_timestamp(time, 0).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// Reads an ISO date or time, which is in UTC unless it gives an offset.
pub(crate) fn parse(text: &str) -> Option<i64> {
    let text = text.trim().replacen(' ', "T", 1);
    // `%#z` takes an offset without minutes too, as PostgreSQL writes it.
    let zoned = DateTime::parse_from_str(&text, "%+")
        .or_else(|_| DateTime::parse_from_str(&text, "%FT%T%.f%#z"))
        .map(|time| time.naive_utc());
    let midnight = |_| text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN));
    let time = zoned.or_else(|_| text.parse::<NaiveDateTime>()).or_else(midnight).ok()?;
    // The year must have four digits, or chrono would read 01-02-03 as a day of the year 1.
    (text.find('-') == Some(4)).then(|| time.and_utc().timestamp())
}
