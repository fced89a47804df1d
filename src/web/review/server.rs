//! Serves the review page to a browser on the same machine.
//!
//! Every user of the machine can reach loopback, so the page's URL holds a token that is new at
//! each start. The token is in the path, and the pages' links are relative. A cookie would not do,
//! because the browser would send it to every other port too.
//!
//! A review borrows its run, and answers must be handled in order. So the HTTP threads only pass
//! each request to the thread that called [`serve`], which does the work.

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

/// The largest form that is accepted, in bytes. It leaves room to tick every record that a
/// cluster's page lists.
const LONGEST_FORM: usize = 32 * 1024;

/// A request from the browser, with the channel on which to send the response.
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

    // Turns are counted from the current time, so that a page left open from an earlier server is
    // seen to be out of date.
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

/// The server's state that is kept when a newer run replaces the one under review.
struct Host<'a> {
    options: &'a Options,
    visits: Receiver<Visit>,
    /// The request during which the run was found to be replaced. It is answered from the new run.
    waiting: Option<Visit>,
    history: History,
    stamp: Stamp,
}

impl Host<'_> {
    /// Answers requests about a run until a newer run replaces it, and then returns the newer run.
    /// Returns `None` if the HTTP server has stopped.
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
                // A newer run that is still being written fails to open. The error is ignored,
                // because a later request will find the run complete.
                if let Ok(Some(run)) = run.newer() {
                    (newer, *waiting) = (Some(run), Some(visit));
                    break;
                }
                let failure = |error: Error| {
                    (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response()
                };
                // Sending fails if the browser has gone away, which is not an error.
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
    // If the review has ended, sending fails and no reply comes, so the browser is told that the
    // service is unavailable.
    let _ = sender.send(Visit { request, reply });
    response.await.unwrap_or_else(|_| StatusCode::SERVICE_UNAVAILABLE.into_response())
}
