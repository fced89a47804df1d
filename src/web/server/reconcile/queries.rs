//! Takes a batch of reconciliation queries, and gives each one's candidates. A score is a
//! probability in percent.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::extend::items;
use super::only_type;
use crate::jobs::lookup::{MOST_CANDIDATES, USUAL_TOP};
use crate::web::server::refusal::{check_count, parsed};
use crate::web::server::{MOST_VALUE_BYTES, Refusal};
use crate::{Answer, Candidate, Register};

/// Its `type` is passed over, as the register has only one.
#[derive(Deserialize)]
struct Query {
    query: Option<Value>,
    limit: Option<f64>,
    #[serde(default)]
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    pid: String,
    v: Value,
}

pub(super) fn answer(register: &Register, batch: &str) -> Result<Value, Refusal> {
    let batch: IndexMap<String, Query> =
        parsed(batch.as_bytes(), r#"send {"q0": {"query": "..."}} as `queries`"#)?;
    let subject = register.columns().swap_remove(0);
    let records = Vec::from_iter(batch.values().map(|query| query.record(&subject)));
    check_count(records.len(), "queries")?;
    let most = batch.values().map(Query::limit).max().unwrap_or(0).clamp(1, MOST_CANDIDATES);
    let result = |((key, query), answer): ((String, Query), Answer)| {
        let candidates =
            answer.candidates.iter().take(query.limit()).map(|own| candidate(own, &answer));
        (key, json!({ "result": Vec::from_iter(candidates) }))
    };
    Ok(batch.into_iter().zip(register.match_each(&records, most)?).map(result).collect())
}

impl Query {
    fn limit(&self) -> usize {
        self.limit.map_or(USUAL_TOP, |limit| limit as usize)
    }

    fn record(&self, subject: &str) -> Value {
        // A value that was itself reconciled has an id and a name.
        let plain = |item: &Value| item.get("name").or(item.get("id")).unwrap_or(item).clone();
        let mut columns = IndexMap::from([(subject, Vec::from_iter(self.query.clone()))]);
        for Property { pid, v } in &self.properties {
            columns.entry(pid).or_default().extend(items(v).map(plain));
        }
        let cell = |(column, mut values): (&str, Vec<Value>)| {
            (
                column.to_owned(),
                if values.len() > 1 { values.into() } else { values.pop().unwrap_or_default() },
            )
        };
        let mut record = Map::from_iter(columns.into_iter().map(cell)).into();
        shorten(&mut record);
        record
    }
}

/// Cuts each text to as much as is read. A refusal would cost every query of the batch its answer,
/// and OpenRefine's user cannot choose the batches.
fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => text.truncate(text.floor_char_boundary(MOST_VALUE_BYTES)),
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(members) => members.values_mut().for_each(shorten),
        _ => {}
    }
}

fn candidate(own: &Candidate, answer: &Answer) -> Value {
    json!({
        "id": own.id,
        "name": own.name,
        "type": [only_type()],
        "score": 100.0 * own.match_probability,
        "match": answer.match_id.as_ref() == Some(&own.id),
        "features": [{ "id": "match_weight", "value": own.match_weight }],
    })
}
