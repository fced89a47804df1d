//! The small interface between a store and its database, which is SQLite or PostgreSQL.
//!
//! A new back end is a file here that implements [`Database`], with a variant of [`Address`] and of
//! [`Dialect`]. The compiler then names each place where the two present dialects differ. All other
//! SQL in the store is what both of them accept.

mod postgres;
mod postgres_values;
mod sqlite;
mod sqlite_file;
pub(super) mod tables;
pub(super) mod views;

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use tables::Table;

use crate::base::error::without_password;
use crate::base::ids::Id;
use crate::io::warehouse::Server;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub(super) enum Address {
    File(PathBuf),
    Postgres(Server),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// The transaction sees the last committed state, even while another run is writing.
    Read,
    Write,
    /// The transaction writes, and makes the database if there is none.
    Create,
    /// The transaction writes but never commits, so it must leave no new file behind.
    DryRun,
}

impl Access {
    pub fn may_create(self) -> bool {
        matches!(self, Self::Create | Self::DryRun)
    }
}

impl Address {
    /// Refuses a path that was surely meant as a database's URL or settings.
    fn check(&self) -> Result<()> {
        match self {
            Self::File(path) if path.to_string_lossy().contains("://") => {
                Err(Error::call("this is no store's URL")
                    .at(self)
                    .mend("give a file's path, or a postgres:// URL"))
            }
            Self::File(path)
                if ["dbname=", "password="]
                    .iter()
                    .any(|key| path.to_string_lossy().contains(key)) =>
            {
                Err(Error::call("the store is not named by a list of settings")
                    .mend("give a postgres:// URL"))
            }
            _ => Ok(()),
        }
    }

    /// Starts a transaction, which is rolled back unless it is committed. A writer waits for
    /// another writer for up to `wait`.
    pub fn begin(&self, access: Access, wait: Duration) -> Result<Box<dyn Database>> {
        self.check()?;
        Ok(match self {
            Self::File(path) => Box::new(sqlite::Sqlite::begin(path, access, wait)?),
            Self::Postgres(server) => Box::new(postgres::Postgres::begin(server, access, wait)?),
        })
    }

    pub fn is_missing_file(&self) -> bool {
        matches!(self, Self::File(path) if !path.exists())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => f.write_str(&without_password(&path.to_string_lossy())),
            Self::Postgres(server) => server.fmt(f),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Sqlite,
    Postgres,
}

/// One cell of the store's tables. The journal stores these, so the order of the variants is part
/// of the format.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// Each accessor returns zero, an empty value or `None` if the cell is of another type.
impl<'a> Value<'a> {
    pub fn integer(self) -> i64 {
        if let Self::Integer(integer) = self { integer } else { 0 }
    }

    pub fn id<I: Id>(self) -> I {
        I::from_index(self.integer() as u32 as usize)
    }

    pub fn optional_id<I: Id>(self) -> Option<I> {
        matches!(self, Self::Integer(_)).then(|| self.id())
    }

    pub fn optional_text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn optional_real(self) -> Option<f64> {
        if let Self::Real(real) = self { Some(real) } else { None }
    }

    pub fn text(self) -> &'a str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn bytes(self) -> &'a [u8] {
        if let Self::Bytes(bytes) = self { bytes } else { &[] }
    }
}

macro_rules! values_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

values_from!(i64 => Integer,  bool => Integer, f64 => Real, &'a str => Text, &'a [u8] => Bytes);

impl<I: Id> From<I> for Value<'_> {
    fn from(id: I) -> Self {
        Self::Integer(id.into_index() as i64)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

pub(super) type Row<'a> = SmallVec<[Value<'a>; 12]>;

macro_rules! row {
    ($($value:expr),* $(,)?) => {
        $crate::store::db::Row::from_slice(&[$($value.into()),*])
    };
}

pub(super) use row;

/// A statement that is run for each of many rows. PostgreSQL takes the rows by the thousand, and
/// SQLite one by one.
#[derive(Clone, Copy)]
pub(super) enum Action<'a> {
    /// Each row has a value for every column of the table.
    Insert,
    /// Each row has the primary key, and then a new value for each of the named columns.
    Update(&'a [&'a str]),
    /// Each row has one value, and the table's rows with that value in the named column are
    /// deleted.
    Delete(&'a str),
    /// Each row has the values to search for in the columns `by`. The columns `get` are returned.
    Find { by: &'a [&'a str], get: &'a [&'a str] },
}

