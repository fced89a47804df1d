//! Shows an entry as a small page, which OpenRefine puts in a frame.
//!
//! OpenRefine pastes an id into the page's URL and then calls `encodeURI`, which does not escape
//! `&`, `+` or `#`. So everything after `id=` is taken as the id.
//!
//! An id such as `a#1` is harder, because a browser sends only `a` to the server, and OpenRefine's
//! frame may run no script. So the page for `a` also holds the entries whose ids begin with `a#`,
//! and its style sheet shows the one that the URL's fragment points to. If there are too many such
//! entries to include, a script asks again with the whole id.

use std::sync::Arc;

use askama::Template;
use axum::extract::{RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use percent_encoding::percent_decode_str;

use super::extend::{as_text, items};
use crate::Register;
use crate::assess::findings::Detail;
use crate::web::server::{Current, Refusal};

const MOST_CONTINUATIONS: usize = 200;

#[derive(Template)]
#[template(path = "preview.html")]
struct Preview {
    title: String,
    /// The entries whose ids are the requested id followed by `#` and more. Each is listed with the
    /// part of its id after that `#`.
    continuations: Vec<(String, Lines)>,
    /// The values of the entry that has exactly the requested id. The list is empty if there is
    /// none.
    lines: Lines,
}

/// The name and value of each column of an entry that is not empty.
type Lines = Vec<(String, String)>;

pub(super) async fn page(
    State(current): State<Arc<Current>>,
    RawQuery(query): RawQuery,
) -> Response {
    let render = move |register: &Register| {
        let ids = readings(&query.unwrap_or_default());
        for id in &ids {
            if let Some(preview) = Preview::of(register, id)? {
                return Ok(Html(crate::present::pages::render(&preview)?));
            }
        }
        let no_id = || Refusal::new(StatusCode::BAD_REQUEST, "no entry is named", "add ?id=ID");
        Err(ids.first().map_or_else(no_id, |id| Refusal::no_entry(id)))
    };
    current.respond(render).await
}

pub(super) async fn script() -> impl IntoResponse {
    (
        [(header::CONTENT_TYPE, "text/javascript; charset=utf-8")],
        include_str!("../../../present/pages/preview.js"),
    )
}

/// Returns the ids that a query string may mean: first as OpenRefine would have written the id, and
/// then as a client that encodes forms properly would.
fn readings(query: &str) -> Vec<String> {
    let pasted = query.strip_prefix("id=").map(|id| percent_decode_str(id).decode_utf8_lossy());
    let in_form = form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == "id");
    pasted.into_iter().chain(in_form.map(|(_, id)| id)).map(String::from).collect()
}

impl Preview {
    fn of(register: &Register, id: &str) -> crate::Result<Option<Self>> {
        let start = format!("{id}#");
        let mut continuations = Vec::new();
        for longer in register.ids().filter(|id| id.starts_with(&start)).take(MOST_CONTINUATIONS) {
            let lines = lines_of(register, longer)?.unwrap_or_default();
            continuations.push((longer[start.len()..].to_owned(), lines));
        }
        let lines = lines_of(register, id)?;
        let is_known = lines.is_some() || !continuations.is_empty();
        Ok(is_known.then(|| Self {
            title: id.into(),
            continuations,
            lines: lines.unwrap_or_default(),
        }))
    }
}

fn lines_of(register: &Register, id: &str) -> crate::Result<Option<Lines>> {
    let Some(record) = register.entry(id)? else { return Ok(None) };
    let line = |column: String| {
        let values = Vec::from_iter(items(record.get(&column)?).map(as_text));
        (!values.is_empty()).then(|| (column, Detail::FULL.show(&values.join("; "))))
    };
    Ok(Some(register.columns().into_iter().filter_map(line).collect()))
}
