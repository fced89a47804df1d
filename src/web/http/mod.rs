//! The HTTP server behind both the review page and `onefold serve`. It decides which requests are
//! allowed.
//!
//! Any site that the user's browser visits can send requests to loopback, through a form or by
//! pointing the site's host name there. So a request must come from this server's origin, or from
//! an origin that the user has allowed. Its `Host` header must also name this server, unless the
//! server is read-only and the request has the token.

mod connections;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};
use tower_http::cors::CorsLayer;

use crate::io::tls;
use crate::{Error, Result};

/// A client that cannot send an `Authorization` header begins each path with this prefix and the
/// token, as in `/token/SECRET/match`.
const TOKEN_PREFIX: &str = "/token/";

/// The rules for which requests a server accepts.
#[derive(Default, Clone)]
pub(crate) struct Access {
    /// The secret that every request must carry. A server without a token may listen only on
    /// loopback.
    pub token: Option<String>,
    /// The origins of the other sites whose pages may call this server.
    pub origins: Vec<String>,
    /// Whether no request to this server changes anything. Only then may another site link to its
    /// pages or frame them.
    pub is_read_only: bool,
}

/// Returns a new random token of 128 bits.
pub(crate) fn new_token() -> Result<String> {
    let mut bytes = [0; 16];
    let drawn = tls::provider().secure_random.fill(&mut bytes);
    drawn.map_err(|_| Error::internal("the system gave no random numbers"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// Returns the URL of a server's first page with the token in its path, for a browser to open.
pub(crate) fn url_with_token(address: SocketAddr, token: &str) -> String {
    format!("http://{address}{TOKEN_PREFIX}{token}/")
}

/// The URL by which the client reached the server, such as `http://localhost:8000`. It includes the
/// token if the client put that in the path.
#[derive(Clone)]
pub(crate) struct BaseUrl(pub String);

struct Guard {
    access: Access,
    address: SocketAddr,
    policy: HeaderValue,
}

/// Serves `routes` to the requests that `access` allows. It returns only if the server fails.
pub(crate) fn serve(listener: TcpListener, routes: Router, access: Access) -> Result<()> {
    let address = listener.local_addr().map_err(Error::internal)?;
    let origins = access.origins.iter().map(|origin| HeaderValue::from_str(origin));
    let cors = CorsLayer::new()
        .allow_origin(origins.collect::<Result<Vec<_>, _>>().map_err(Error::call)?)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE, header::AUTHORIZATION]);
    let framers =
        if access.origins.is_empty() { "'none'".into() } else { access.origins.join(" ") };
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; \
         form-action 'self'; frame-ancestors {framers}"
    );
    let guard = Guard { access, address, policy: policy.try_into().map_err(Error::call)? };
    // The guard must remove the token from a path before the path is routed. So the guard wraps an
    // outer router, which passes every request on to the real routes.
    let guarded = Router::new()
        .fallback_service(routes)
        .layer(middleware::from_fn_with_state(Arc::new(guard), admit))
        .layer(cors);

    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(2 * cores)
        .enable_all()
        .build();
    let serving = async {
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener)?;
        connections::accept(listener, guarded, connections::PATIENCE).await;
        Ok(())
    };
    runtime.and_then(|runtime| runtime.block_on(serving)).map_err(Error::internal)
}

async fn admit(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Response {
    let mut response = match guard.check(&mut request) {
        Ok(base) => {
            request.extensions_mut().insert(base);
            next.run(request).await
        }
        Err(refusal) => refusal.into_response(),
    };
    response.headers_mut().extend([
        (header::CONTENT_SECURITY_POLICY, guard.policy.clone()),
        (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-store")),
    ]);
    response
}

impl Guard {
    /// Checks a request's token, host and origin. Returns the URL by which the client reached the
    /// server, or else the status and message with which to refuse the request.
    fn check(&self, request: &mut Request) -> Result<BaseUrl, (StatusCode, String)> {
        let prefix = self.take_token(request)?;
        let headers = request.headers();
        let host = text_of(headers, "host").unwrap_or_default();
        let local_hosts = [self.address.to_string(), format!("localhost:{}", self.address.port())];
        let is_host_allowed = self.access.token.is_some() && self.access.is_read_only
            || local_hosts.iter().any(|local| local.eq_ignore_ascii_case(host));
        let is_origin_allowed = match text_of(headers, "origin") {
            Some(origin) if self.access.origins.iter().any(|allowed| allowed == origin) => true,
            Some(origin) if origin.strip_prefix("http://") != Some(host) => false,
            _ if self.access.is_read_only => true,
            _ => text_of(headers, "sec-fetch-site")
                .is_none_or(|site| matches!(site, "same-origin" | "none")),
        };
        if !is_host_allowed || !is_origin_allowed {
            let mend = if self.access.is_read_only {
                ", or name the origin with --allow-origin"
            } else {
                ""
            };
            let address = self.address;
            let problem = format!(
                "Requests from another origin or host name are refused. Open http://{address}{prefix}/{mend}"
            );
            return Err((StatusCode::FORBIDDEN, problem));
        }
        let scheme = text_of(headers, "x-forwarded-proto")
            .filter(|&scheme| scheme == "https")
            .unwrap_or("http");
        Ok(BaseUrl(format!("{scheme}://{host}{prefix}")))
    }

    /// Checks the token in a request's `Authorization` header or at the start of its path. A token
    /// in the path is removed, and the removed prefix is returned.
    fn take_token(&self, request: &mut Request) -> Result<String, (StatusCode, String)> {
        let Some(token) = &self.access.token else { return Ok(String::new()) };
        // Digests are compared rather than the tokens, so that the time taken does not reveal how
        // much of a guess is right.
        let is_right = |given: &str| Sha256::digest(given) == Sha256::digest(token);
        let bearer = text_of(request.headers(), "authorization")
            .and_then(|value| value.strip_prefix("Bearer "));
        if bearer.is_some_and(is_right) {
            return Ok(String::new());
        }
        let target = request.uri().path_and_query().map_or("", |target| target.as_str());
        let given = target.strip_prefix(TOKEN_PREFIX).and_then(|rest| rest.split_once('/'));
        let shortened = given
            .filter(|(given, _)| is_right(given))
            .and_then(|(_, rest)| format!("/{rest}").parse().ok());
        *request.uri_mut() = shortened.ok_or_else(|| {
            let mend = match self.access.is_read_only {
                true => format!(
                    "Send `Authorization: Bearer TOKEN`, or begin the path with {TOKEN_PREFIX}TOKEN."
                ),
                false => "Open the whole address that it printed when it started.".into(),
            };
            (StatusCode::UNAUTHORIZED, format!("This server needs its token. {mend}"))
        })?;
        Ok(format!("{TOKEN_PREFIX}{token}"))
    }
}

fn text_of<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
