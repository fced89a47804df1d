//! Answers data extension requests, by which OpenRefine fetches more of the register's columns for
//! entries that it has already matched.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::property;
use crate::web::server::Refusal;
use crate::web::server::refusal::{check_count, parsed};
use crate::{Error, Register};

#[derive(Deserialize)]
struct Request {
    ids: Vec<String>,
    properties: Vec<Wanted>,
}

#[derive(Deserialize)]
struct Wanted {
    id: String,
}

pub(super) fn answer(register: &Register, request: &str) -> Result<Value, Refusal> {
    let expected = r#"send {"ids": ["..."], "properties": [{"id": "COLUMN"}]} as `extend`"#;
    let Request { ids, properties } = parsed(request.as_bytes(), expected)?;
    check_count(ids.len(), "ids")?;
    check_count(properties.len(), "properties")?;
    let columns = register.columns();
    if let Some(Wanted { id }) = properties.iter().find(|wanted| !columns.contains(&wanted.id)) {
        let error = Error::call(format!("the register has no column `{id}`"));
        return Err(error.suggest(id, columns.iter().map(String::as_str)).into());
    }
    let mut rows = Map::new();
    for id in ids {
        // An entity of a store may have been merged into another since it was matched. Its id is
        // then unknown, and its cells are left empty.
        let record = register.entry(&id)?.unwrap_or_default();
        let cell = |Wanted { id }: &Wanted| {
            (id.clone(), record.get(id).into_iter().flat_map(items).map(typed).collect())
        };
        rows.insert(id, Map::from_iter(properties.iter().map(cell)).into());
    }
    Ok(
        json!({ "meta": Vec::from_iter(properties.iter().map(|wanted| property(&wanted.id))), "rows": rows }),
    )
}

/// Returns the items of a list, or else the value itself. Nulls are left out.
pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter(|item| !item.is_null())
}

pub(super) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Wraps a value in an object that names its type, as the protocol requires. OpenRefine keeps only
/// 32 bits of an `int`, so a larger integer is sent as text.
fn typed(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => json!({ "float": number }),
        Value::Number(number) if number.as_i64().is_some_and(|int| i32::try_from(int).is_ok()) => {
            json!({ "int": number })
        }
        _ => json!({ "str": as_text(value) }),
    }
}
