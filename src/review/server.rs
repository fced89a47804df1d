//! Takes a listener, and serves the review page to this machine's own browser.
//!
//! A review borrows its run, and answers must be taken in order. So the server only passes each
//! request to the thread that called it.

use std::net::TcpListener;
use std::sync::mpsc::{self, Sender};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use tokio::sync::oneshot;

use super::page;
use super::progress::{Answer, ReviewProgress};
use crate::{Error, Result, http};

const LONGEST_FORM: usize = 1024;

/// A page is wanted, after any answer that was given on the page of a turn.
struct Visit {
    answer: Option<(u64, Answer)>,
    reply: oneshot::Sender<Response>,
}

pub(super) fn serve(
    mut progress: ReviewProgress,
    listener: TcpListener,
    ready: impl FnOnce(&str),
) -> Result<()> {
    progress.log.storage.check()?;
    let address = listener.local_addr().map_err(Error::internal)?;
    if !address.ip().is_loopback() {
        return Err(Error::call("the review page has no login, so it is served on loopback only")
            .mend("listen on 127.0.0.1"));
    }
    let (sender, visits) = mpsc::channel();
    let script = (
        [(header::CONTENT_TYPE, "text/javascript; charset=utf-8")],
        include_str!("../pages/keys.js"),
    );
    let routes = Router::new()
        .route("/", get(|State(sender)| pass_on(sender, None)).post(take_form))
        .route("/keys.js", get(script))
        .fallback((StatusCode::NOT_FOUND, "There is no such page."))
        .layer(DefaultBodyLimit::max(LONGEST_FORM))
        .with_state(sender);
    let server = std::thread::spawn(move || http::serve(listener, routes, http::Access::default()));
    ready(&format!("http://{address}/"));
    for Visit { answer, reply } in visits {
        let failure =
            |error: Error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response();
        // A browser that has gone away is no failure.
        let _ = reply.send(respond(&mut progress, answer).unwrap_or_else(failure));
    }
    server.join().unwrap_or_else(|_| Err(Error::internal("the server stopped")))
}

fn respond(progress: &mut ReviewProgress, answer: Option<(u64, Answer)>) -> Result<Response> {
    let (status, failure) = match answer {
        None => (StatusCode::OK, None),
        Some((turn, _)) if turn != progress.turn => (
            StatusCode::CONFLICT,
            Some("That page was out of date, so its answer was not saved.".into()),
        ),
        Some((_, answer)) => match progress.answer(answer) {
            Ok(()) => return Ok(Redirect::to("/").into_response()),
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, Some(error.to_string())),
        },
    };
    Ok((status, Html(page::render(progress, failure)?)).into_response())
}

async fn take_form(State(sender): State<Sender<Visit>>, body: Bytes) -> Response {
    match read_form(&body) {
        Some(answer) => pass_on(sender, Some(answer)).await,
        None => {
            (StatusCode::BAD_REQUEST, "The form needs a `turn` and an `answer`.").into_response()
        }
    }
}

async fn pass_on(sender: Sender<Visit>, answer: Option<(u64, Answer)>) -> Response {
    let (reply, response) = oneshot::channel();
    // If the review has ended, no reply comes.
    let _ = sender.send(Visit { answer, reply });
    response.await.unwrap_or_else(|_| StatusCode::SERVICE_UNAVAILABLE.into_response())
}

fn read_form(body: &[u8]) -> Option<(u64, Answer)> {
    let field = |name: &str| {
        form_urlencoded::parse(body).find(|(key, _)| key == name).map(|(_, value)| value)
    };
    let answer = match &*field("answer")? {
        "same" => Answer::Same,
        "different" => Answer::Different,
        "skip" => Answer::Skip,
        "undo" => Answer::Undo,
        _ => return None,
    };
    Some((field("turn")?.parse().ok()?, answer))
}
