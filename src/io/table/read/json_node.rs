//! JSON values that lose nothing in parsing. `serde_json::Value` would round a 21-digit identifier
//! and keep only the last of two equal keys, so these types are built on `RawValue` instead.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::io::table::limits;
use crate::{Error, Result};

/// The keys and unparsed values of a JSON object, in order and with any repeated keys.
pub(super) struct Members<'a>(pub Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Members<'a> {
    pub fn of(object: &'a RawValue) -> Result<Self> {
        if !object.get().starts_with('{') {
            let error = Error::input("a record is not a JSON object");
            return Err(error.mend("write each record as {\"name\": ...}"));
        }
        parse(object)
    }

    /// Returns the first value under `key` that is not null.
    pub fn get(&self, key: &str) -> Option<&'a RawValue> {
        self.0
            .iter()
            .find(|(name, value)| name == key && value.get() != "null")
            .map(|&(_, value)| value)
    }

    /// Returns the dotted path to a list of objects that this object seems only to wrap, such as
    /// `data.items`. The search follows the largest member, through at most `depth` nested objects.
    /// An object with both an `id` and a `name` is a record, and gives `None`.
    pub fn path_to_records(&self, depth: usize) -> Option<String> {
        let is_record = self.0.iter().any(|(key, _)| key.eq_ignore_ascii_case("id"))
            && self.get("name").is_some();
        let (key, value) =
            self.0.iter().max_by_key(|(_, value)| value.get().len()).filter(|_| !is_record)?;
        match value.get().strip_prefix('[') {
            Some(items) => items.trim_start().starts_with('{').then(|| key.to_string()),
            None => Some(format!(
                "{key}.{}",
                Self::of(value).ok()?.path_to_records(depth.checked_sub(1)?)?
            )),
        }
    }
}

/// Returns the items of a JSON list, without its nulls. A value that is not a list is treated as a
/// list of one item.
pub(super) fn items(list: Option<&RawValue>) -> Result<Vec<&RawValue>> {
    match list {
        Some(list) if list.get().starts_with('[') => {
            Ok(parse::<Vec<Option<_>>>(list)?.into_iter().flatten().collect())
        }
        lone => Ok(Vec::from_iter(lone)),
    }
}

/// Returns the text inside a JSON string. Any other JSON value is returned as it is spelt.
pub(super) fn scalar_text(value: &RawValue) -> String {
    parse(value).unwrap_or_else(|_| value.get().to_owned())
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::with_capacity(8)))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}

#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

fn parse<'a, T: Deserialize<'a>>(value: &'a RawValue) -> Result<T> {
    serde_json::from_str(value.get()).map_err(|error| Error::input(error).mend("mend the JSON"))
}

/// A parsed JSON value whose numbers keep their spelling, which `serde_json::Value` would round.
pub(super) enum Node<'a> {
    Null,
    Scalar(Shape, Cow<'a, str>),
    List(Vec<Self>),
    Object(Vec<(Cow<'a, str>, Self)>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Boolean,
    Integer,
    Float,
    Text,
}

impl<'a> Node<'a> {
    fn of(value: &'a RawValue, depth: usize) -> Result<Self> {
        limits::check_depth(depth)?;
        let text = value.get();
        Ok(match text.as_bytes()[0] {
            b'n' => Self::Null,
            b'{' => Self::object(&Members::of(value)?.0, depth)?,
            b'[' => {
                let items = parse::<Vec<&RawValue>>(value)?.into_iter();
                Self::List(items.map(|item| Self::of(item, depth + 1)).collect::<Result<_>>()?)
            }
            b'"' => {
                let Text(text) = match text.contains('\\') {
                    true => parse(value)?,
                    false => Text(text[1..text.len() - 1].into()),
                };
                limits::check_length(text.len())?;
                Self::Scalar(Shape::Text, text)
            }
            b't' | b'f' => Self::Scalar(Shape::Boolean, text.into()),
            _ => Self::Scalar(Shape::of_number(text), text.into()),
        })
    }

    /// Parses an object's members. The values of a repeated key are gathered into a list, so that
    /// none is dropped.
    pub fn object(members: &[(Cow<'a, str>, &'a RawValue)], depth: usize) -> Result<Self> {
        if has_distinct_keys(members) {
            let mut nodes = Vec::with_capacity(members.len());
            for (key, value) in members {
                nodes.push((key.clone(), Self::of(value, depth + 1)?));
            }
            return Ok(Self::Object(nodes));
        }
        let mut nodes: IndexMap<&Cow<str>, Self, foldhash::fast::RandomState> = IndexMap::default();
        for (key, value) in members {
            let node = Self::of(value, depth + 1)?;
            match nodes.entry(key).or_insert(Self::Null) {
                first @ Self::Null => *first = node,
                Self::List(earlier) => earlier.push(node),
                first => *first = Self::List(vec![std::mem::replace(first, Self::Null), node]),
            }
        }
        Ok(Self::Object(nodes.into_iter().map(|(key, node)| (key.clone(), node)).collect()))
    }
}

/// Returns whether an object is small and repeats no key. Comparing a few keys with each other is
/// quicker than hashing them.
fn has_distinct_keys(members: &[(Cow<str>, &RawValue)]) -> bool {
    const MOST_KEYS: usize = 32;
    let is_new = |at: usize| members[..at].iter().all(|(key, _)| *key != members[at].0);
    members.len() <= MOST_KEYS && (0..members.len()).all(is_new)
}

impl Shape {
    /// Chooses the type for a JSON number. A number that neither `i64` nor `f64` holds exactly
    /// stays text.
    fn of_number(text: &str) -> Self {
        /// A float prints with at most 17 digits and a decimal point.
        const LONGEST_FLOAT: usize = 18;
        if text.parse::<i64>().is_ok() {
            return Self::Integer;
        }
        match text.parse::<f64>() {
            Ok(float) if float.is_finite() && text.contains(['.', 'e', 'E']) => {
                let digits =
                    text.split(['e', 'E']).next().unwrap_or(text).trim_matches(['-', '0', '.']);
                if digits.len() <= LONGEST_FLOAT { Self::Float } else { Self::Text }
            }
            _ => Self::Text,
        }
    }
}
