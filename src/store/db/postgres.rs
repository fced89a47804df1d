//! The PostgreSQL back end. A store is the tables and views of one schema.

use std::time::{Duration, Instant};

use postgres::binary_copy::BinaryCopyInWriter;
use postgres::error::SqlState;
use postgres::fallible_iterator::FallibleIterator;
use postgres::{Client, ToStatement};

use super::tables::{self, META, Table, Type};
use super::{Access, Action, Database, Dialect, Found, Row, Value};
use crate::io::warehouse::{self, Server, quoted};
use crate::{Error, Result};

/// One statement is sent at most this many rows, or about [`MOST_BYTES`] of them.
const MOST_ROWS: usize = 50_000;
const MOST_BYTES: usize = 16 << 20;

pub(super) struct Postgres {
    client: Client,
    server: Server,
    schema: String,
    /// How long to wait for a lock, in milliseconds.
    wait: u128,
}

impl Postgres {
    pub fn begin(server: &Server, access: Access, wait: Duration) -> Result<Self> {
        let mut client = server.connect()?;
        let schema = server.schema(&mut client)?;
        let wait = wait.as_millis().clamp(1, i32::MAX as u128);
        let mut postgres = Self { client, server: server.clone(), schema, wait };
        // A writer may have waited for another, and must see what that one committed. So it cannot
        // use a snapshot from before the wait.
        let level =
            if access == Access::Read { "REPEATABLE READ, READ ONLY" } else { "READ COMMITTED" };
        let schema = quoted(&postgres.schema);
        // The store looks keys up in order, which is hardly slower than a scan, so random reads are
        // declared cheap. The keep-alives let the server free the lock of a run whose connection
        // has silently died.
        postgres.execute(&format!(
            "BEGIN ISOLATION LEVEL {level}; SET LOCAL search_path = {schema}; SET LOCAL lock_timeout = {wait};
            SET LOCAL standard_conforming_strings = on; SET LOCAL jit = off; SET LOCAL random_page_cost = 1.1;
            SET LOCAL tcp_keepalives_idle = 60; SET LOCAL tcp_keepalives_interval = 10"
        ))?;
        let Self { client, schema, .. } = &mut postgres;
        if access != Access::Read {
            warehouse::lock(client, &format!("store in {schema}")).map_err(|error| match error
                .code()
            {
                Some(&SqlState::LOCK_NOT_AVAILABLE) => Error::busy().at(server),
                _ => server.failure(error),
            })?;
        }
        if access.may_create() {
            warehouse::ensure_schema(client, schema).map_err(|error| server.failure(error))?;
        }
        Ok(postgres)
    }

    /// Inserts rows with `COPY`, so that the server stores some while the next are being made.
    fn copy_in(&mut self, table: &Table, rows: &mut dyn Iterator<Item = Row>) -> Result<()> {
        let mut rows = rows.peekable();
        if rows.peek().is_none() {
            return Ok(());
        }
        let sent_as = |&(_, kind): &(&str, Type)| match kind {
            Type::Integer => postgres::types::Type::INT8,
            Type::Real => postgres::types::Type::FLOAT8,
            Type::Text => postgres::types::Type::TEXT,
            Type::Bytes => postgres::types::Type::BYTEA,
        };
        let types = Vec::from_iter(table.columns.iter().map(sent_as));
        let names = Vec::from_iter(table.columns.iter().map(|&(name, _)| name)).join(", ");
        let sql = format!("COPY {} ({names}) FROM STDIN (FORMAT binary)", table.name);
        let mut copy = || {
            let mut writer = BinaryCopyInWriter::new(self.client.copy_in(&sql)?, &types);
            rows.try_for_each(|row| writer.write_raw(row))?;
            writer.finish().map(drop)
        };
        copy().map_err(|error| self.server.failure(error))
    }

    fn read(
        &mut self,
        statement: &(impl ToStatement + ?Sized),
        arrays: &[Vec<Value>],
        found: Found,
    ) -> Result<()> {
        let failure = |error| self.server.failure(error);
        let mut rows = self.client.query_raw(statement, arrays).map_err(failure)?;
        while let Some(row) = rows.next().map_err(failure)? {
            found(
                &(0..row.len())
                    .map(|at| row.try_get(at))
                    .collect::<Result<Row, _>>()
                    .map_err(failure)?,
            )?;
        }
        Ok(())
    }
}

