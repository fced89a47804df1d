//! What each step of a value does, such as `lower` or `substr`. Each gives what that function gives
//! in DuckDB.

use chrono::format::{self, Parsed, StrftimeItems};
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::pattern::{Replacement, regex};
use crate::base::ITEM_SEPARATOR;
use crate::config::{Argument, Step};
use crate::{Error, Result};

/// A step that is ready to be applied. `A` is the form that its further arguments have taken.
pub(super) enum Function<'a, A> {
    OfText(OfText<'a>),
    Replace(Replacement),
    Constant,
    Coalesce(Vec<A>),
    Concat { before: &'a [String], after: Vec<A>, separator: Option<&'a str> },
}

/// A function of one text, which returns `None` where SQL would give NULL.
pub(super) type OfText<'a> = Box<dyn Fn(&str) -> Option<String> + Send + Sync + 'a>;

/// Makes a step ready, and its further arguments by `prepare`.
pub(super) fn function<'a, A>(
    step: &'a Step,
    prepare: impl Fn(&'a Argument) -> Result<A>,
) -> Result<Function<'a, A>> {
    let prepared = |arguments: &'a [Argument]| arguments.iter().map(prepare).collect::<Result<_>>();
    Ok(Function::OfText(match step {
        Step::Constant => return Ok(Function::Constant),
        Step::Coalesce(others) => return prepared(others).map(Function::Coalesce),
        Step::Concat { before, after, separator } => {
            let separator = separator.as_deref();
            return Ok(Function::Concat { before, after: prepared(after)?, separator });
        }
        Step::Replace { pattern, replacement, is_global } => {
            return Replacement::new(pattern, replacement, *is_global).map(Function::Replace);
        }
        Step::StripAccents => {
            Box::new(|text| Some(text.nfd().filter(|&c| !is_combining_mark(c)).nfc().collect()))
        }
        Step::Length => Box::new(|text| Some(text.chars().count().to_string())),
        Step::Part { separator, position } => Box::new(|text| {
            Some(match separator.as_str() {
                "" => String::from_iter(item_at(text.chars(), *position)),
                separator => {
                    let parts = Vec::from_iter(text.split(separator));
                    item_at(parts.into_iter(), *position).unwrap_or_default().into()
                }
            })
        }),
        Step::Lower => {
            Box::new(|text| Some(text.chars().filter_map(|c| c.to_lowercase().next()).collect()))
        }
        Step::Upper => Box::new(|text| Some(text.chars().map(upper).collect())),
        Step::Trim => Box::new(|text| {
            Some(text.trim_matches(|c: char| c.is_whitespace() && !c.is_control()).into())
        }),
        Step::Substring { start, length } => {
            Box::new(|text| Some(substring(text, *start, *length)))
        }
        Step::Extract { pattern, group } => {
            let regex = regex(pattern)?;
            Box::new(move |text| {
                let found = if *group == 0 {
                    regex.find(text)
                } else {
                    regex.captures(text).and_then(|groups| groups.get(*group))
                };
                Some(found.map_or("", |found| found.as_str()).into())
            })
        }
        Step::MissingIf(missing) => Box::new(move |text| (text != missing).then(|| text.into())),
        Step::ParseTime(format) => {
            let mut codes = format.split('%').skip(1);
            if let Some(code) =
                codes.find(|code| !code.starts_with(['Y', 'y', 'm', 'd', 'b', 'B', 'H', 'M', 'S']))
            {
                let error = Error::config(format!(
                    "`%{}` in the format `{format}` is not supported",
                    code.chars().take(1).collect::<String>()
                ));
                return Err(error.mend(
                    "use %Y, %y, %m, %d, %b, %B, %H, %M and %S, or make the column a date first",
                ));
            }
            Box::new(|text| parse_time(text, format).map(|time| time.to_string()))
        }
        Step::Seconds => Box::new(|text| seconds(text).map(|seconds| seconds.to_string())),
        Step::Item(position) => Box::new(|list| {
            item_at(list.split(ITEM_SEPARATOR), *position)
                .filter(|item| !item.is_empty())
                .map(String::from)
        }),
        Step::Character(position) => {
            Box::new(|text| Some(String::from_iter(item_at(text.chars(), *position))))
        }
        Step::Bytes => Box::new(|text| Some(text.bytes().map(char::from).collect())),
        Step::Text => Box::new(|text| Some(text.into())),
        Step::NumberAsText => Box::new(|text| text.parse().ok().map(number_as_text)),
        Step::TimeAsText => Box::new(|text| {
            Some(
                if text.contains('.') {
                    text.trim_end_matches('0').trim_end_matches('.')
                } else {
                    text
                }
                .into(),
            )
        }),
        Step::Days => Box::new(|text| {
            Some(text.trim().parse::<NaiveDate>().ok()?.to_epoch_days().to_string())
        }),
        Step::Float => {
            Box::new(|text| Some(f64::from(text.trim().parse::<f32>().ok()?).to_string()))
        }
        // Adding zero takes the sign off a negative zero.
        Step::Double => Box::new(|text| Some((text.trim().parse::<f64>().ok()? + 0.0).to_string())),
    }))
}

