//! Takes an address, and gives a transaction: the little that a store asks of any database.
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
    /// Of the last committed state, whatever is being written.
    Read,
    Write,
    /// Writing, to a database that is made if need be.
    Create,
    /// The same, but never committed, so that it need leave no new file.
    DryRun,
}

impl Access {
    pub fn may_create(self) -> bool {
        matches!(self, Self::Create | Self::DryRun)
    }
}

impl Address {
    /// Fails for a file's name that was surely meant as something else.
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

    /// Starts a transaction, which is rolled back unless it is committed. A writer waits so long
    /// for another.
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

/// The journal holds these, so the order of the variants is part of the format.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

/// Each gives its type's empty value for any other type.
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

/// What is done for each of many rows. PostgreSQL takes them by the thousand, and SQLite one by
/// one.
#[derive(Clone, Copy)]
pub(super) enum Action<'a> {
    /// A row has every column.
    Insert,
    /// A row has the first column, and then these.
    Update(&'a [&'a str]),
    /// A row has this column.
    Delete(&'a str),
    /// A row has the columns to find `by`.
    Find { by: &'a [&'a str], get: &'a [&'a str] },
}

pub(super) type Found<'f> = &'f mut dyn FnMut(&[Value]) -> Result<()>;

/// One transaction. All that is done through it, the making of tables and views too, must take
/// effect together at [`commit`](Self::commit) or not at all. A writer keeps other writers out from
/// its start, and a reader sees one committed state throughout.
pub(super) trait Database: Send {
    fn dialect(&self) -> Dialect;

    fn has_store(&mut self) -> Result<bool>;

    /// The SQL of the view of a name, or other text if the name is a table's.
    fn definition_of(&mut self, name: &str) -> Result<Option<String>>;

    /// Whether dropping a view would break someone's own, or lose their rights to it.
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

    /// Is told when some tables have just been filled, for a planner that keeps statistics.
    fn analyse(&mut self, _tables: &[&Table]) -> Result<()> {
        Ok(())
    }

    fn commit(&mut self) -> Result<()>;

    /// After a commit, removes the copies that the database keeps of deleted rows. An error says
    /// which remain.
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

    /// The rows come in any order.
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

    /// The same by one column or, without keys, for every row.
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

    /// The first key that a table does not have yet.
    pub fn next_key(&mut self, table: &Table) -> Result<i64> {
        Ok(self.integer(&format!("SELECT max({}) FROM {}", table.columns[0].0, table.name))? + 1)
    }

    /// The one number that a query gives; zero for null.
    pub fn integer(&mut self, sql: &str) -> Result<i64> {
        Ok(self.collect(sql, |row| row[0].integer())?.pop().unwrap_or(0))
    }
}