impl Database for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn has_store(&mut self) -> Result<bool> {
        self.has_table(&META)
    }

    fn definition_of(&mut self, name: &str) -> Result<Option<String>> {
        let sql =
            "SELECT coalesce(pg_get_viewdef(oid), '') FROM pg_class WHERE oid = to_regclass($1)";
        let row = self.client.query_opt(sql, &[&format!("{}.{name}", quoted(&self.schema))]);
        Ok(row.map_err(|error| self.server.failure(error))?.map(|row| row.get(0)))
    }

    fn is_relied_on(&mut self, view: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM pg_class c WHERE c.oid = to_regclass($1) AND (relacl IS NOT NULL OR EXISTS (
            SELECT 1 FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid
            WHERE d.refobjid = c.oid AND r.ev_class <> c.oid))";
        let row = self.client.query_opt(sql, &[&format!("{}.{view}", quoted(&self.schema))]);
        Ok(row.map_err(|error| self.server.failure(error))?.is_some())
    }

    fn execute(&mut self, statements: &str) -> Result<()> {
        self.client.batch_execute(statements).map_err(|error| self.server.failure(error))
    }

    fn query(&mut self, sql: &str, found: Found) -> Result<()> {
        self.read(sql, &[], found)
    }

    fn repeat(
        &mut self,
        table: &Table,
        action: Action,
        rows: &mut dyn Iterator<Item = Row>,
        found: Found,
    ) -> Result<()> {
        if matches!(action, Action::Insert) {
            return self.copy_in(table, rows);
        }
        let types: Vec<Type> = table.given(action).into_iter().map(|(_, kind)| kind).collect();
        let name = |at: usize| format!("given_{at}");
        let arrays = types
            .iter()
            .zip(1..)
            .map(|(kind, number)| format!("${number}::{}[]", kind.name(Dialect::Postgres)));
        let (arrays, names): (Vec<String>, Vec<String>) =
            arrays.zip((0..types.len()).map(name)).unzip();
        let from = format!("unnest({}) AS given({})", arrays.join(", "), names.join(", "));
        let sql = table.statement(action, name, Some(&from));
        loop {
            let mut chunk = Vec::new();
            let mut bytes = 0;
            while let Some(row) =
                (chunk.len() < MOST_ROWS && bytes < MOST_BYTES).then(|| rows.next()).flatten()
            {
                bytes +=
                    row.iter().map(|value| value.text().len() + value.bytes().len()).sum::<usize>();
                chunk.push(row);
            }
            if chunk.is_empty() {
                return Ok(());
            }
            let array = |at: usize| Vec::from_iter(chunk.iter().map(|row| row[at]));
            let arrays = Vec::from_iter((0..types.len()).map(array));
            let rises = || arrays[0].is_sorted_by(|a, b| a.integer() < b.integer());
            match action {
                // Integer keys in rising order can all be found in one walk through the index.
                Action::Find { by: [by], get } if types == [Type::Integer] && rises() => {
                    let sql = format!(
                        "SELECT {} FROM {} WHERE {by} = ANY ($1::bigint[]) ORDER BY {by}",
                        get.join(", "),
                        table.name
                    );
                    self.read(&*sql, &arrays, found)
                }
                _ => self.read(&*sql, &arrays, found),
            }?;
        }
    }

    /// Without this, the planner would plan for empty tables until autovacuum got round to them.
    fn analyse(&mut self, tables: &[&Table]) -> Result<()> {
        let names = Vec::from_iter(tables.iter().map(|table| table.name));
        self.execute(&format!("ANALYZE {}", names.join(", ")))
    }

    fn commit(&mut self) -> Result<()> {
        self.execute("COMMIT")
    }

    /// Rewrites each table in a transaction with its own settings, because a pooler such as
    /// PgBouncer may give each transaction another session.
    fn scrub(&mut self) -> Result<()> {
        self.wait_for_earlier_readers()?;
        self.execute("BEGIN")?;
        let answers = self.has_table(&tables::ANSWERS)?.then_some(&tables::ANSWERS);
        self.commit()?;
        for table in tables::all().chain(answers) {
            let (schema, wait) = (quoted(&self.schema), self.wait);
            self.execute(&format!(
                "BEGIN; SET LOCAL search_path = {schema}; SET LOCAL lock_timeout = {wait}"
            ))?;
            self.rewrite(table)?;
            self.commit()?;
        }
        Ok(())
    }
}

impl Postgres {
    fn has_table(&mut self, table: &Table) -> Result<bool> {
        let table = format!("{}.{}", quoted(&self.schema), table.name);
        let row = self.client.query_one("SELECT to_regclass($1) IS NOT NULL", &[&table]);
        row.map(|row| row.get(0)).map_err(|error| self.server.failure(error))
    }

    /// Waits until every transaction that began before the erasure has ended. Until then the server
    /// keeps the deleted rows for them, even through a rewrite.
    fn wait_for_earlier_readers(&mut self) -> Result<()> {
        let deadline = Instant::now() + Duration::from_millis(self.wait as u64);
        let mut ask = |sql: &str| {
            self.execute("BEGIN")?;
            let answer = <dyn Database>::integer(self, sql)?;
            self.commit().map(|()| answer)
        };
        let first_later = ask("SELECT txid_current() % 4294967296")?;
        // Autovacuum's sessions have no user. They keep no deleted rows alive, so they are not
        // counted.
        let earlier = format!(
            "SELECT count(*) FROM pg_stat_activity
            WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
            AND greatest(age(backend_xmin), age(backend_xid)) > age('{first_later}'::xid)"
        );
        while ask(&earlier)? > 0 {
            if Instant::now() > deadline {
                return Err(Error::database(
                    "a transaction that began before the erasure is still open",
                ));
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    /// Copies a table's live rows into new files. `VACUUM FULL` would do the same, but cannot run
    /// in a transaction, so nothing would bound its wait for the lock.
    fn rewrite(&mut self, table: &Table) -> Result<()> {
        let (name, key) = (table.name, table.columns[0].0);
        let sql = format!(
            "SELECT relname::text FROM pg_index JOIN pg_class ON oid = indexrelid
            WHERE indrelid = '{name}'::regclass AND indisprimary"
        );
        let index = <dyn Database>::collect(self, &sql, |row| quoted(row[0].text()))?.concat();
        // pg_stats holds samples of values, and ANALYZE leaves those of an empty table as they
        // are. So the table has a blank row meanwhile.
        self.execute(&format!(
            "CLUSTER {name} USING {index};
            INSERT INTO {name} ({key}) VALUES ('-1'); ANALYZE {name};
            DELETE FROM {name} WHERE {key} = '-1'"
        ))
    }
}
