//! Parses a PostgreSQL URL into libpq's settings.

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;

use super::Server;

/// Returns the settings in a URL. The driver's parser will not do, because it fills in a port
/// before PGPORT can apply, and refuses libpq's keys for TLS.
pub(super) fn parse(url: &str) -> Option<IndexMap<String, String>> {
    let (_, rest) = url.split_once("://").filter(|_| Server::is_url(url))?;
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (places, database) = rest.split_once('/').unwrap_or((rest, ""));
    let mut hosts = Vec::new();
    let mut ports = Vec::new();
    for place in places.split(',') {
        let (host, port) =
            place.rsplit_once(':').filter(|_| !place.ends_with(']')).unwrap_or((place, ""));
        hosts.push(host.trim_matches(['[', ']']));
        ports.push(Some(port).filter(|port| port.bytes().all(|byte| byte.is_ascii_digit()))?);
    }
    let hosts = hosts.join(",");
    let ports = ports.join(",");
    let mut pairs = vec![
        ("user", user),
        ("password", password),
        ("host", &hosts),
        ("port", &ports),
        ("dbname", database),
    ];
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let is_key = |key: &str| key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        pairs.push(parameter.split_once('=').filter(|(key, _)| is_key(key))?);
    }
    let decoded = |(key, value): (&str, &str)| {
        Some((key.into(), percent_decode_str(value).decode_utf8().ok()?.into()))
    };
    pairs.into_iter().map(decoded).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_gives_only_what_it_says() {
        let said = |url| {
            let all = parse(url).unwrap().into_iter().filter(|(_, value)| !value.is_empty());
            all.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(said("postgres://"), "");
        assert_eq!(
            said("postgresql://a:p%40/s@[::1]/d?sslmode=require"),
            "user=a password=p@/s host=::1 dbname=d sslmode=require"
        );
        assert_eq!(said("postgres://h:1,i:2?host=%2Ftmp"), "host=/tmp port=1,2");
    }
}
