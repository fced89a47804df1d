//! Works out how to connect by libpq's rules, so that whatever works for `psql` works here. The URL
//! comes first, then the PG* variables, then the password file.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt};

use indexmap::IndexMap;

use super::{describe, password_file, url};
use crate::{Error, Result};

const VARIABLES: [(&str, &str); 22] = [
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
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("gssencmode", "PGGSSENCMODE"),
    ("sslmode", "PGSSLMODE"),
    ("requiressl", "PGREQUIRESSL"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    // These three ask for checks that onefold cannot make. They are read only to be refused, since
    // ignoring them would weaken security silently.
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("require_auth", "PGREQUIREAUTH"),
];

/// Default timeouts, so that a server which has silently gone ends a run in minutes and not in
/// hours.
const DEFAULTS: [(&str, &str); 4] = [
    ("connect_timeout", "30"),
    ("keepalives_idle", "60"),
    ("keepalives_interval", "10"),
    ("keepalives_retries", "6"),
];

/// The settings that are passed straight to the driver, which treats them as libpq does.
const DRIVER_KEYS: [&str; 12] = [
    "user",
    "password",
    "dbname",
    "options",
    "application_name",
    "connect_timeout",
    "channel_binding",
    "sslnegotiation",
    "keepalives",
    "keepalives_idle",
    "keepalives_interval",
    "keepalives_retries",
];
const OUR_KEYS: [&str; 12] = [
    "host",
    "hostaddr",
    "port",
    "schema",
    "passfile",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "target_session_attrs",
    "load_balance_hosts",
    "tcp_user_timeout",
];
/// The settings that are accepted and have no effect. Text always travels as UTF-8, and GSSAPI and
/// TLS compression are never used.
const IDLE_KEYS: [&str; 6] =
    ["client_encoding", "sslcompression", "sslsni", "krbsrvname", "gsslib", "gssdelegation"];

const SOCKET_FOLDER: &str = "/var/run/postgresql";
const USUAL_PORT: u16 = 5432;

pub(super) struct Settings {
    values: IndexMap<String, String>,
    /// Whether the URL has `password=`. A badly escaped password then spills into further keys, so
    /// errors must not quote any key.
    has_password_parameter: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SslMode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone, Copy)]
pub(super) enum SessionKind {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
}

/// One of the servers to try.
pub(super) struct Host {
    /// The host's name, or the folder of its Unix socket.
    name: String,
    /// An IP address to connect to, in place of looking the name up.
    address: Option<std::net::IpAddr>,
    port: u16,
}

impl Host {
    pub fn is_socket(&self) -> bool {
        self.name.starts_with('/')
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} port {}", self.name, self.port)
    }
}

impl Settings {
    pub fn of(url: &str) -> Result<Self> {
        Self::with_variables(url, |name| env::var(name).ok())
    }

    fn with_variables(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let mut all = url::parse(url).ok_or_else(|| {
            let error = Error::call("this is not a PostgreSQL URL");
            error.mend(
                "write postgres://USER@HOST:PORT/DATABASE; percent-encode a password, \
                 or put it in PGPASSWORD",
            )
        })?;
        all.retain(|_, value| !value.trim_matches(',').is_empty());
        let mut settings =
            Self { values: all, has_password_parameter: url.to_lowercase().contains("password=") };
        settings.resolve_synonyms();
        if settings.get("host").or(settings.get("hostaddr")).is_none() {
            // Service files are not supported. PGSERVICE is read so that it is refused, since
            // ignoring it would connect to the wrong server.
            settings.set_unless_given("service", variable("PGSERVICE"));
        }
        for (key, name) in VARIABLES {
            settings.set_unless_given(key, variable(name));
        }
        settings.resolve_synonyms();
        let fallback_name = settings.values.shift_remove("fallback_application_name");
        settings.set_unless_given("application_name", fallback_name.or(Some("onefold".into())));
        for (key, value) in DEFAULTS {
            settings.set_unless_given(key, Some(value.into()));
        }
        settings.check_keys().map(|()| settings)
    }

