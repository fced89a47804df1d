//! The SQLite back end. A store is one file, with a write-ahead log beside it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Rows, ToSql, params_from_iter};

use super::sqlite_file::{self, Opened, Refusal, Stamp};
use super::tables::{META, Table};
use super::{Access, Action, Database, Dialect, Found, Row, Value};
use crate::{Error, Result};

pub(super) struct Sqlite {
    connection: Connection,
    path: PathBuf,
    /// If the file is read without locks, its length and time when it was opened.
    unlocked: Option<Stamp>,
    wait: Duration,
}

impl Sqlite {
    pub fn begin(path: &Path, access: Access, wait: Duration) -> Result<Self> {
        let Opened { connection, unlocked } =
            sqlite_file::open(path, access).map_err(|refusal| match refusal {
                Refusal::ReadOnly => read_only(path),
                Refusal::Sqlite(error) => failure(error, path),
            })?;
        let wait = wait.min(Duration::from_millis(i32::MAX as u64));
        connection.busy_timeout(wait).map_err(|error| failure(error, path))?;
        let mut sqlite = Self { connection, path: path.to_owned(), unlocked, wait };
        let sorters = rayon::current_num_threads() - 1;
        sqlite.execute(&format!(
            "PRAGMA synchronous = FULL; PRAGMA cache_size = -24576; PRAGMA threads = {sorters}"
        ))?;
        if sqlite.finds("SELECT 1 FROM sqlite_master")? && !sqlite.has_store()? {
            return Err(not_a_store(path));
        } else if access != Access::Read && sqlite.has_store()? {
            // A first load goes without the write-ahead log. Readers have nothing to see yet, and
            // the log would have every page written twice.
            sqlite.use_log()?;
        }
        sqlite.execute(if access == Access::Read { "BEGIN" } else { "BEGIN IMMEDIATE" })?;
        Ok(sqlite)
    }

    /// Turns on the write-ahead log, with which readers and a writer do not hold each other up.
    fn use_log(&self) -> Result<()> {
        self.finds("PRAGMA journal_mode = WAL").map(drop)
    }

    fn finds(&self, sql: &str) -> Result<bool> {
        self.connection
            .prepare(sql)
            .and_then(|mut query| query.exists([]))
            .map_err(|error| failure(error, &self.path))
    }

    /// Passes on the result of a read, unless the file was read without locks and a writer has
    /// changed it meanwhile. Then neither a success nor a failure can be trusted.
    fn if_unchanged(&self, read: Result<()>) -> Result<()> {
        match &self.unlocked {
            Some(opened) if *opened != Stamp::of(&self.path) => {
                Err(Error::busy().in_file(&self.path).mend("try again once it has ended"))
            }
            _ => read,
        }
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

    fn definition_of(&mut self, name: &str) -> Result<Option<String>> {
        let sql = "SELECT sql FROM sqlite_master WHERE name = ?1 COLLATE NOCASE";
        let found = self.connection.query_row(sql, [name], |row| row.get(0)).optional();
        found.map_err(|error| failure(error, &self.path))
    }

    fn execute(&mut self, statements: &str) -> Result<()> {
        self.connection.execute_batch(statements).map_err(|error| failure(error, &self.path))
    }

    fn query(&mut self, sql: &str, found: Found) -> Result<()> {
        let mut query = self.connection.prepare(sql).map_err(|error| failure(error, &self.path))?;
        let width = query.column_count();
        self.if_unchanged(self.read(query.query([]), width, found))
    }

    fn repeat(
        &mut self,
        table: &Table,
        action: Action,
        rows: &mut dyn Iterator<Item = Row>,
        found: Found,
    ) -> Result<()> {
        let sql = table.statement(action, |at| format!("?{}", at + 1), None);
        let mut statement =
            self.connection.prepare(&sql).map_err(|error| failure(error, &self.path))?;
        let width = statement.column_count();
        for row in rows {
            let read = self.read(statement.query(params_from_iter(row)), width, found);
            self.if_unchanged(read)?;
        }
        Ok(())
    }

    fn commit(&mut self) -> Result<()> {
        self.execute("COMMIT")?;
        // A new store gets its write-ahead log now. If another connection is in the way, the next
        // writer turns the log on.
        let _ = self.connection.busy_timeout(Duration::ZERO).map(|()| self.use_log());
        self.connection.busy_timeout(self.wait).map_err(|error| failure(error, &self.path))
    }

    fn scrub(&mut self) -> Result<()> {
        self.execute("VACUUM")?;
        // The vacuumed pages are only in the write-ahead log, and the main file keeps the old ones
        // until a checkpoint copies them over.
        let is_held_up: bool = self
            .connection
            .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))
            .map_err(|error| failure(error, &self.path))?;
        if is_held_up {
            return Err(Error::database(
                "another connection is still reading the file's old pages",
            ));
        }
        Ok(())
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
    Error::call("this file is not a onefold store")
        .in_file(path)
        .mend("name a store, or a new file")
}

fn read_only(path: &Path) -> Error {
    let error = Error::database("the store cannot be written to").in_file(path);
    error.mend(
        "make the file, its folder, and any -wal and -shm files beside it writable for this user",
    )
}

fn failure(error: rusqlite::Error, path: &Path) -> Error {
    let mend = match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            return Error::busy().in_file(path);
        }
        Some(ErrorCode::NotADatabase) => return not_a_store(path),
        Some(ErrorCode::CannotOpen) if path.is_dir() => return not_a_store(path),
        Some(ErrorCode::ReadOnly) => return read_only(path),
        Some(ErrorCode::DatabaseCorrupt) => "restore it from a backup",
        _ => "free some space, and check that you can write to the file and its folder",
    };
    Error::database(error).in_file(path).mend(mend)
}
