//! The routes of the Reconciliation Service API 0.2, which OpenRefine speaks.
//!
//! The protocol gives entities types and properties. A register has a single type, and its columns
//! are the properties. JSONP is not supported, because it would open the register to every site.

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

use super::refusal::whole_body;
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

/// Answers a batch of `queries` or an `extend` request, which may be in the URL or in a form. A
/// request with neither gets the manifest that describes the service.
async fn reconcile(
    State(current): State<Arc<Current>>,
    Extension(BaseUrl(base)): Extension<BaseUrl>,
    RawQuery(in_url): RawQuery,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let answer = move |register: &Register| {
        let (form, in_url) = (whole_body(body)?, in_url.unwrap_or_default());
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
    let endpoint = |path: &str| json!({ "service_url": service, "service_path": path });
    let preview = format!("{service}/preview?id={{{{id}}}}");
    // `identifierSpace` and `schemaSpace` must not change when the server's address or token does,
    // so they are built from the register's name.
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
            "entity": endpoint("/suggest/entity"),
            "property": endpoint("/suggest/property"),
            "type": endpoint("/suggest/type"),
        },
        "extend": { "propose_properties": endpoint("/propose"), "property_settings": [] },
    })
}

/// A request for suggestions that complete what a user has typed so far.
#[derive(Deserialize)]
struct Suggest {
    #[serde(default)]
    prefix: String,
    /// How many suggestions to skip.
    #[serde(default)]
    cursor: u16,
}

impl Suggest {
    fn page(&self, suggestions: impl Iterator<Item = Value>) -> Result<Json<Value>, Refusal> {
        Ok(Json(
            json!({ "result": Vec::from_iter(suggestions.skip(self.cursor.into()).take(SUGGESTIONS)) }),
        ))
    }
}

async fn suggest_entities(
    State(current): State<Arc<Current>>,
    Query(request): Query<Suggest>,
) -> Response {
    let suggest = move |register: &Register| {
        let found =
            register.beginning_with(&request.prefix, usize::from(request.cursor) + SUGGESTIONS);
        request.page(found.into_iter().map(|[id, name]| json!({ "id": id, "name": name })))
    };
    current.respond(suggest).await
}

async fn suggest_properties(
    State(current): State<Arc<Current>>,
    Query(request): Query<Suggest>,
) -> Response {
    let suggest = move |register: &Register| {
        let fits =
            |column: &&String| column.to_lowercase().contains(&request.prefix.to_lowercase());
        request.page(register.columns().iter().filter(fits).map(|column| property(column)))
    };
    current.respond(suggest).await
}

async fn suggest_types(Query(request): Query<Suggest>) -> Result<Json<Value>, Refusal> {
    request.page([only_type()].into_iter())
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
        let properties =
            columns.iter().take(limit.unwrap_or(usize::MAX)).map(|column| property(column));
        Ok(Json(json!({ "type": only_type()["id"], "properties": Vec::from_iter(properties) })))
    };
    current.respond(propose).await
}
