//! Connects to the first suitable host of a URL, as libpq does.
//!
//! The driver's own loop over hosts will not do. It has one TLS mode and one password for them all,
//! never retries with or without TLS, and knows only two values of `target_session_attrs`.

use postgres::config::SslMode as Negotiation;
use postgres::{Client, SimpleQueryMessage};

use super::settings::{Host, SessionKind, Settings, SslMode};
use super::{describe, is_refusal, tls};
use crate::{Error, Result};

const MEND: &str = "check that the server is up, and the URL and the PG* variables";

pub(super) fn connect(settings: &Settings) -> Result<Client> {
    let hosts = settings.hosts()?;
    let mut problems = Vec::new();
    for &wanted in settings.session_kinds()? {
        problems.clear();
        for host in &hosts {
            let problem = match reach(settings, host)? {
                Ok(mut client) => match is_of_kind(&mut client, wanted) {
                    Ok(true) => return Ok(client),
                    Ok(false) => "it is not of the kind that target_session_attrs asks for".into(),
                    Err(error) => describe(&error),
                },
                // A refused login ends the search, because the other hosts would refuse it too.
                Err(failure) if failure.is_refusal() => {
                    return Err(Error::call(format!("cannot connect: {failure}")).mend(MEND));
                }
                Err(failure) => failure.to_string(),
            };
            problems.push(if hosts.len() > 1 { format!("{host}: {problem}") } else { problem });
        }
    }
    Err(Error::database(format!("cannot connect: {}", problems.join("; "))).mend(MEND))
}

/// Why a host was not reached. There is a second error if it was tried both with and without TLS.
struct Failure {
    first: postgres::Error,
    second: Option<postgres::Error>,
}

impl Failure {
    fn is_refusal(&self) -> bool {
        [&self.first].into_iter().chain(&self.second).any(is_refusal)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let first = describe(&self.first);
        match self.second.as_ref().map(describe).filter(|second| *second != first) {
            Some(second) => write!(f, "{first}; and then {second}"),
            None => f.write_str(&first),
        }
    }
}

/// Connects to one host, with or without TLS as `sslmode` says. The outer error is a fault in the
/// settings, and the inner one a failure to connect.
fn reach(settings: &Settings, host: &Host) -> Result<Result<Client, Failure>> {
    let mode = if host.is_socket() { SslMode::Disable } else { settings.ssl_mode()? };
    let (first, second) = match mode {
        SslMode::Disable => (Negotiation::Disable, None),
        SslMode::Allow => (Negotiation::Disable, Some(Negotiation::Require)),
        SslMode::Prefer => (Negotiation::Prefer, Some(Negotiation::Disable)),
        SslMode::Require | SslMode::VerifyCa | SslMode::VerifyFull => (Negotiation::Require, None),
    };
    let connector = tls::connector(settings, mode)?;
    let mut config = settings.config(host)?;
    let first = match config.ssl_mode(first).connect(connector.clone()) {
        Ok(client) => return Ok(Ok(client)),
        Err(error) => error,
    };
    // A second attempt only helps if TLS may have been the problem. The driver reveals a TLS error
    // only in its message.
    let may_be_down_to_tls =
        first.code().map_or(first.to_string().contains("TLS"), |state| state.code() == "28000");
    let second = second
        .filter(|_| may_be_down_to_tls)
        .map(|second| config.ssl_mode(second).connect(connector));
    Ok(match second {
        Some(Ok(client)) => Ok(client),
        second => Err(Failure { first, second: second.and_then(Result::err) }),
    })
}

fn is_of_kind(client: &mut Client, wanted: SessionKind) -> Result<bool, postgres::Error> {
    let condition = match wanted {
        SessionKind::Any => return Ok(true),
        SessionKind::ReadWrite => "current_setting('transaction_read_only') = 'off'",
        SessionKind::ReadOnly => "current_setting('transaction_read_only') = 'on'",
        SessionKind::Primary => "NOT pg_is_in_recovery()",
        SessionKind::Standby => "pg_is_in_recovery()",
    };
    let replies = client.simple_query(&format!("SELECT 1 WHERE {condition}"))?;
    Ok(replies.iter().any(|reply| matches!(reply, SimpleQueryMessage::Row(_))))
}
