//! Sends the HTTP requests for models, embeddings and judges. They trust the system's certificates,
//! and are retried after failures that may be temporary.

use std::sync::Arc;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::Response;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use ureq::{Agent, Body};

use crate::{Error, Result};

pub(crate) const ATTEMPTS: u32 = 7;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

pub(crate) fn settings() -> ConfigBuilder<AgentScope> {
    let roots = rustls_native_certs::load_native_certs().certs;
    let roots = RootCerts::Specific(Arc::new(
        roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect(),
    ));
    let tls = TlsConfig::builder()
        .root_certs(roots)
        .unversioned_rustls_crypto_provider(crate::io::tls::provider());
    let config = Agent::config_builder().tls_config(tls.build()).http_status_as_error(false);
    let config = config.user_agent(concat!("onefold/", env!("CARGO_PKG_VERSION")));
    config
        .timeout_connect(Some(Duration::from_secs(30)))
        .timeout_per_read(Some(Duration::from_secs(300)))
}

/// Sends a request, and retries with growing pauses after a network error or a status that means
/// "try later". Returns the last reply's status, and what `read` made of that reply. A
/// service that gives no reply at all is tried only `unanswered` times.
pub(crate) fn persist<T>(
    mut unanswered: u32,
    mut send: impl FnMut() -> Result<Response<Body>, ureq::Error>,
    mut read: impl FnMut(&mut Response<Body>) -> Result<T, ureq::Error>,
) -> Result<(u16, T)> {
    let mut attempt = 1;
    loop {
        let mut pause = FIRST_PAUSE * (1 << (attempt - 1));
        let outcome = send().and_then(|mut reply| {
            let asked = reply
                .headers()
                .get("retry-after")
                .and_then(|seconds| seconds.to_str().ok()?.parse().ok());
            pause = asked
                .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
                .unwrap_or(pause);
            Ok((reply.status().as_u16(), read(&mut reply)?))
        });
        let may_pass = matches!(
            outcome,
            Ok((408 | 409 | 429 | 500.., _))
                | Err(ureq::Error::Io(_) | ureq::Error::Timeout(_) | ureq::Error::Protocol(_))
        );
        unanswered -= u32::from(outcome.is_err());
        if !may_pass || attempt == ATTEMPTS || unanswered == 0 {
            return outcome.map_err(Error::service);
        }
        std::thread::sleep(pause.min(LONGEST_PAUSE));
        attempt += 1;
    }
}
