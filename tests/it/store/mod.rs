//! Stores. These tests use SQLite, or the PostgreSQL server that `tests/with-postgres` starts.

mod columns;
mod commands;
mod connecting;
pub mod erasure;
mod feed;
#[cfg(unix)]
mod file;
mod gates;
mod golden_records;
mod kept_config;
mod learning;
mod lookup;
mod matching;
mod migration;
mod nights;
mod properties;
mod review;
mod rules;
mod safety;
mod tracking;
mod undo;
mod vectors;
mod warehouse;

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use postgres::SimpleQueryMessage;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use crate::harness::*;

pub fn server() -> Option<String> {
    std::env::var("ONEFOLD_TEST_POSTGRES").ok()
}

/// How many seconds an erasure may wait. In PostgreSQL it outwaits every earlier transaction in the
/// database, and those include the syncs of other tests.
const PATIENCE: u64 = 600;

type Rows = Result<Vec<Vec<String>>, Box<dyn std::error::Error>>;

/// A scratch folder with a store of its own.
pub struct Site {
    pub folder: Folder,
    pub store: String,
    pub schema: String,
}

impl Site {
    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self::of(Folder::with(name, contents))
    }

    pub fn of(folder: Folder) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let schema =
            format!("test_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let file = folder.path("store.db").display().to_string();
        Self {
            store: server().map_or(file, |url| format!("{url}?schema={schema}")),
            folder,
            schema,
        }
    }

    pub fn and(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self { folder: self.folder.and(name, contents), ..self }
    }

    /// Gives it a store that was written in a version of the format.
    pub fn with_sample_store(self, version: u8) -> Self {
        let sample = project_file(&format!("tests/data/formats/store-{version}"));
        match server() {
            Some(_) => {
                let dump = std::fs::read_to_string(sample + ".sql").unwrap();
                self.connect().batch_execute(&dump.replace("sample_store", &self.schema)).unwrap();
            }
            None => drop(std::fs::copy(sample + ".db", &self.store).unwrap()),
        }
        self
    }

    /// A command's arguments, with this store's.
    pub fn on(&self, arguments: &str) -> String {
        let lacks_patience = arguments.starts_with("erase") && !arguments.contains("--wait");
        let wait = if lacks_patience { format!(" --wait {PATIENCE}") } else { String::new() };
        format!("{arguments}{wait} --store {}", self.store)
    }

    /// This store, as the library opens it.
    pub fn opened(&self) -> onefold::Store {
        onefold::Store::at(&self.store).wait(Duration::from_secs(PATIENCE))
    }

    /// Runs a sync that must succeed, into `out`.
    #[track_caller]
    pub fn sync(&self, arguments: &str) -> &Self {
        self.run(&self.on(format!("sync {arguments}").trim()));
        self
    }

    /// Runs a sync that must be refused, and must leave the store as it was.
    #[track_caller]
    pub fn sync_fails(&self, arguments: &str, parts: &[&str]) {
        let before = self.dump();
        self.refuses(&self.on(&format!("sync {arguments}")), parts);
        assert!(self.dump() == before);
    }

    /// The last sync's changes, as `1 new, 2 missing`.
    pub fn changes(&self) -> String {
        let changes = self.table("changes");
        let pairs = texts(&changes, "id").into_iter().zip(texts(&changes, "change"));
        pairs.map(|(id, change)| format!("{id} {change}")).collect::<Vec<_>>().join(", ")
    }

    pub fn warnings(&self) -> String {
        self.json("summary.json")["warnings"].to_string()
    }

    /// A query's rows as `a b | c null`, spelt alike for both databases.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        self.rows(sql).unwrap().iter().map(|row| row.join(" ")).collect::<Vec<_>>().join(" | ")
    }

    fn rows(&self, sql: &str) -> Rows {
        if server().is_some() { self.rows_on_server(sql) } else { self.rows_in_file(sql) }
    }

    fn rows_on_server(&self, sql: &str) -> Rows {
        let cell = |cell: Option<&str>| match cell.unwrap_or("null") {
            "t" => "1".into(),
            "f" => "0".into(),
            time if time.ends_with("+00") => time.replace(' ', "T").replace("+00", "Z"),
            other => other.to_owned(),
        };
        let row = |message| match message {
            SimpleQueryMessage::Row(row) => {
                Some((0..row.len()).map(|at| cell(row.get(at))).collect())
            }
            _ => None,
        };
        Ok(self.connect().simple_query(sql)?.into_iter().filter_map(row).collect())
    }

    fn rows_in_file(&self, sql: &str) -> Rows {
        let connection =
            Connection::open_with_flags(&self.store, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        let mut query = connection.prepare(sql)?;
        let width = query.column_count();
        let cell = |cell: ValueRef| match cell {
            ValueRef::Null => "null".into(),
            ValueRef::Integer(number) => number.to_string(),
            ValueRef::Real(number) => number.to_string(),
            ValueRef::Text(bytes) => String::from_utf8_lossy(bytes).into_owned(),
            ValueRef::Blob(bytes) => bytes.escape_ascii().to_string(),
        };
        let rows = query
            .query_map([], |row| Ok((0..width).map(|at| cell(row.get_ref_unwrap(at))).collect()))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn connect(&self) -> postgres::Client {
        let mut client = postgres::Client::connect(&server().unwrap(), postgres::NoTls).unwrap();
        client
            .batch_execute(&format!("SET search_path = {}; SET TimeZone = UTC", self.schema))
            .unwrap();
        client
    }

    /// Every cell that the store holds; none if there is no store.
    pub fn dump(&self) -> Vec<String> {
        [self.contents(), self.cells_of("runs journal undone_ids lingering")].concat()
    }

    /// The same without the log of runs, which grows even by a sync that changes nothing.
    pub fn contents(&self) -> Vec<String> {
        self.cells_of(
            "meta pages records snapshots versions entities events doubts verdicts \
             waiting_verdicts overrides moves feed",
        )
    }

    fn cells_of(&self, tables: &str) -> Vec<String> {
        let rows = tables.split_whitespace().map_while(|table| {
            self.rows(&format!("SELECT * FROM onefold_{table} ORDER BY 1")).ok()
        });
        rows.flatten().flatten().collect()
    }

    pub fn golden(&self) -> String {
        self.sql("SELECT * FROM golden")
    }

    /// Each record's id and cluster, as `1:1 2:1`.
    pub fn clusters(&self) -> String {
        self.sql("SELECT id || ':' || cluster_id FROM records ORDER BY length(id), id")
            .replace(" | ", " ")
    }
}

impl Deref for Site {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

/// Records that agree on `a` or on `b` match, and nothing else counts.
pub const EITHER: &str =
    "exact = { keys = [{ content = ['a'] }, { content = ['b'] }], alone = true }";

/// Some of the bundled registry's lines.
pub fn registry_part(tenths: std::ops::Range<usize>) -> String {
    let all = registry();
    let count = registry().lines().count();
    all.split_inclusive('\n')
        .take(count * tenths.end / 10)
        .skip(count * tenths.start / 10)
        .collect()
}

/// A different firm for each number up to 1,225.
pub fn firm(number: usize) -> String {
    format!("{}{} Ltd", word(number), word(number / 35 + 4 * number))
}
