//! Takes a record, and gives a digest that shows whether it has changed. Its values count as given,
//! but not the type, shape or position that one file's reader found for their column.

use polars::prelude::*;
use rayon::prelude::*;
use serde_json::Value;

use crate::Result;
use crate::base::seeded::{hash_text, mix};
use crate::io::table::Texts;
use crate::io::table::write::as_json;

/// For each row, a sum over its filled cells.
pub(crate) fn digests(columns: &[(&str, &Series)], height: usize) -> Result<Vec<u64>> {
    let mut digests = vec![0_u64; height];
    for &(name, values) in columns {
        let name = hash_text(&name.to_lowercase());
        let is_nested = values.dtype().is_nested();
        let texts = if is_nested { as_json(values)? } else { as_given(values)? };
        digests.par_iter_mut().enumerate().for_each(|(row, digest)| {
            let of_json =
                |text| serde_json::from_str(text).map_or(of_text(text), |value| of_value(&value));
            let own = texts
                .get(row)
                .and_then(|text| if is_nested { of_json(text) } else { of_text(text) });
            *digest = digest.wrapping_add(own.map_or(0, |own| mix(name ^ own)));
        });
    }
    Ok(digests)
}

/// Spells a number or an instant the same way whatever its precision or zone. A column of whole
/// numbers turns into floats as soon as one value has a fraction, or is missing and so NaN.
pub(crate) fn as_given(values: &Series) -> Result<Texts> {
    let texts = match values.dtype() {
        DataType::Datetime(unit, Some(_)) => {
            Texts::of(&values.to_physical_repr().cast(&DataType::Datetime(*unit, None))?)
        }
        DataType::Datetime(..) | DataType::Decimal(..) | DataType::Time => Texts::of(values),
        other if other.is_float() => Texts::of(values),
        _ => return Texts::of(values),
    }?;
    Ok(texts
        .iter()
        .map(|text| text.filter(|&text| text != "NaN").map(without_final_zeros))
        .collect())
}

fn without_final_zeros(number: &str) -> &str {
    if number.contains('.') && !number.contains('e') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    }
}

fn of_text(text: &str) -> Option<u64> {
    (!text.is_empty()).then(|| hash_text(text))
}

fn of_value(value: &Value) -> Option<u64> {
    match value {
        Value::Null => None,
        Value::String(text) => of_text(text),
        Value::Bool(_) | Value::Number(_) => of_text(without_final_zeros(&value.to_string())),
        Value::Array(items) => {
            items.iter().map(of_value).reduce(|a, b| Some(mix(a.unwrap_or(0)) ^ b.unwrap_or(0)))?
        }
        Value::Object(members) => {
            let filled = members
                .iter()
                .filter_map(|(key, value)| Some(mix(hash_text(key) ^ of_value(value)?)));
            filled.reduce(u64::wrapping_add)
        }
    }
}