pub(super) type Found<'f> = &'f mut dyn FnMut(&[Value]) -> Result<()>;

/// One transaction. All that is done through it, the making of tables and views too, must take
/// effect together at [`commit`](Self::commit) or not at all. A writer keeps other writers out from
/// its start, and a reader sees one committed state throughout.
pub(super) trait Database: Send {
    fn dialect(&self) -> Dialect;

    fn has_store(&mut self) -> Result<bool>;

    /// Returns the SQL that defines the view of a name. A table of that name gives some other text.
    fn definition_of(&mut self, name: &str) -> Result<Option<String>>;

    /// Whether dropping a view would break a user's view that reads it, or lose the rights granted
    /// on it.
    fn is_relied_on(&mut self, _view: &str) -> Result<bool> {
        Ok(false)
    }

    fn execute(&mut self, statements: &str) -> Result<()>;

    fn query(&mut self, sql: &str, found: Found) -> Result<()>;

    fn repeat(
        &mut self,
        table: &Table,
        action: Action,
        rows: &mut dyn Iterator<Item = Row>,
        found: Found,
    ) -> Result<()>;

    /// Updates the query planner's statistics for tables that have just been filled, if the
    /// database keeps any.
    fn analyse(&mut self, _tables: &[&Table]) -> Result<()> {
        Ok(())
    }

    fn commit(&mut self) -> Result<()>;

    /// Removes the copies that the database keeps of deleted rows. It is called after a commit, and
    /// its error says why copies remain.
    fn scrub(&mut self) -> Result<()>;
}

impl dyn Database {
    pub fn write<'a>(
        &mut self,
        table: &Table,
        action: Action,
        rows: impl IntoIterator<Item = Row<'a>>,
    ) -> Result<()> {
        self.repeat(table, action, &mut rows.into_iter(), &mut |_| Ok(()))
    }

    /// Looks up each of the `keys` in the columns `by`, and calls `found` with the columns `get` of
    /// each matching row. The rows come in the order of the keys if those are rising primary keys,
    /// and otherwise in any order.
    pub fn find<'a>(
        &mut self,
        table: &Table,
        by: &[&str],
        keys: impl IntoIterator<Item = Row<'a>>,
        get: &[&str],
        mut found: impl FnMut(&[Value]),
    ) -> Result<()> {
        self.repeat(table, Action::Find { by, get }, &mut keys.into_iter(), &mut |row| {
            found(row);
            Ok(())
        })
    }

    /// Looks up `keys` in one column as [`find`](Self::find) does. Without keys, it visits every
    /// row.
    pub fn find_or_scan<'a>(
        &mut self,
        table: &Table,
        by: &str,
        keys: Option<impl IntoIterator<Item = Row<'a>>>,
        get: &[&str],
        found: impl FnMut(&[Value]),
    ) -> Result<()> {
        match keys {
            Some(keys) => self.find(table, &[by], keys, get, found),
            None => self
                .collect(&format!("SELECT {} FROM {}", get.join(", "), table.name), found)
                .map(drop),
        }
    }

    pub fn collect<T>(&mut self, sql: &str, mut read: impl FnMut(&[Value]) -> T) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.query(sql, &mut |row| {
            all.push(read(row));
            Ok(())
        })?;
        Ok(all)
    }

    /// Returns one more than the greatest primary key in a table.
    pub fn next_key(&mut self, table: &Table) -> Result<i64> {
        Ok(self.integer(&format!("SELECT max({}) FROM {}", table.columns[0].0, table.name))? + 1)
    }

    /// Runs a query that gives one number, and returns that number. Null counts as zero.
    pub fn integer(&mut self, sql: &str) -> Result<i64> {
        Ok(self.collect(sql, |row| row[0].integer())?.pop().unwrap_or(0))
    }
}
