//! The routes of the Reconciliation Service API 0.2, which OpenRefine speaks.
//!
//! A register has one type, and its columns are the properties. JSONP is left out, since it would
//! open the register to every site.

mod extend;
mod preview;
mod queries;

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Query, RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::refusal::whole;
use super::{Current, Refusal};
use crate::Register;
use crate::web::http::BaseUrl;

const SUGGESTIONS: usize = 10;

pub(super) fn routes() -> Router<Arc<Current>> {
    Router::new()
        .route("/reconcile", get(reconcile).post(reconcile))
        .route("/reconcile/", get(reconcile).post(reconcile))
        .route("/reconcile/preview", get(preview::page))
        .route("/reconcile/preview.js", get(preview::script))
        .route("/reconcile/suggest/entity", get(suggest_entities))
        .route("/reconcile/suggest/property", get(suggest_properties))
        .route("/reconcile/suggest/type", get(suggest_types))
        .route("/reconcile/propose", get(propose_properties))
}

fn only_type() -> Value {
    json!({ "id": "organisation", "name": "Organisation" })
}

fn property(column: &str) -> Value {
    json!({ "id": column, "name": column })
}

/// The fields may be in the URL or in a form.
async fn reconcile(
    State(current): State<Arc<Current>>,
    Extension(BaseUrl(base)): Extension<BaseUrl>,
    RawQuery(in_url): RawQuery,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let answer = move |register: &Register| {
        let (form, in_url) = (whole(body)?, in_url.unwrap_or_default());
        let fields =
            || form_urlencoded::parse(&form).chain(form_urlencoded::parse(in_url.as_bytes()));
        let field = |name: &str| fields().find(|(key, _)| key == name).map(|(_, value)| value);
        match (field("queries"), field("extend")) {
            (Some(batch), _) => queries::answer(register, &batch),
            (None, Some(request)) => extend::answer(register, &request),
            (None, None) if form.is_empty() => Ok(manifest(register, &base)),
            (None, None) => Err(Refusal::new(
                StatusCode::BAD_REQUEST,
                "the body has neither `queries` nor `extend`",
                "send one as a field of a URL-encoded form",
            )),
        }
        .map(Json)
    };
    current.respond(answer).await
}

fn manifest(register: &Register, base: &str) -> Value {
    let service = format!("{base}/reconcile");
    let at = |path: &str| json!({ "service_url": service, "service_path": path });
    let preview = format!("{service}/preview?id={{{{id}}}}");
    // The two spaces must stay the same when the server's address or token changes.
    let source = percent_encoding::utf8_percent_encode(
        register.source(),
        percent_encoding::NON_ALPHANUMERIC,
    );
    json!({
        "versions": ["0.2"],
        "name": format!("{} (onefold)", register.source()),
        "serviceVersion": env!("CARGO_PKG_VERSION"),
        "identifierSpace": format!("urn:onefold:{source}:entry:"),
        "schemaSpace": format!("urn:onefold:{source}:column:"),
        "defaultTypes": [only_type()],
        "view": { "url": preview },
        "preview": { "url": preview, "width": 420, "height": 200 },
        "suggest": {
            "entity": at("/suggest/entity"),
            "property": at("/suggest/property"),
            "type": at("/suggest/type"),
        },
        "extend": { "propose_properties": at("/propose"), "property_settings": [] },
    })
}

#[derive(Deserialize)]
struct Typed {
    #[serde(default)]
    prefix: String,
    /// How many suggestions to skip.
    #[serde(default)]
    cursor: u16,
}

impl Typed {
    fn page(&self, all: impl Iterator<Item = Value>) -> Result<Json<Value>, Refusal> {
        Ok(Json(
            json!({ "result": Vec::from_iter(all.skip(self.cursor.into()).take(SUGGESTIONS)) }),
        ))
    }
}

async fn suggest_entities(
    State(current): State<Arc<Current>>,
    Query(typed): Query<Typed>,
) -> Response {
    let suggest = move |register: &Register| {
        let found = register.beginning_with(&typed.prefix, usize::from(typed.cursor) + SUGGESTIONS);
        typed.page(found.into_iter().map(|[id, name]| json!({ "id": id, "name": name })))
    };
    current.respond(suggest).await
}

async fn suggest_properties(
    State(current): State<Arc<Current>>,
    Query(typed): Query<Typed>,
) -> Response {
    let suggest = move |register: &Register| {
        let fits = |column: &&String| column.to_lowercase().contains(&typed.prefix.to_lowercase());
        typed.page(register.columns().iter().filter(fits).map(|column| property(column)))
    };
    current.respond(suggest).await
}

async fn suggest_types(Query(typed): Query<Typed>) -> Result<Json<Value>, Refusal> {
    typed.page([only_type()].into_iter())
}

#[derive(Deserialize)]
struct Proposal {
    limit: Option<usize>,
}

async fn propose_properties(
    State(current): State<Arc<Current>>,
    Query(Proposal { limit }): Query<Proposal>,
) -> Response {
    let propose = move |register: &Register| {
        let columns = register.columns();
        let properties = columns.iter().take(limit.unwrap_or(usize::MAX)).map(|own| property(own));
        Ok(Json(json!({ "type": only_type()["id"], "properties": Vec::from_iter(properties) })))
    };
    current.respond(propose).await
}
