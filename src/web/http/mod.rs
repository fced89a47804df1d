//! The one HTTP server, for the review page and for `serve`. It decides who may ask.
//!
//! Any site that a browser on this machine visits can send requests to loopback, through a form or
//! by pointing its own name there. So a request must come from this origin or from one that the
//! user has named. It must also name this host, unless it only reads and has the token.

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

/// A client that can send no header puts this and the token before each path.
const TOKEN_PREFIX: &str = "/token/";

/// Who may ask.
#[derive(Default, Clone)]
pub(crate) struct Access {
    /// Without one, only loopback is served.
    pub token: Option<String>,
    /// The other sites whose pages may call it.
    pub origins: Vec<String>,
    /// Whether another site may link to its pages or frame them. They must then change nothing.
    pub is_read_only: bool,
}

/// A token that nobody can guess.
pub(crate) fn new_token() -> Result<String> {
    let mut bytes = [0; 16];
    let drawn = tls::provider().secure_random.fill(&mut bytes);
    drawn.map_err(|_| Error::internal("the system gave no random numbers"))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The address of a server's first page, for a browser.
pub(crate) fn url_with_token(address: SocketAddr, token: &str) -> String {
    format!("http://{address}{TOKEN_PREFIX}{token}/")
}

/// What a request's own path was reached by, such as `http://localhost:8000`.
#[derive(Clone)]
pub(crate) struct BaseUrl(pub String);

struct Guard {
    access: Access,
    address: SocketAddr,
    policy: HeaderValue,
}

/// Returns only on failure.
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
    // The outer router only falls through, so that the guard can shorten a path before it is
    // routed.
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
    fn check(&self, request: &mut Request) -> Result<BaseUrl, (StatusCode, String)> {
        let prefix = self.take_token(request)?;
        let headers = request.headers();
        let host = text_of(headers, "host").unwrap_or_default();
        let own_hosts = [self.address.to_string(), format!("localhost:{}", self.address.port())];
        let is_own_host = self.access.token.is_some() && self.access.is_read_only
            || own_hosts.iter().any(|own| own.eq_ignore_ascii_case(host));
        let is_allowed = match text_of(headers, "origin") {
            Some(origin) if self.access.origins.iter().any(|own| own == origin) => true,
            Some(origin) if origin.strip_prefix("http://") != Some(host) => false,
            _ if self.access.is_read_only => true,
            _ => text_of(headers, "sec-fetch-site")
                .is_none_or(|site| matches!(site, "same-origin" | "none")),
        };
        if !is_own_host || !is_allowed {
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
        let scheme =
            text_of(headers, "x-forwarded-proto").filter(|&own| own == "https").unwrap_or("http");
        Ok(BaseUrl(format!("{scheme}://{host}{prefix}")))
    }

    /// Gives what it took from the front of the path.
    fn take_token(&self, request: &mut Request) -> Result<String, (StatusCode, String)> {
        let Some(token) = &self.access.token else { return Ok(String::new()) };
        // Digests take as long to compare however much of a guess is right.
        let is_right = |given: &str| Sha256::digest(given) == Sha256::digest(token);
        let bearer =
            text_of(request.headers(), "authorization").and_then(|own| own.strip_prefix("Bearer "));
        if bearer.is_some_and(is_right) {
            return Ok(String::new());
        }
        let target = request.uri().path_and_query().map_or("", |own| own.as_str());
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
