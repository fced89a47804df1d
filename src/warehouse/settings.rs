//! How to connect, by libpq's rules: the URL, then the PG* variables, then the password file.

use std::env;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;

use super::{Server, describe};
use crate::{Error, Result};

const VARIABLES: [(&str, &str); 16] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
];

/// With these, a server that has silently gone ends a run in minutes and not in hours.
const DEFAULTS: [(&str, &str); 5] = [
    ("application_name", "onefold"),
    ("connect_timeout", "30"),
    ("keepalives_idle", "60"),
    ("keepalives_interval", "10"),
    ("keepalives_retries", "6"),
];

/// The keys that the driver does not know.
const OUR_KEYS: [&str; 6] = ["schema", "passfile", "sslmode", "sslrootcert", "sslcert", "sslkey"];
const SOCKET_FOLDER: &str = "/var/run/postgresql";

pub(super) struct Settings(IndexMap<String, String>);

impl Settings {
    pub fn of(url: &str) -> Result<Self> {
        let mut all = parse(url).ok_or_else(|| {
            let error = Error::call("this is not a PostgreSQL URL");
            error.mend("write postgres://USER@HOST:PORT/DATABASE; percent-encode a password, or put it in PGPASSWORD")
        })?;
        all.retain(|_, value| !value.is_empty());
        let variables = VARIABLES.iter().filter_map(|&(key, variable)| Some((key, env::var(variable).ok()?)));
        let host = if Path::new(SOCKET_FOLDER).is_dir() { SOCKET_FOLDER } else { "localhost" };
        let defaults = DEFAULTS.into_iter().chain([("host", host), ("port", "5432")]);
        for (key, value) in variables.chain(defaults.map(|(key, value)| (key, value.to_owned()))) {
            if !value.is_empty() {
                all.entry(key.into()).or_insert(value);
            }
        }
        Ok(Self(all))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// The file that a key names, or else the usual one under the home folder if that is there.
    pub fn file(&self, key: &str, usual: &str) -> Option<PathBuf> {
        self.get(key)
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(usual)).filter(|file| file.exists()))
    }

    pub fn config(&self) -> Result<postgres::Config> {
        let is_socket = self.get("host").is_some_and(|host| host.starts_with('/'));
        let mode = match self.get("sslmode").unwrap_or("prefer") {
            _ if is_socket => "disable",
            "allow" => "prefer",
            "verify-ca" | "verify-full" => "require",
            mode => mode,
        };
        let password = self.get("password").is_none().then(|| self.filed_password()).flatten();
        let given =
            self.0.iter().map(|(key, value)| (&**key, &**value)).filter(|(key, _)| !OUR_KEYS.contains(key));
        let all = given
            .chain([("sslmode", mode)])
            .chain(password.as_deref().map(|password| ("password", password)));
        let pair = |(key, value): (&str, &str)| {
            format!("{key}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"))
        };
        all.map(pair).collect::<String>().parse().map_err(|error| {
            // What follows a badly escaped password is read as keys.
            let problem = if self.get("password").is_some() {
                "a setting is not valid".into()
            } else {
                describe(&error)
            };
            Error::call(problem).mend("check the URL's parameters and the PG* variables against libpq's")
        })
    }

    /// From the first line of `host:port:database:user:password` that fits.
    fn filed_password(&self) -> Option<String> {
        let user =
            self.get("user").map(String::from).or_else(|| env::var("USER").or(env::var("LOGNAME")).ok())?;
        let host = self.get("host").filter(|&host| host != SOCKET_FOLDER).unwrap_or("localhost");
        let wanted = [host, self.get("port")?, self.get("dbname").unwrap_or(&user), &user];
        let text = std::fs::read_to_string(self.file("passfile", ".pgpass")?).ok()?;
        let fits =
            |line: &Vec<String>| wanted.iter().zip(line).all(|(wanted, own)| own == "*" || own == wanted);
        text.lines().map(fields).filter(fits).find_map(|line| line.into_iter().nth(wanted.len()))
    }
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.extend(characters.next()),
            _ => field.push(character),
        }
    }
    fields.into_iter().chain([field]).collect()
}

/// The driver's own parser fills in a port before PGPORT is asked, and refuses libpq's keys for TLS.
fn parse(url: &str) -> Option<IndexMap<String, String>> {
    let (_, rest) = url.split_once("://").filter(|_| Server::is_url(url))?;
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (places, database) = rest.split_once('/').unwrap_or((rest, ""));
    let (mut hosts, mut ports) = (Vec::new(), Vec::new());
    for place in places.split(',') {
        let (host, port) = place.rsplit_once(':').filter(|_| !place.ends_with(']')).unwrap_or((place, ""));
        hosts.push(host.trim_matches(['[', ']']));
        ports.push(Some(port).filter(|port| port.bytes().all(|byte| byte.is_ascii_digit()))?);
    }
    let (hosts, ports) = (hosts.join(","), ports.join(","));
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
    let decoded =
        |(key, value): (&str, &str)| Some((key.into(), percent_decode_str(value).decode_utf8().ok()?.into()));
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
