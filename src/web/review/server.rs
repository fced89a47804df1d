//! Serves the review page to this machine's own browser. Every user of the machine can reach
//! loopback, so the page's address holds a token that is new at each start. It is in the path, and
//! the pages' links are relative, because a cookie would be sent to every other port too.
//!
//! A review borrows its run, and answers must be taken in order. So the server only passes each
//! request to the thread that called it.

use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::SystemTime;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;
use tokio::sync::oneshot;

use super::history::History;
use super::pages::{self, Stamp};
use super::request::{Request, View};
use super::session::Session;
use super::{Options, Reviewed};
use crate::web::http;
use crate::{Error, ErrorKind, Result};

/// Room for a tick on every record that a cluster's page lists.
const LONGEST_FORM: usize = 32 * 1024;

struct Visit {
    request: Request,
    reply: oneshot::Sender<Response>,
}

pub(super) fn serve(
    run: &dyn Reviewed,
    options: &Options,
    listener: TcpListener,
    ready: impl FnOnce(&str),
) -> Result<()> {
    options.log(run)?.storage().check()?;
    let address = listener.local_addr().map_err(Error::internal)?;
    if !address.ip().is_loopback() {
        return Err(Error::call(
            "the review page is not encrypted, so it is served on loopback only",
        )
        .mend("listen on 127.0.0.1"));
    }
    let (sender, visits) = mpsc::channel();
    let script = (
        [(header::CONTENT_TYPE, "text/javascript; charset=utf-8")],
        include_str!("../../present/pages/keys.js"),
    );
    let routes = Router::new()
        .route("/", get(take_address).post(take_form))
        .route("/keys.js", get(script))
        .fallback(get(take_address))
        .layer(DefaultBodyLimit::max(LONGEST_FORM))
        .with_state(sender);
    let token = http::new_token()?;
    let url = http::url_with_token(address, &token);
    let access = http::Access { token: Some(token), ..http::Access::default() };
    let server = std::thread::spawn(move || http::serve(listener, routes, access));

    // A page of an earlier server must not pass for one of this.
    let start = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as u64);
    let stamp = Stamp { turn: start, edition: start };
    let mut host = Host { options, visits, waiting: None, history: History::default(), stamp };
    let mut ready = Some(|| ready(&url));
    let mut newer = host.show(run, &mut ready)?;
    while let Some(run) = newer {
        let turn = host.stamp.turn + 1;
        host.stamp = Stamp { turn, edition: turn };
        newer = host.show(&*run, &mut ready)?;
    }
    server.join().unwrap_or_else(|_| Err(Error::internal("the server stopped")))
}

/// What lasts from one run to the next.
struct Host<'a> {
    options: &'a Options,
    visits: Receiver<Visit>,
    /// The one that found its run replaced.
    waiting: Option<Visit>,
    history: History,
    stamp: Stamp,
}

impl Host<'_> {
    /// Answers visits until the run is replaced, and gives the new one.
    fn show(
        &mut self,
        run: &dyn Reviewed,
        ready: &mut Option<impl FnOnce()>,
    ) -> Result<Option<Box<dyn Reviewed>>> {
        let Self { options, visits, waiting, history, stamp } = self;
        let mut newer = None;
        run.with_queue(options.selection, &mut |queue| {
            let mut session =
                Session { queue, log: options.log(run)?, history, draw: options.selection.draw };
            session.catch_up()?;
            ready.take().into_iter().for_each(|ready| ready());
            for visit in waiting.take().into_iter().chain(visits.iter()) {
                // A run that is half written fails to open, and the next visit will find it whole.
                if let Ok(Some(run)) = run.newer() {
                    (newer, *waiting) = (Some(run), Some(visit));
                    break;
                }
                let failure = |error: Error| {
                    (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response()
                };
                // A browser that has gone away is no failure.
                let _ = visit
                    .reply
                    .send(respond(&mut session, stamp, visit.request).unwrap_or_else(failure));
            }
            Ok(())
        })?;
        Ok(newer)
    }
}

fn respond(session: &mut Session, stamp: &mut Stamp, request: Request) -> Result<Response> {
    let (status, view, notice) = match request {
        Request::Edition => return Ok(stamp.edition.to_string().into_response()),
        Request::Show(_, Some(edition)) if edition != stamp.edition => (
            StatusCode::CONFLICT,
            View::Pair(None),
            Some("That link was to an earlier run.".into()),
        ),
        Request::Show(view, _) => (StatusCode::OK, view, None),
        Request::Act(turn, action, _) if !stamp.admits(turn, &action) => (
            StatusCode::CONFLICT,
            View::Pair(None),
            Some("That page was out of date, so its answer was not saved.".into()),
        ),
        Request::Act(_, action, next) => {
            stamp.turn += 1;
            let Err(error) = session.act(action) else {
                return Ok(Redirect::to(&next.address(stamp.edition)).into_response());
            };
            let (status, why) = match error.kind() {
                ErrorKind::Call => (StatusCode::CONFLICT, format!("{error}.")),
                ErrorKind::Busy => (
                    StatusCode::SERVICE_UNAVAILABLE,
                    "a sync is writing to the store. Answer again when it is done, or start the review with a longer --wait.".into(),
                ),
                _ => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()),
            };
            (status, next, Some(format!("Nothing was saved: {why}")))
        }
    };
    stamp.turn += u64::from(session.catch_up()?);
    Ok((status, Html(pages::render(session, view, *stamp, notice)?)).into_response())
}

async fn take_address(State(sender): State<Sender<Visit>>, address: Uri) -> Response {
    match Request::of_address(address.path(), address.query().unwrap_or_default()) {
        Some(request) => pass_on(sender, request).await,
        None => (StatusCode::NOT_FOUND, "There is no such page.").into_response(),
    }
}

async fn take_form(State(sender): State<Sender<Visit>>, body: Bytes) -> Response {
    match Request::of_form(&body) {
        Some(request) => pass_on(sender, request).await,
        None => {
            (StatusCode::BAD_REQUEST, "The form needs a `turn` and an `answer`.").into_response()
        }
    }
}

async fn pass_on(sender: Sender<Visit>, request: Request) -> Response {
    let (reply, response) = oneshot::channel();
    // If the review has ended, no reply comes.
    let _ = sender.send(Visit { request, reply });
    response.await.unwrap_or_else(|_| StatusCode::SERVICE_UNAVAILABLE.into_response())
}
