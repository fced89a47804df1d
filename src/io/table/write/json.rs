//! Writes JSON Lines, and spells nested values as JSON for the other formats and for stores.

use std::io::Write;

use polars::prelude::*;
use polars_arrow::array::{Array, MutableBinaryViewArray};
use polars_arrow::bitmap::Bitmap;

use super::write_rows;
use crate::Result;
use crate::io::table::Texts;

pub(crate) fn write_json_lines(frame: &DataFrame, file: &mut impl Write) -> Result<()> {
    write_rows(frame, file, |slice| {
        let rows = slice.height();
        let speller = Speller::of(&slice.into_struct(PlSmallStr::EMPTY).into_series())?;
        let mut text = Vec::new();
        for row in 0..rows {
            speller.spell(row, &mut text);
            text.push(b'\n');
        }
        Ok(text)
    })
}

/// Spells each value as JSON. A value that JSON has no type for, such as a date or NaN, becomes a
/// string.
pub(crate) fn as_json(values: &Series) -> Result<Texts> {
    let speller = Speller::of(values)?;
    let mut texts = MutableBinaryViewArray::<str>::with_capacity(values.len());
    let mut text = Vec::new();
    for row in 0..values.len() {
        text.clear();
        speller.spell(row, &mut text);
        texts.push((text != NULL).then(|| str::from_utf8(&text).expect("JSON is UTF-8")));
    }
    Ok(texts.into())
}

const NULL: &[u8] = b"null";

/// A column, taken apart so that any of its rows can be spelt without calling Polars.
enum Speller {
    Scalars {
        texts: Texts,
        is_bare: bool,
    },
    Lists {
        lists: LargeListArray,
        items: Box<Self>,
    },
    /// Each member comes with its key, which is already spelt as JSON.
    Objects {
        validity: Option<Bitmap>,
        members: Vec<(String, Self)>,
    },
}

impl Speller {
    fn of(values: &Series) -> Result<Self> {
        Ok(match values.dtype() {
            DataType::Array(item, _) => Self::of(&values.cast(&DataType::List(item.clone()))?)?,
            DataType::List(_) => {
                let lists = values.list()?.rechunk();
                let items = Box::new(Self::of(&lists.get_inner())?);
                Self::Lists { lists: lists.downcast_as_array().clone(), items }
            }
            DataType::Struct(_) => {
                let keyed = |member: &Series| {
                    let key = serde_json::Value::from(member.name().as_str()).to_string();
                    Ok((key, Self::of(member)?))
                };
                let members = values.struct_()?.fields_as_series();
                let members = members.iter().map(keyed).collect::<Result<_>>()?;
                Self::Objects { validity: values.rechunk_validity(), members }
            }
            other => {
                let is_bare = other.is_bool() || other.is_primitive_numeric() || other.is_decimal();
                Self::Scalars { texts: Texts::of(values)?, is_bare }
            }
        })
    }

    /// Appends one row's value to `json`.
    fn spell(&self, row: usize, json: &mut Vec<u8>) {
        match self {
            Self::Scalars { texts, is_bare } => match texts.get(row) {
                Some(text) if *is_bare && !matches!(text, "NaN" | "inf" | "-inf") => {
                    json.extend(text.as_bytes())
                }
                text => serde_json::to_writer(json, &text).expect("memory can be written to"),
            },
            Self::Lists { lists, items } if lists.is_valid(row) => {
                let (start, end) = lists.offsets().start_end(row);
                json.push(b'[');
                for item in start..end {
                    json.extend((item > start).then_some(b','));
                    items.spell(item, json);
                }
                json.push(b']');
            }
            Self::Objects { validity, members }
                if validity.as_ref().is_none_or(|validity| validity.get_bit(row)) =>
            {
                json.push(b'{');
                for (position, (key, values)) in members.iter().enumerate() {
                    json.extend((position > 0).then_some(b','));
                    json.extend(key.as_bytes());
                    json.push(b':');
                    values.spell(row, json);
                }
                json.push(b'}');
            }
            _ => json.extend(NULL),
        }
    }
}
