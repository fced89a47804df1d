//! Restores typed columns from text. A store keeps its records as JSON, and PostgreSQL's values are
//! fetched as text, but the results must have the types that the input had.

use std::borrow::Cow;

use foldhash::HashMap;
use polars::prelude::*;
use serde_json::value::RawValue;

use super::calendar;
use crate::io::table::{Texts, lists_of};
use crate::{Error, Result};

/// Parses texts as a type that is not nested, which undoes [`Texts::of`]. If any text fails to
/// parse, the whole column stays text, so that no value is lost.
pub(crate) fn from_texts(texts: Texts, data_type: &DataType) -> Series {
    let name = PlSmallStr::EMPTY;
    let counted = |count: &dyn Fn(&str) -> Option<i64>| {
        Int64Chunked::from_iter_options(name.clone(), texts.iter().map(|text| count(text?)))
    };
    let typed = match data_type {
        DataType::String => return texts.into_series(name),
        DataType::Null => Ok(Series::new_null(name.clone(), texts.len())),
        DataType::Boolean => Ok(BooleanChunked::from_iter_options(
            name.clone(),
            texts.iter().map(|text| text?.parse().ok()),
        )
        .into_series()),
        DataType::Binary => Ok(BinaryChunked::from_iter_options(
            name.clone(),
            texts.iter().map(|text| from_hex(text?)),
        )
        .into_series()),
        // A store's column may have begun as nanoseconds and later gained instants outside the
        // years that nanoseconds span.
        DataType::Datetime(TimeUnit::Nanoseconds, zone)
            if calendar::need_microseconds(&Vec::from_iter(texts.filled())) =>
        {
            calendar::parse(texts.iter(), &DataType::Datetime(TimeUnit::Microseconds, zone.clone()))
        }
        DataType::Date | DataType::Datetime(..) => calendar::parse(texts.iter(), data_type),
        DataType::Time => counted(&calendar::nanoseconds).cast(data_type),
        DataType::Duration(unit) => {
            Ok(counted(&|text| duration(text, *unit)).into_duration(*unit).into_series())
        }
        _ => texts.clone().into_series(name.clone()).strict_cast(data_type),
    };
    let is_whole = |typed: &Series| typed.len() - typed.null_count() == texts.filled().count();
    typed.ok().filter(is_whole).unwrap_or_else(|| texts.into_series(name))
}

/// Parses JSON values as the given type, which undoes `as_json`. A column may have become a list
/// since a value was saved, so a lone value is read as a list of one item.
pub(crate) fn from_json(values: &[Option<&str>], data_type: &DataType) -> Result<Series> {
    match data_type {
        DataType::Array(item, _) => {
            let lists = from_json(values, &DataType::List(item.clone()))?;
            Ok(lists.strict_cast(data_type).unwrap_or(lists))
        }
        DataType::List(item) => {
            let mut items = Vec::new();
            let mut lengths = Vec::new();
            for &value in values {
                let before = items.len();
                match value {
                    Some(list) if list.starts_with('[') => items.extend(items_of(list)?),
                    lone => items.extend(lone.map(Some)),
                }
                lengths.push(value.map(|_| items.len() - before));
            }
            lists_of(&from_json(&items, item)?, &lengths)
        }
        DataType::Struct(members) => {
            let parse = |value: &Option<&'_ str>| {
                serde_json::from_str(value.unwrap_or("{}")).map_err(Error::database)
            };
            let objects: Vec<HashMap<String, Option<Box<RawValue>>>> =
                values.iter().map(parse).collect::<Result<_>>()?;
            let member = |member: &Field| {
                let member_values = objects
                    .iter()
                    .map(|object| Some(object.get(member.name.as_str())?.as_ref()?.get()));
                Ok(from_json(&member_values.collect::<Vec<_>>(), &member.dtype)?
                    .with_name(member.name.clone()))
            };
            let members: Vec<Series> = members.iter().map(member).collect::<Result<_>>()?;
            let structs =
                StructChunked::from_series(PlSmallStr::EMPTY, values.len(), members.iter())?;
            Ok(structs
                .with_outer_validity(Some(values.iter().map(Option::is_some).collect()))
                .into_series())
        }
        _ => Ok(from_texts(values.iter().map(|value| value.map(unquoted)).collect(), data_type)),
    }
}

/// Splits a JSON list into its items, each still as JSON text. A JSON `null` becomes `None`.
pub(crate) fn items_of(list: &str) -> Result<impl Iterator<Item = Option<&str>>> {
    let items: Vec<Option<&RawValue>> = serde_json::from_str(list).map_err(Error::database)?;
    Ok(items.into_iter().map(|item| item.map(RawValue::get)))
}

/// Returns the text inside a JSON string. Any other JSON value is returned as it is spelt.
pub(crate) fn unquoted(value: &str) -> Cow<'_, str> {
    match value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) if text.contains('\\') => {
            serde_json::from_str(value).map_or(text.into(), Cow::Owned)
        }
        text => text.unwrap_or(value).into(),
    }
}

fn from_hex(hex: &str) -> Option<Vec<u8>> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()).collect()
}

/// Parses a duration as Polars spells it, such as `1d 2h 30ms`, into a count of `unit`.
fn duration(text: &str, unit: TimeUnit) -> Option<i64> {
    let nanoseconds = |unit: &str| {
        let units = [
            ("d", 86_400_000_000_000),
            ("h", 3_600_000_000_000),
            ("m", 60_000_000_000),
            ("s", 1_000_000_000),
        ];
        let mut units =
            units.into_iter().chain([("ms", 1_000_000), ("µs", 1000), ("μs", 1000), ("ns", 1)]);
        units.find(|&(name, _)| name == unit).map(|(_, length): (_, i128)| length)
    };
    let part = |part: &str| {
        let (count, unit) = part.split_at(part.find(char::is_alphabetic)?);
        Some(i128::from(count.parse::<i64>().ok()?) * nanoseconds(unit)?)
    };
    (text.split(' ').map(part).sum::<Option<i128>>()? / nanoseconds(&unit.to_string())?)
        .try_into()
        .ok()
}