    fn set_unless_given(&mut self, key: &str, value: Option<String>) {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            self.values.entry(key.into()).or_insert(value);
        }
    }

    fn resolve_synonyms(&mut self) {
        for (key, is_on, is_off) in [("ssl", "true", None), ("requiressl", "1", Some("0"))] {
            let value = self.get(key);
            if value == Some(is_on) || value == is_off {
                let mode = (value == Some(is_on)).then(|| "require".into());
                // If a URL has both `ssl=true` and `sslmode`, the later holds. `requiressl` only
                // applies where there is no `sslmode`.
                if key == "ssl"
                    && self.values.get_index_of("sslmode") < self.values.get_index_of(key)
                {
                    self.values.shift_remove("sslmode");
                }
                self.values.shift_remove(key);
                self.set_unless_given("sslmode", mode);
            }
        }
        let count = self.values.shift_remove("keepalives_count");
        self.set_unless_given("keepalives_retries", count);
    }

    fn check_keys(&self) -> Result<()> {
        let is_met = |key: &str, value: &str| match key {
            "gssencmode" => matches!(value, "disable" | "prefer"),
            "ssl_min_protocol_version" => matches!(value, "TLSv1" | "TLSv1.1" | "TLSv1.2"),
            _ => [&DRIVER_KEYS[..], &OUR_KEYS, &IDLE_KEYS].concat().contains(&key),
        };
        match self.values.iter().find(|(key, value)| !is_met(key, value)) {
            Some((key, _)) => {
                Err(self.invalid(format!("`{key}` is not supported, or not with this value")))
            }
            None => Ok(()),
        }
    }

    fn invalid(&self, problem: impl fmt::Display) -> Error {
        let error = if self.has_password_parameter {
            Error::call("a setting is not valid")
        } else {
            Error::call(problem)
        };
        error.mend("check the URL's parameters and the PG* variables")
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(String::as_str)
    }

    /// Returns the file that a setting names, or else the `usual` one under the home folder if that
    /// exists.
    pub fn file(&self, key: &str, usual: &str) -> Option<PathBuf> {
        self.get(key)
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(usual)).filter(|file| file.exists()))
    }

    pub fn trusts_system(&self) -> bool {
        self.get("sslrootcert") == Some("system")
    }

    pub fn ssl_mode(&self) -> Result<SslMode> {
        let mode = match self.get("sslmode").unwrap_or("prefer") {
            "disable" => return Ok(SslMode::Disable),
            "allow" => SslMode::Allow,
            "prefer" => SslMode::Prefer,
            "require" => SslMode::Require,
            "verify-ca" => SslMode::VerifyCa,
            "verify-full" => SslMode::VerifyFull,
            _ => return Err(self.invalid("`sslmode` is not one of libpq's")),
        };
        // Anyone can get a certificate from one of the system's roots, so trusting those roots
        // requires checking the host's name too.
        Ok(if self.trusts_system() { SslMode::VerifyFull } else { mode })
    }

    /// Returns the kinds of server that `target_session_attrs` asks for, the most wanted first.
    pub fn session_kinds(&self) -> Result<&'static [SessionKind]> {
        Ok(match self.get("target_session_attrs").unwrap_or("any") {
            "any" => &[SessionKind::Any],
            "read-write" => &[SessionKind::ReadWrite],
            "read-only" => &[SessionKind::ReadOnly],
            "primary" => &[SessionKind::Primary],
            "standby" => &[SessionKind::Standby],
            "prefer-standby" => &[SessionKind::Standby, SessionKind::Any],
            _ => return Err(self.invalid("`target_session_attrs` is not one of libpq's")),
        })
    }

    /// Returns the hosts in the order in which to try them.
    pub fn hosts(&self) -> Result<Vec<Host>> {
        let list = |key| self.get(key).map_or(Vec::new(), |list| list.split(',').collect());
        let [names, addresses, ports] = ["host", "hostaddr", "port"].map(list);
        let count = names.len().max(addresses.len()).max(1);
        if [&names, &addresses].iter().any(|list| ![0, count].contains(&list.len()))
            || ![0, 1, count].contains(&ports.len())
        {
            return Err(
                self.invalid("`host`, `hostaddr` and `port` list different numbers of servers")
            );
        }
        let usual_name =
            if Path::new(SOCKET_FOLDER).is_dir() { SOCKET_FOLDER } else { "localhost" };
        let host = |at: usize| {
            let port = ports.get(at).or(ports.first());
            let [name, address, port] = [names.get(at), addresses.get(at), port]
                .map(|item| item.copied().filter(|item| !item.is_empty()));
            // With an IP address the connection goes over the network, so a socket's folder is no
            // name for it.
            let name = name.filter(|name| address.is_none() || !name.starts_with('/'));
            Some(Host {
                name: name.or(address).unwrap_or(usual_name).into(),
                address: address.map(str::parse).transpose().ok()?,
                port: port.map_or(Ok(USUAL_PORT), str::parse).ok()?,
            })
        };
        let hosts: Option<Vec<Host>> = (0..count).map(host).collect();
        let mut hosts = hosts.ok_or_else(|| {
            self.invalid("a `port` or `hostaddr` is not a number or an IP address")
        })?;
        if self.get("load_balance_hosts") == Some("random") {
            let random = RandomState::new();
            hosts.sort_by_cached_key(|host| random.hash_one((&host.name, host.address, host.port)));
        }
        Ok(hosts)
    }

    /// Returns the driver's config for one host. The caller sets the TLS mode.
    pub fn config(&self, host: &Host) -> Result<postgres::Config> {
        let pair = |key: &str| {
            Some(format!("{key}='{}' ", self.get(key)?.replace('\\', r"\\").replace('\'', r"\'")))
        };
        let pairs: String = DRIVER_KEYS.into_iter().filter_map(pair).collect();
        let mut config: postgres::Config =
            pairs.parse().map_err(|error| self.invalid(describe(&error)))?;
        config.host(&host.name).port(host.port);
        if let Some(address) = host.address {
            config.hostaddr(address);
        }
        if let Some(password) =
            self.get("password").is_none().then(|| self.filed_password(host)).flatten()
        {
            config.password(password);
        }
        // libpq gives this in milliseconds, and the driver's parser would read it as seconds.
        if let Some(timeout) = self.get("tcp_user_timeout") {
            let timeout =
                timeout.parse().map_err(|_| self.invalid("`tcp_user_timeout` is not a number"))?;
            config.tcp_user_timeout(Duration::from_millis(timeout));
        }
        Ok(config)
    }

    fn filed_password(&self, host: &Host) -> Option<String> {
        let user = self
            .get("user")
            .map(String::from)
            .or_else(|| env::var("USER").or(env::var("LOGNAME")).ok())?;
        let name = if host.name == SOCKET_FOLDER { "localhost" } else { &host.name };
        let text = std::fs::read_to_string(self.file("passfile", ".pgpass")?).ok()?;
        password_file::password(
            &text,
            [name, &host.port.to_string(), self.get("dbname").unwrap_or(&user), &user],
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(url: &str) -> Result<Settings> {
        Settings::with_variables(url, |name| (name == "PGPORT").then(|| "7".into()))
    }

    #[test]
    fn each_host_has_its_own_port_and_only_a_socket_is_one() {
        let hosts = |url| {
            let all = settings(url).and_then(|settings| settings.hosts()).unwrap();
            all.iter().map(|host| format!("{host} {}", host.is_socket())).collect::<Vec<_>>()
        };
        assert_eq!(hosts("postgres://%2Ftmp,db"), ["/tmp port 7 true", "db port 7 false"]);
        assert_eq!(hosts("postgres://a:1,b"), ["a port 1 false", "b port 5432 false"]);
        assert_eq!(
            hosts("postgres://?hostaddr=127.0.0.1,::1"),
            ["127.0.0.1 port 7 false", "::1 port 7 false"]
        );
        assert_eq!(hosts("postgres://%2Ftmp?hostaddr=127.0.0.1"), ["127.0.0.1 port 7 false"]);
    }

    #[test]
    fn a_check_that_cannot_be_made_is_refused_by_name() {
        for setting in
            ["gssencmode=require", "sslcrl=a.crl", "require_auth=md5", "ssl=false", "service=erp"]
        {
            let error =
                settings(&format!("postgres://ann:pw@db?{setting}")).err().unwrap().to_string();
            assert!(
                error.contains(&format!("`{}`", setting.split('=').next().unwrap())),
                "{error}"
            );
        }
    }
}
