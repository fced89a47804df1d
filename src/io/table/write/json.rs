//! Writes JSON Lines, and spells nested values as JSON for the other formats and for stores.

use std::io::Write;

use polars::prelude::*;
use polars_arrow::array::Array;

use super::batches;
use crate::io::table::Texts;
use crate::{Error, Result};

pub(crate) fn write_json_lines(frame: &DataFrame, file: &mut impl Write) -> Result<()> {
    for batch in batches(frame) {
        for line in as_json(&batch.into_struct(PlSmallStr::EMPTY).into_series())?.iter().flatten() {
            writeln!(file, "{line}").map_err(Error::output)?;
        }
    }
    Ok(())
}

/// Spells each value as JSON. A value that JSON has no type for, such as a date or NaN, becomes a
/// string.
pub(crate) fn as_json(values: &Series) -> Result<Texts> {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let or_null = |texts: &'_ Texts, row| texts.get(row).unwrap_or("null").to_owned();
    Ok(match values.dtype() {
        DataType::Array(item, _) => as_json(&values.cast(&DataType::List(item.clone()))?)?,
        DataType::List(_) => {
            let lists = values.list()?.rechunk();
            let items = as_json(&lists.get_inner())?;
            let array = lists.downcast_as_array();
            let list = |row| {
                let (start, end) = array.offsets().start_end(row);
                format!(
                    "[{}]",
                    (start..end).map(|item| or_null(&items, item)).collect::<Vec<_>>().join(",")
                )
            };
            (0..array.len()).map(|row| array.is_valid(row).then(|| list(row))).collect()
        }
        DataType::Struct(_) => {
            let members = values.struct_()?.fields_as_series();
            let members =
                members.iter().map(|member| Ok((quoted(member.name()), as_json(member)?)));
            let members: Vec<(String, Texts)> = members.collect::<Result<_>>()?;
            let object = |row| {
                let pairs =
                    members.iter().map(|(key, values)| format!("{key}:{}", or_null(values, row)));
                format!("{{{}}}", pairs.collect::<Vec<_>>().join(","))
            };
            let validity = values.rechunk_validity();
            let is_valid = |row| validity.as_ref().is_none_or(|validity| validity.get_bit(row));
            (0..values.len()).map(|row| is_valid(row).then(|| object(row))).collect()
        }
        other => {
            let is_bare = other.is_bool() || other.is_primitive_numeric() || other.is_decimal();
            let encode = |text: &str| {
                if is_bare && !matches!(text, "NaN" | "inf" | "-inf") {
                    text.to_owned()
                } else {
                    quoted(text)
                }
            };
            Texts::of(values)?.iter().map(|text| text.map(encode)).collect()
        }
    })
}
