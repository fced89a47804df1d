//! Digests of records, by which a store tells whether a record has changed.
//!
//! Values count exactly as they were given. The order of the columns does not count, nor the type
//! that a file's reader happened to choose: `7`, `"7"` and `[7]` have one digest.

use polars::prelude::*;
use rayon::prelude::*;
use serde_json::Value;

use crate::Result;
use crate::base::seeded::{hash_text, mix};
use crate::io::table::Texts;
use crate::io::table::write::as_json;

/// Returns each row's digest, which is the sum of the digests of its filled cells.
pub(crate) fn digests(columns: &[(&str, &Series)], height: usize) -> Result<Vec<u64>> {
    let mut digests = vec![0_u64; height];
    for &(name, values) in columns {
        let name = hash_text(&name.to_lowercase());
        let is_nested = values.dtype().is_nested();
        let texts = if is_nested { as_json(values)? } else { as_given(values)? };
        digests.par_iter_mut().enumerate().for_each(|(row, digest)| {
            let of_json =
                |text| serde_json::from_str(text).map_or(of_text(text), |value| of_value(&value));
            let cell = texts
                .get(row)
                .and_then(|text| if is_nested { of_json(text) } else { of_text(text) });
            *digest = digest.wrapping_add(cell.map_or(0, |cell| mix(name ^ cell)));
        });
    }
    Ok(digests)
}

/// Returns a column as text, with each number or instant spelt one way whatever its precision or
/// zone. So 7.0 is `7`, since whole numbers turn into floats as soon as one value in their column
/// has a fraction or is NaN.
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
