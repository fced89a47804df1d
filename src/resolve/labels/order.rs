//! Says which of two decisions is the later, and so holds. Folders, stores, matches and audits all
//! use this one rule, so a file of decisions means the same to each of them.
//!
//! Decisions are ordered by their dates, and by their lines where the dates are equal. A line
//! without a date comes straight after the latest-dated line above it.

use super::{Decision, Label, Origin};
use crate::base::clock;
use crate::config::DateOrder;
use crate::io::table::Texts;
use crate::prepare::field::clean::date;
use crate::{Error, Result};

/// Puts a file's lines in the order in which they were decided.
pub(super) fn sort(decisions: Vec<Decision>) -> Vec<Decision> {
    let mut latest = None;
    let mut timed = Vec::from_iter(decisions.into_iter().map(|decision| {
        latest = latest.max(decision.time);
        (decision.time.or(latest), decision)
    }));
    timed.sort_by_key(|&(time, _)| time);
    timed.into_iter().map(|(_, decision)| decision).collect()
}

/// Returns a time for each decision in a sorted list, so that a store, which orders decisions by
/// time alone, keeps their order. An undated decision gets the time `now`, unless that would move
/// it past the decision before or after it.
pub(crate) fn times_of(decisions: &[Decision], now: i64) -> Vec<i64> {
    let mut times = Vec::with_capacity(decisions.len());
    for stretch in decisions.split_inclusive(|decision| decision.time.is_some()) {
        let next = stretch.last().and_then(|decision| decision.time);
        let wanted = next.map_or(now, |next| now.min(next - 1));
        let undated = times.last().map_or(wanted, |&previous| wanted.max(previous));
        times.extend(stretch.iter().map(|decision| decision.time.unwrap_or(undated)));
    }
    times
}

/// Returns the time with which to save a new decision so that it overrules earlier ones on its
/// pair. That is normally `now`. It is later if an earlier decision is dated in the future, as can
/// happen when a colleague's clock runs ahead.
pub(crate) fn time_to_overrule(decisions: &[Decision], label: Label, now: i64) -> i64 {
    let holding = decisions.iter().rposition(|decision| decision.label.pair() == label.pair());
    let earlier = &decisions[..holding.map_or(0, |at| at + 1)];
    earlier.iter().filter_map(|decision| decision.time).fold(now, i64::max)
}

/// Returns the time with which to save a new split. It is later than every earlier split's, because
/// the time is what tells two splits apart, and no earlier than any decision that it may overrule.
pub(crate) fn time_to_split(decisions: &[Decision], now: i64) -> i64 {
    let after = |decision: &Decision| {
        Some(decision.time? + i64::from(decision.label.origin == Origin::Split))
    };
    decisions.iter().filter_map(after).fold(now, i64::max)
}

/// The `decided_at` column of a decisions file. A spreadsheet that saves the file rewrites the
/// dates in its local style, such as `14.03.2026`. Such dates are accepted too, if the column shows
/// whether the day or the month comes first.
pub(super) struct Dates {
    cells: Texts,
    order: Option<DateOrder>,
}

impl Dates {
    pub fn new(cells: Texts) -> Self {
        let order = date::order_of(cells.filled()).ok();
        Self { cells, order }
    }

    /// Returns the time in a row, in seconds since 1970, or `None` if the cell is empty.
    pub fn at(&self, row: usize) -> Result<Option<i64>> {
        let Some(cell) = self.cells.get(row).map(str::trim).filter(|cell| !cell.is_empty()) else {
            return Ok(None);
        };
        let read_as = |order| clock::parse(cell).or_else(|| parse_local(cell, order));
        let readings = match self.order {
            Some(order) => [read_as(order); 2],
            None => [DateOrder::Dmy, DateOrder::Mdy].map(read_as),
        };
        let problem = match readings {
            [Some(a), Some(b)] if a != b => "may have its day or its month first",
            [None, None] => "is not understood",
            [a, b] => return Ok(a.or(b)),
        };
        Err(Error::input(format!("the date {cell:?} in `decided_at` {problem}"))
            .mend("write it as 2026-03-14 or 2026-03-14T10:00:00Z"))
    }
}

/// Reads a date such as `14.03.2026 10:00` or `3/14/26 10:00 AM`, in UTC.
fn parse_local(text: &str, order: DateOrder) -> Option<i64> {
    let (day, time) = match text.find(':') {
        Some(colon) => text.split_at(text[..colon].rfind(' ')?),
        None => (text, "0:00"),
    };
    // `date::clean` ignores whatever follows a date, so it would silently drop the time in
    // `14.03.2026 10.30`. Text with more than three parts is therefore refused.
    let numbers = day.split(|c: char| !c.is_ascii_digit()).filter(|part| !part.is_empty()).count();
    let has_month_name = day.contains(char::is_alphabetic);
    let digits = date::clean(day, order).filter(|_| numbers + usize::from(has_month_name) <= 3)?;
    let day = chrono::NaiveDate::parse_from_str(&digits, "%Y%m%d").ok()?;
    let time = ["%H:%M", "%H:%M:%S%.f", "%I:%M %p", "%I:%M:%S %p"]
        .into_iter()
        .find_map(|format| chrono::NaiveTime::parse_from_str(time.trim(), format).ok())?;
    Some(day.and_time(time).and_utc().timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_of(cells: &[&str]) -> Result<String> {
        let cells = cells.iter().map(|&cell| Some(cell.to_owned())).collect();
        Dates::new(cells).at(0).map(|time| clock::spelt(time.unwrap()))
    }

    #[test]
    fn dates_are_read_as_spreadsheets_and_databases_write_them() {
        for cell in [
            "2026-03-14T15:30:00Z",
            "2026-03-14 15:30",
            "2026-03-14 16:30:00+01",
            "2026-03-14 15:30:00 UTC",
            "14.03.2026 15:30",
            "3/14/26 3:30 PM",
            "14 Mar 2026 15:30:00",
        ] {
            assert_eq!(first_of(&[cell]).unwrap(), "2026-03-14T15:30:00Z", "{cell}");
        }
        assert_eq!(first_of(&["03/04/2026", "03/14/2026"]).unwrap(), "2026-03-04T00:00:00Z");
    }

    #[test]
    fn a_date_is_never_guessed() {
        for cell in [
            "03/04/2026",
            "yesterday",
            "2026",
            "31.02.2026",
            "14.03.2026 10.30",
            "14.03.2026 10:00 CET",
        ] {
            assert!(first_of(&[cell]).is_err(), "{cell}");
        }
    }
}
