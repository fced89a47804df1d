//! The server behind `onefold serve`, which answers queries against a register over HTTP.
//!
//! It speaks onefold's JSON ([`api`]) and the W3C reconciliation protocol that OpenRefine uses
//! ([`reconcile`]). It leaves all matching to the register, and writes nothing.

mod api;
mod current;
mod reconcile;
mod refusal;

use std::net::TcpListener;
use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;

use current::Current;
use refusal::Refusal;

use crate::web::http::{self, Access};
use crate::{Error, IndexJob, Result};

const MOST_BODY_BYTES: usize = 1 << 20;
const MOST_QUERIES: usize = 1000;
/// The longest value that a query may have. Cleaning would ignore anything past this length.
const MOST_VALUE_BYTES: usize = 2000;
const SHORTEST_TOKEN: usize = 16;

/// Indexes the register and serves it, and returns only on failure. Once the index is built,
/// `ready` is called with the server's URL and the register's warnings.
pub(crate) fn serve(
    job: IndexJob,
    listener: TcpListener,
    access: Access,
    ready: impl FnOnce(&str, &[String]),
) -> Result<()> {
    let address = listener.local_addr().map_err(Error::internal)?;
    let access = checked(access, address.ip().is_loopback())?;
    let current = Current::new(job)?;
    let warnings = current.get().map(|register| {
        Vec::from_iter(register.warnings().into_iter().chain(register.unknown_source()))
    })?;
    ready(&format!("http://{address}/"), &warnings);
    let routes = Router::new()
        .merge(api::routes())
        .merge(reconcile::routes())
        .fallback(|| async {
            Refusal::new(StatusCode::NOT_FOUND, "there is no such path", "see /openapi.json")
        })
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .with_state(Arc::new(current));
    http::serve(listener, routes, access)
}

/// Checks that the token is fit for the address that is served, and rewrites each allowed origin in
/// the form that browsers send.
fn checked(access: Access, is_loopback: bool) -> Result<Access> {
    let is_fit = |token: &String| {
        token.len() >= SHORTEST_TOKEN
            && token.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte))
    };
    let mend = "set ONEFOLD_TOKEN to 16 or more letters and digits, such as those of `openssl rand -hex 16`";
    match &access.token {
        None if !is_loopback => {
            return Err(Error::call("an address that others can reach needs a token").mend(mend));
        }
        Some(token) if !is_fit(token) => {
            return Err(Error::call("the token is too short, or cannot stand in a URL").mend(mend));
        }
        _ => {}
    }
    let as_browsers_send = |given: &String| {
        let origin =
            url::Url::parse(given).ok().filter(|url| url.path() == "/").map(|url| url.origin());
        origin.filter(url::Origin::is_tuple).map(|origin| origin.ascii_serialization()).ok_or_else(
            || {
                Error::call(format!("`{given}` is no origin"))
                    .mend("give a scheme, host and port, as in http://127.0.0.1:3333")
            },
        )
    };
    let origins = access.origins.iter().map(as_browsers_send).collect::<Result<_>>()?;
    Ok(Access { origins, is_read_only: true, ..access })
}
