//! Connections to PostgreSQL, for inputs, results and stores alike. No message shows a password.

mod certificate;
mod connect;
mod password_file;
mod settings;
mod tls;
mod url;

use std::error::Error as _;
use std::fmt;

use postgres::error::SqlState;
use postgres::{Client, GenericClient};

use settings::Settings;

use crate::base::error::without_password;
use crate::base::naming::first_free;
use crate::{Error, Result};

/// The schema in which tables are made, unless the URL names another.
const USUAL_SCHEMA: &str = "onefold";
/// The most bytes in a name. PostgreSQL silently cuts a longer one short.
const LONGEST_NAME: usize = 63;
/// PostgreSQL gives every table these columns, so an input column cannot have such a name.
const SYSTEM_COLUMNS: [&str; 6] = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"];

/// A server's URL, which is never shown with its password.
#[derive(Clone)]
pub(crate) struct Server(String);

impl Server {
    pub fn at(url: impl Into<String>) -> Self {
        Self(url.into())
    }

    pub fn is_url(text: &str) -> bool {
        text.split_once("://")
            .is_some_and(|(scheme, _)| matches!(&*scheme.to_lowercase(), "postgres" | "postgresql"))
    }

    /// Finds what is wrong with the URL without connecting.
    pub fn check(&self) -> Result<()> {
        self.settings().map(drop)
    }

    pub fn connect(&self) -> Result<Client> {
        connect::connect(&self.settings()?).map_err(|error| error.at(self))
    }

    /// Returns the schema for onefold's tables: the one in the URL's `?schema=`, or else the first
    /// on a search path that the URL sets, or else `onefold`.
    pub fn schema(&self, client: &mut impl GenericClient) -> Result<String> {
        let settings = self.settings()?;
        if let Some(schema) = settings.get("schema") {
            return Ok(schema.to_owned());
        } else if !settings.get("options").is_some_and(|options| options.contains("search_path")) {
            return Ok(USUAL_SCHEMA.into());
        }
        let current: Option<String> = client
            .query_one("SELECT current_schema()::text", &[])
            .map_err(|error| self.failure(error))?
            .get(0);
        let error = || Error::call("no schema on the search path exists").at(self);
        current.ok_or_else(|| error().mend("create it, or end the URL in ?schema=NAME"))
    }

    pub fn failure(&self, error: postgres::Error) -> Error {
        if let Some(setting) = exceeded_time_limit(&error) {
            return Error::database(describe(&error)).at(self).mend(format!(
                "raise the server's {setting}, or lift it for this job with \
                 PGOPTIONS='-c {setting}=0'"
            ));
        }
        let mend = match error.as_db_error() {
            Some(refusal) if *refusal.code() == SqlState::LOCK_NOT_AVAILABLE => {
                "run the job again once the queries on its tables have ended"
            }
            Some(refusal) if *refusal.code() == SqlState::QUERY_CANCELED => {
                "find out who cancelled it on the server, and run the job again"
            }
            Some(refusal) if *refusal.code() == SqlState::DEPENDENT_OBJECTS_STILL_EXIST => {
                "its columns have changed, so drop the views on it"
            }
            Some(refusal)
                if refusal.parsed_severity() == Some(postgres::error::Severity::Error) =>
            {
                "check the user's rights and what else is in the schema; \
                 ?schema=NAME chooses another"
            }
            // A server that ends an idle session does not always get to say why.
            _ if error.is_closed() => {
                "if the server is up, raise its idle_in_transaction_session_timeout, \
                 idle_session_timeout or transaction_timeout; or else run the job again once the \
                 server is back"
            }
            _ => "run the job again once the server is back",
        };
        let of_kind = if is_refusal(&error) { Error::call } else { Error::database };
        of_kind(describe(&error)).at(self).mend(mend)
    }

    /// Makes the schema for results before a sync begins. If the store is being made in the same
    /// schema, making it later would wait for ever on that run's own transaction.
    pub fn prepare(&self) -> Result<()> {
        let mut client = self.connect()?;
        let schema = self.schema(&mut client)?;
        // This is tried twice, because another run may be making the schema at the same moment.
        let made = ensure_schema(&mut client, &schema);
        made.or_else(|_| ensure_schema(&mut client, &schema)).map_err(|error| self.failure(error))
    }

