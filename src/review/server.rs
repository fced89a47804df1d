//! Takes a listener, and serves the review page to this machine's own browser, and to no other site
//! through it.

use std::io::{Cursor, Read};
use std::net::TcpListener;

use tiny_http::{Header, Method, Request, Response, Server};

use super::page;
use super::progress::{Answer, ReviewProgress};
use crate::{Error, Result};

const HEADERS: [(&str, &str); 3] = [
    (
        "Content-Security-Policy",
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; \
         form-action 'self'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];
const LONGEST_FORM: u64 = 1024;

type Reply = Response<Cursor<Vec<u8>>>;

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
    let hosts = [address.to_string(), format!("localhost:{}", address.port())];
    let server = Server::from_listener(listener, None).map_err(Error::internal)?;
    ready(&format!("http://{address}/"));
    loop {
        let mut request = server.recv().map_err(Error::internal)?;
        let reply = if is_own(&request, &hosts) {
            route(&mut progress, &mut request)
                .unwrap_or_else(|error| reply(500, "plain", &error.to_string()))
        } else {
            reply(
                403,
                "plain",
                &format!(
                    "Requests from another origin or host name are refused. Open http://{address}/"
                ),
            )
        };
        // A browser that has gone away is no failure.
        let _ = request.respond(reply);
    }
}

/// Another site can reach loopback through a form, or by pointing its own name here.
fn is_own(request: &Request, hosts: &[String]) -> bool {
    let header = |name: &'static str| {
        request
            .headers()
            .iter()
            .find(|header| header.field.equiv(name))
            .map(|header| header.value.as_str())
    };
    let Some(host) =
        header("Host").filter(|host| hosts.iter().any(|own| own.eq_ignore_ascii_case(host)))
    else {
        return false;
    };
    header("Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && header("Sec-Fetch-Site").is_none_or(|site| matches!(site, "same-origin" | "none"))
}

fn route(progress: &mut ReviewProgress, request: &mut Request) -> Result<Reply> {
    Ok(match (request.method(), request.url()) {
        (Method::Get | Method::Head, "/") => reply(200, "html", &page::render(progress, None)?),
        (Method::Get, "/keys.js") => reply(200, "javascript", include_str!("../pages/keys.js")),
        (Method::Post, "/") => match read_form(request) {
            None => reply(400, "plain", "The form needs a `turn` and an `answer`."),
            Some((turn, _)) if turn != progress.turn => reply(
                409,
                "html",
                &page::render(
                    progress,
                    Some("That page was out of date, so its answer was not saved.".into()),
                )?,
            ),
            Some((_, answer)) => match progress.answer(answer) {
                Ok(()) => reply(303, "plain", "").with_header(header("Location", "/")),
                Err(error) => reply(500, "html", &page::render(progress, Some(error.to_string()))?),
            },
        },
        _ => reply(404, "plain", "There is no such page."),
    })
}

fn read_form(request: &mut Request) -> Option<(u64, Answer)> {
    let mut body = Vec::new();
    request.as_reader().take(LONGEST_FORM).read_to_end(&mut body).ok()?;
    let field = |name: &str| {
        form_urlencoded::parse(&body).find(|(key, _)| key == name).map(|(_, value)| value)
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

fn reply(status: u16, kind: &str, body: &str) -> Reply {
    let typed = Response::from_data(body)
        .with_header(header("Content-Type", &format!("text/{kind}; charset=utf-8")));
    HEADERS.iter().fold(typed.with_status_code(status), |reply, (name, value)| {
        reply.with_header(header(name, value))
    })
}

fn header(name: &str, value: &str) -> Header {
    Header::from_bytes(name, value).expect("our headers are ASCII")
}
