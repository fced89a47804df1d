//! Answers a batch of reconciliation queries with each query's candidates. A candidate's score is
//! its match probability as a percentage.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::extend::items;
use super::only_type;
use crate::jobs::lookup::{MOST_CANDIDATES, USUAL_TOP};
use crate::web::server::refusal::{check_count, parsed};
use crate::web::server::{MOST_VALUE_BYTES, Refusal};
use crate::{Answer, Candidate, Register};

/// One reconciliation query. The protocol's `type` field is ignored, because a register has only
/// one type.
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
        let candidates = answer
            .candidates
            .iter()
            .take(query.limit())
            .map(|found| candidate_json(found, &answer));
        (key, json!({ "result": Vec::from_iter(candidates) }))
    };
    Ok(batch.into_iter().zip(register.match_each(&records, most)?).map(result).collect())
}

impl Query {
    fn limit(&self) -> usize {
        self.limit.map_or(USUAL_TOP, |limit| limit as usize)
    }

    /// Converts the query to a record with the register's columns. `subject` is the column of
    /// names.
    fn record(&self, subject: &str) -> Value {
        // A cell that OpenRefine has already reconciled arrives as an object with an id and a name.
        // The name is used, or else the id.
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

/// Cuts each text in a value to the length that matching reads. Refusing a long text would fail
/// every query in the batch, and an OpenRefine user cannot choose the batches.
fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => text.truncate(text.floor_char_boundary(MOST_VALUE_BYTES)),
        Value::Array(items) => items.iter_mut().for_each(shorten),
        Value::Object(members) => members.values_mut().for_each(shorten),
        _ => {}
    }
}

fn candidate_json(candidate: &Candidate, answer: &Answer) -> Value {
    json!({
        "id": candidate.id,
        "name": candidate.name,
        "type": [only_type()],
        "score": 100.0 * candidate.match_probability,
        "match": answer.match_id.as_ref() == Some(&candidate.id),
        "features": [{ "id": "match_weight", "value": candidate.match_weight }],
    })
}
