//! The error responses of `onefold serve`, and the checks on a request's size and form that lead to
//! them.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{MOST_BODY_BYTES, MOST_QUERIES, MOST_VALUE_BYTES};
use crate::{Error, ErrorKind};

/// An HTTP status, and a message that says why a request cannot be answered. It is sent as JSON.
pub(super) struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, problem: impl std::fmt::Display, mend: &str) -> Self {
        Self { status, message: format!("{problem}\n  help: {mend}") }
    }

    pub fn unavailable(error: Error) -> Self {
        Self { status: StatusCode::SERVICE_UNAVAILABLE, message: error.to_string() }
    }

    pub fn no_entry(id: &str) -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            format!("no entry has the id {id:?}"),
            "use a candidate's `id`",
        )
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Call | ErrorKind::Config | ErrorKind::Input => StatusCode::BAD_REQUEST,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, message: error.to_string() }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "status": "error", "message": self.message }))).into_response()
    }
}

/// Returns a request's body, or a refusal if the body was too large or stopped arriving.
pub(super) fn whole_body(body: Result<Bytes, BytesRejection>) -> Result<Bytes, Refusal> {
    body.map_err(|rejection| {
        let mend = match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => format!("send at most {MOST_BODY_BYTES} bytes"),
            _ => "send the whole body without pausing".into(),
        };
        Refusal::new(rejection.status(), rejection.body_text(), &mend)
    })
}

/// Parses JSON from a request. If that fails, the refusal includes `expected`, which tells the
/// client what to send.
pub(super) fn parsed<T: DeserializeOwned>(json: &[u8], expected: &str) -> Result<T, Refusal> {
    serde_json::from_slice(json)
        .map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, error, expected))
}

pub(super) fn check_count(count: usize, of: &str) -> Result<(), Refusal> {
    let mend = format!("send at most {MOST_QUERIES} at a time");
    let refusal =
        || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, format!("there are {count} {of}"), &mend);
    (count <= MOST_QUERIES).then_some(()).ok_or_else(refusal)
}

pub(super) fn check_records(records: &[Value]) -> Result<(), Refusal> {
    check_count(records.len(), "queries")?;
    match records.iter().position(|record| longest_text(record) > MOST_VALUE_BYTES) {
        None => Ok(()),
        Some(position) => Err(Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("query {} has a value that is too long", position + 1),
            &format!("keep each to {MOST_VALUE_BYTES} bytes"),
        )),
    }
}

fn longest_text(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(longest_text).max().unwrap_or(0),
        Value::Object(members) => members.values().map(longest_text).max().unwrap_or(0),
        _ => 0,
    }
}
