//! A store in a SQLite file.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, OpenFlags, Rows, ToSql, params_from_iter};

use super::tables::{META, Table};
use super::{Access, Action, Database, Dialect, Found, Row, Value};
use crate::{Error, Result};

pub(super) struct Sqlite {
    connection: Connection,
    path: PathBuf,
}

impl Sqlite {
    pub fn begin(path: &Path, access: Access, wait: Duration) -> Result<Self> {
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, access == Access::Create);
        // Led by a folder, a name such as `:memory:` is a file like any other.
        let file = Path::new(".").join(path);
        if let Some(folder) = file.parent().filter(|_| access == Access::Create) {
            // If this fails, so does opening.
            let _ = std::fs::create_dir_all(folder);
        }
        let connection = Connection::open_with_flags(file, flags).map_err(|error| failure(error, path))?;
        let longest = Duration::from_millis(i32::MAX as u64);
        connection.busy_timeout(wait.min(longest)).map_err(|error| failure(error, path))?;
        let mut sqlite = Self { connection, path: path.to_owned() };
        sqlite.execute(
            "PRAGMA synchronous = FULL; PRAGMA cache_size = -24576; PRAGMA mmap_size = 2000000000",
        )?;
        if sqlite.finds("SELECT 1 FROM sqlite_master")? && !sqlite.has_store()? {
            return Err(not_a_store(path));
        } else if access == Access::Create && !sqlite.has_store()? {
            // With a write-ahead log, readers and a run do not hold each other up.
            sqlite.finds("PRAGMA journal_mode = WAL")?;
        }
        sqlite.execute(if access == Access::Read { "BEGIN" } else { "BEGIN IMMEDIATE" })?;
        Ok(sqlite)
    }

    fn finds(&self, sql: &str) -> Result<bool> {
        self.connection
            .prepare(sql)
            .and_then(|mut query| query.exists([]))
            .map_err(|error| failure(error, &self.path))
    }

    fn read(&self, rows: rusqlite::Result<Rows>, width: usize, found: Found) -> Result<()> {
        let failure = |error| failure(error, &self.path);
        let mut rows = rows.map_err(failure)?;
        while let Some(row) = rows.next().map_err(failure)? {
            let value = |at| match row.get_ref(at) {
                Ok(ValueRef::Integer(integer)) => Value::Integer(integer),
                Ok(ValueRef::Real(real)) => Value::Real(real),
                Ok(ValueRef::Text(text)) => str::from_utf8(text).ok().into(),
                Ok(ValueRef::Blob(bytes)) => Value::Bytes(bytes),
                Ok(ValueRef::Null) | Err(_) => Value::Null,
            };
            found(&(0..width).map(value).collect::<Row>())?;
        }
        Ok(())
    }
}

impl Database for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn has_store(&mut self) -> Result<bool> {
        self.finds(&format!("SELECT 1 FROM sqlite_master WHERE name = '{}'", META.name))
    }

    fn execute(&mut self, statements: &str) -> Result<()> {
        self.connection.execute_batch(statements).map_err(|error| failure(error, &self.path))
    }

    fn query(&mut self, sql: &str, found: Found) -> Result<()> {
        let mut query = self.connection.prepare(sql).map_err(|error| failure(error, &self.path))?;
        let width = query.column_count();
        self.read(query.query([]), width, found)
    }

    fn repeat(
        &mut self,
        table: &Table,
        action: Action,
        rows: &mut dyn Iterator<Item = Row>,
        found: Found,
    ) -> Result<()> {
        let sql = table.statement(action, |at| format!("?{}", at + 1), None);
        let mut statement = self.connection.prepare(&sql).map_err(|error| failure(error, &self.path))?;
        let width = statement.column_count();
        for row in rows {
            self.read(statement.query(params_from_iter(row)), width, found)?;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        self.execute("COMMIT")
    }

    fn scrub(&mut self) -> Result<()> {
        self.execute("VACUUM")?;
        self.finds("PRAGMA wal_checkpoint(TRUNCATE)").map(drop)
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        let value = match *self {
            Self::Null => ValueRef::Null,
            Self::Integer(integer) => ValueRef::Integer(integer),
            Self::Real(real) => ValueRef::Real(real),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        };
        value.to_sql(parameter)
    }
}

fn not_a_store(path: &Path) -> Error {
    Error::call("this file is not a onefold store").in_file(path).mend("name a store, or a new file")
}

fn failure(error: rusqlite::Error, path: &Path) -> Error {
    let mend = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => return Error::busy().in_file(path),
        Some(ErrorCode::NotADatabase) => return not_a_store(path),
        Some(ErrorCode::CannotOpen) if path.is_dir() => return not_a_store(path),
        Some(ErrorCode::DatabaseCorrupt) => "restore it from a backup",
        _ => "free some space, and check that you can write to the file and its folder",
    };
    Error::database(error).in_file(path).mend(mend)
}
