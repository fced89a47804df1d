//! Takes a register, and answers queries over HTTP: as JSON of its own ([`api`]), and as a W3C
//! reconciliation service ([`reconcile`]). It decides nothing about matching, and writes nothing.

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
/// Cleaning reads no further.
const MOST_VALUE_BYTES: usize = 2000;
const SHORTEST_TOKEN: usize = 16;

/// Returns only on failure. `ready` is given the URL, and the register's warnings.
pub(crate) fn serve(
    job: IndexJob,
    listener: TcpListener,
    access: Access,
    ready: impl FnOnce(&str, &[String]),
) -> Result<()> {
    let address = listener.local_addr().map_err(Error::internal)?;
    let access = checked(access, address.ip().is_loopback())?;
    let current = Current::new(job)?;
    let warnings = current
        .get()
        .map(|own| Vec::from_iter(own.warnings().into_iter().chain(own.unknown_source())))?;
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
        origin.filter(url::Origin::is_tuple).map(|own| own.ascii_serialization()).ok_or_else(|| {
            Error::call(format!("`{given}` is no origin"))
                .mend("give a scheme, host and port, as in http://127.0.0.1:3333")
        })
    };
    let origins = access.origins.iter().map(as_browsers_send).collect::<Result<_>>()?;
    Ok(Access { origins, is_read_only: true, ..access })
}
