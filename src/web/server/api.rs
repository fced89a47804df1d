//! The routes of onefold's JSON API, which `openapi.json` describes.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::refusal::{check_records, parsed, whole_body};
use super::{Current, Refusal};
use crate::jobs::lookup::USUAL_TOP;

pub(super) fn routes() -> Router<Arc<Current>> {
    let description = ([(header::CONTENT_TYPE, "application/json")], include_str!("openapi.json"));
    Router::new()
        .route("/", get(health))
        .route("/health", get(health))
        .route("/openapi.json", get(description))
        .route("/match", post(match_records))
        .route("/entities/{*id}", get(entity))
}

async fn health(State(current): State<Arc<Current>>) -> Response {
    let describe = |register: &crate::Register| {
        Ok(Json(json!({
            "status": "ok",
            "version": env!("CARGO_PKG_VERSION"),
            "register": register.source(),
            "entries": register.entries(),
        })))
    };
    current.respond(describe).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    top: Option<usize>,
}

/// Answers `POST /match`. A list of queries gets a list of answers, and a single query gets a
/// single answer.
async fn match_records(
    State(current): State<Arc<Current>>,
    Query(options): Query<Options>,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let answer = move |register: &crate::Register| {
        let given =
            parsed(&whole_body(body)?, r#"send {"name": "..."}, or a list of such records"#)?;
        let (records, is_list) = match given {
            Value::Array(records) => (records, true),
            record => (vec![record], false),
        };
        check_records(&records)?;
        let answers = register.match_each(&records, options.top.unwrap_or(USUAL_TOP))?;
        Ok(if is_list { Json(&answers).into_response() } else { Json(&answers[0]).into_response() })
    };
    current.respond(answer).await
}

async fn entity(State(current): State<Arc<Current>>, Path(id): Path<String>) -> Response {
    let fetch = move |register: &crate::Register| {
        let record = register.entry(&id)?.ok_or_else(|| Refusal::no_entry(&id))?;
        Ok(Json(json!({ "id": id, "record": record })))
    };
    current.respond(fetch).await
}