/// Returns the item at a position as SQL counts: from 1, or from the end if it is negative.
fn item_at<T>(mut items: impl DoubleEndedIterator<Item = T>, position: i32) -> Option<T> {
    let skipped = position.unsigned_abs().checked_sub(1)? as usize;
    if position > 0 { items.nth(skipped) } else { items.nth_back(skipped) }
}

/// Spells a number as DuckDB does, such as `1e-07`. Rust changes to an exponent at the same sizes,
/// but writes it without a plus sign or a second digit.
fn number_as_text(number: f64) -> String {
    let spelt = format!("{number:?}").to_lowercase();
    match spelt
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => spelt,
    }
}

fn upper(letter: char) -> char {
    let mut capitals = letter.to_uppercase();
    if letter == 'ß' {
        'ẞ'
    } else {
        capitals.next().filter(|_| capitals.len() == 0).unwrap_or(letter)
    }
}

fn substring(text: &str, start: i32, length: u32) -> String {
    let first = i64::from(start) + if start < 0 { text.chars().count() as i64 } else { -1 };
    text.chars()
        .take((first + i64::from(length)).max(0) as usize)
        .skip(first.max(0) as usize)
        .collect()
}

/// Parses a time as DuckDB's `strptime` does. Any part that the format leaves out is taken from
/// midnight on 1 January 1900.
fn parse_time(text: &str, format: &str) -> Option<NaiveDateTime> {
    let text = text.trim();
    let mut parsed = Parsed::new();
    // chrono would skip a sign, or a space before a number, where DuckDB refuses the text.
    if text.starts_with(['+', '-']) || text.contains(' ') && !format.contains(' ') {
        return None;
    }
    format::parse(&mut parsed, text, StrftimeItems::new(format)).ok()?;
    let short_year = parsed.year_mod_100().map(|year| year + if year >= 69 { 1900 } else { 2000 });
    let hour = parsed.hour_div_12().unwrap_or(0) * 12 + parsed.hour_mod_12().unwrap_or(0);
    let date = NaiveDate::from_ymd_opt(
        parsed.year().or(short_year).unwrap_or(1900),
        parsed.month().unwrap_or(1),
        parsed.day().unwrap_or(1),
    )?;
    date.and_hms_opt(hour, parsed.minute().unwrap_or(0), parsed.second().unwrap_or(0))
}

/// Converts a date or time, as Polars or [`Step::ParseTime`] spells it, to seconds since 1970.
pub(crate) fn seconds(text: &str) -> Option<f64> {
    let zoned = || DateTime::parse_from_str(text, "%F %T%.f%:z").map(|time| time.naive_utc());
    let midnight = || text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN));
    let time = NaiveDateTime::parse_from_str(text, "%F %T%.f")
        .or_else(|_| midnight())
        .or_else(|_| zoned())
        .ok()?;
    Some(time.and_utc().timestamp_micros() as f64 / 1e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_give_what_duckdb_gives() {
        let time = |format: &str| Step::ParseTime(format.into());
        for (step, text, expected) in [
            (Step::Substring { start: 0, length: 2 }, "abc", Some("a")),
            (Step::Substring { start: -2, length: 1 }, "abé", Some("b")),
            (Step::Substring { start: -4, length: 2 }, "abc", Some("a")),
            (Step::Character(-1), "abé", Some("é")),
            (Step::Character(4), "abé", Some("")),
            (Step::NumberAsText, "1e-7", Some("1e-07")),
            (Step::Substring { start: 5, length: 1 }, "abc", Some("")),
            (Step::Extract { pattern: r"[\d ]\w+".into(), group: 0 }, "x1aé", Some("1a")),
            (Step::Extract { pattern: "x".into(), group: 0 }, "abc", Some("")),
            (Step::Lower, "İß", Some("iß")),
            (Step::Item(-1), "a\u{1e}b", Some("b")),
            (Step::Item(1), "", None),
            (Step::Seconds, "1970-01-02", Some("86400")),
            (Step::Seconds, "1970-01-01 01:00:01.500+01:00", Some("1.5")),
            (time("%Y-%m-%d"), " 1900-1-5", Some("1900-01-05 00:00:00")),
            (time("%Y-%m-%d"), "1900-01- 5", None),
            (time("%Y%m%d"), "190015", None),
            (time("%d/%m/%y"), "05/01/69", Some("1969-01-05 00:00:00")),
        ] {
            let Ok(Function::OfText(apply)) = function(&step, |_| Ok(())) else {
                panic!("{step:?} is no function of one text");
            };
            assert_eq!(apply(text).as_deref(), expected, "{step:?} of {text:?}");
        }
    }
}