    fn settings(&self) -> Result<Settings> {
        Settings::of(&self.0).map_err(|error| error.at(self))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Text that is not a URL is not shown at all, since a password could be anywhere in it.
        if Self::is_url(&self.0) {
            f.write_str(&without_password(&self.0))
        } else {
            f.write_str("the database's address")
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether the server refused a login, a name or a right. Retrying would not help, so that counts
/// as a wrong call.
fn is_refusal(error: &postgres::Error) -> bool {
    error.code().is_some_and(|state| matches!(&state.code()[..2], "28" | "2B" | "3D" | "42"))
}

/// Returns the name of the time limit that made the server end a statement or a session, if one
/// did.
pub(crate) fn exceeded_time_limit(error: &postgres::Error) -> Option<&'static str> {
    match error.code()?.code() {
        // A query that an administrator cancelled has this code too, and only the message tells the
        // two apart.
        "57014" if !describe(error).contains("user request") => Some("statement_timeout"),
        "25P03" => Some("idle_in_transaction_session_timeout"),
        "25P04" => Some("transaction_timeout"),
        "57P05" => Some("idle_session_timeout"),
        _ => None,
    }
}

pub(crate) fn describe(error: &postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

/// Makes a schema unless it exists. It looks first, because even `CREATE SCHEMA IF NOT EXISTS`
/// needs the right to create schemas.
pub(crate) fn ensure_schema(
    client: &mut impl GenericClient,
    schema: &str,
) -> Result<(), postgres::Error> {
    match client
        .query_opt("SELECT 1 FROM pg_namespace WHERE nspname = $1::text::name", &[&schema])?
    {
        Some(_) => Ok(()),
        None => client.batch_execute(&format!("CREATE SCHEMA {}", quoted(schema))),
    }
}

/// Waits until no other transaction holds the lock of this name, and holds it to the end of this
/// one.
pub(crate) fn lock(client: &mut impl GenericClient, name: &str) -> Result<(), postgres::Error> {
    let key = crate::base::seeded::hash_text(&format!("onefold {name}")) as i64;
    client.execute("SELECT pg_advisory_xact_lock($1)", &[&key]).map(drop)
}

/// Quotes a name for SQL, so that it may hold any character.
pub(crate) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Shortens and numbers column names so that PostgreSQL accepts them and they all differ. Each
/// depends only on those before it, so adding a column renames no other.
pub(crate) fn column_names<'a>(wanted: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in wanted {
        let name = if name.is_empty() { "column".into() } else { name.replace('\0', " ") };
        let is_taken = |name: &str| {
            SYSTEM_COLUMNS.contains(&name)
                || names.iter().any(|taken| taken.eq_ignore_ascii_case(name))
        };
        let cut = |length: usize| &name[..name.floor_char_boundary(length)];
        let stem = if is_taken(cut(LONGEST_NAME)) {
            cut(LONGEST_NAME - "_9999".len())
        } else {
            cut(LONGEST_NAME)
        };
        names.push(first_free(stem, is_taken));
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_a_password_is_shown() {
        for url in [
            "postgres://ann:s3cret@db/shop",
            "postgres://ann:a@b/s3cret?x#y@db/shop",
            "postgres://db:5432/shop?PASSWORD=a@s3cret&user=ann",
            "postgres://ann:s3cret@db/shop?sslpassword=a&s3cret",
            "postgres://db/shop?password=a&s3cret=b",
            "host=db password=s3cret",
            "host=db PASSWORD = 's3cret://a b' user=ann",
            "Server=db;Pwd=s3cret",
            "ann:s3cret@db/shop",
        ] {
            let server = Server::at(url);
            let shown = format!("{server} {server:?} {:?}", server.check().err());
            assert!(
                shown.contains("db") == Server::is_url(url) && !shown.contains("s3cret"),
                "{shown}"
            );
        }
    }

    #[test]
    fn long_names_stay_different() {
        let long = "é".repeat(40);
        let names = column_names([&*long, &format!("{long}x"), &format!("{long}y"), "a", "A"]);
        assert_eq!(
            names,
            ["é".repeat(31), "é".repeat(29), "é".repeat(29) + "_2", "a".into(), "A_2".into()]
        );
    }
}
