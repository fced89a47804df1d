//! Writes results to PostgreSQL with `COPY`. All the tables change in one transaction, so a reader
//! sees either the old results or the new.

use std::io::Write;

use polars::prelude::*;
use postgres::Transaction;

use super::{batches, cells};
use crate::io::warehouse::{self, Server, quoted};
use crate::{Error, Result};

/// The comment that onefold puts on each table that it creates. A table without this comment is
/// never replaced.
const MARK: &str = "Written by onefold, which replaces it on each run";

/// Replaces the rows of each named table with those of its frame.
///
/// If a name has no frame, its table is emptied, so that an earlier run's rows cannot be mistaken
/// for this run's. `before_commit` is called once all the rows are written, and the tables change
/// only if it succeeds.
pub(crate) fn replace_tables(
    server: &Server,
    tables: &[(&str, Option<&DataFrame>)],
    before_commit: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut client = server.connect()?;
    let failure = |error| server.failure(error);
    let mut transaction = client.transaction().map_err(failure)?;
    let schema = server.schema(&mut transaction)?;
    warehouse::lock(&mut transaction, &format!("results in {schema}")).map_err(failure)?;
    transaction.batch_execute("SET LOCAL lock_timeout = '1min'").map_err(failure)?;
    warehouse::ensure_schema(&mut transaction, &schema).map_err(failure)?;
    for &(name, frame) in tables {
        let table = format!("{}.{}", quoted(&schema), quoted(name));
        let locate = |error: Error| error.at(format!("table {table} at {server}"));
        let existing = existing(&mut transaction, &table).map_err(failure)?;
        let wanted = frame.map(columns);
        // PostgreSQL refuses to delete from a table that is published for logical replication
        // unless the table has a replica identity.
        let identify = format!("ALTER TABLE {table} REPLICA IDENTITY FULL");
        let preparation = match (existing, &wanted) {
            (None | Some((false, _)), None) => continue,
            (Some((false, _)), _) => {
                let error = Error::call("it exists, and onefold did not write it");
                return Err(locate(error.mend("end the URL in ?schema=NAME to write elsewhere")));
            }
            // If the table only gains columns, its rows are deleted instead of the table being
            // dropped. That keeps its grants and views and, unlike `TRUNCATE`, does not block
            // readers.
            (Some((true, present)), wanted)
                if wanted.as_ref().is_none_or(|wanted| wanted.starts_with(&present)) =>
            {
                let added = wanted.iter().flatten().skip(present.len());
                let added =
                    added.map(|column| format!("; ALTER TABLE {table} ADD {}", definition(column)));
                format!("DELETE FROM {table}{}", added.collect::<String>())
            }
            (_, wanted) => {
                let columns =
                    wanted.iter().flatten().map(definition).collect::<Vec<_>>().join(", ");
                format!(
                    "DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({columns}); {identify};
                    COMMENT ON TABLE {table} IS '{MARK}'"
                )
            }
        };
        if lacks_replica_identity(&mut transaction, &table).map_err(failure)? {
            transaction.batch_execute(&identify).map_err(failure)?;
        }
        transaction.batch_execute(&preparation).map_err(failure)?;
        let Some(frame) = frame else { continue };
        let mut copy = transaction.copy_in(&format!("COPY {table} FROM STDIN")).map_err(failure)?;
        for batch in batches(frame) {
            let written = copy.write_all(lines(&batch).map_err(locate)?.as_bytes());
            written.map_err(|error| match error.downcast() {
                Ok(error) => failure(error),
                Err(error) => locate(Error::database(error).mend("run the job again")),
            })?;
        }
        copy.finish().map_err(failure)?;
    }
    before_commit()?;
    transaction.commit().map_err(failure)
}

/// Each column's name and type.
type Columns = Vec<(String, String)>;

fn definition((name, kind): &(String, String)) -> String {
    format!("{} {kind}", quoted(name))
}

/// Returns whether onefold created a table, and the table's columns, or `None` if the table does
/// not exist.
fn existing(
    transaction: &mut Transaction,
    table: &str,
) -> Result<Option<(bool, Columns)>, postgres::Error> {
    const COLUMNS: &str = "
        SELECT obj_description(attrelid, 'pg_class'), attname::text, format_type(atttypid, atttypmod)
        FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
    let rows = transaction.query(COLUMNS, &[&table])?;
    let columns = rows.iter().map(|row| (row.get(1), row.get(2))).collect();
    Ok(rows.first().map(|row| (row.get::<_, Option<&str>>(0) == Some(MARK), columns)))
}

/// Returns whether a table is published for logical replication but has no replica identity.
/// Unpublished tables are left as they are, because setting an identity has to wait for the table's
/// readers.
fn lacks_replica_identity(
    transaction: &mut Transaction,
    table: &str,
) -> Result<bool, postgres::Error> {
    const LACKING: &str = "
        SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        JOIN pg_publication_tables ON (schemaname, tablename) = (nspname, relname)
        WHERE c.oid = to_regclass($1) AND relreplident <> 'f' AND pg_get_replica_identity_index(c.oid) IS NULL";
    Ok(!transaction.query(LACKING, &[&table])?.is_empty())
}

/// Returns the name and the PostgreSQL type for each column of a frame.
fn columns(frame: &DataFrame) -> Columns {
    let names =
        warehouse::column_names(frame.columns().iter().map(|column| column.name().as_str()));
    let kind = |column: &Column| match column.dtype() {
        DataType::Decimal(precision, scale) => format!("numeric({precision},{scale})"),
        other => String::from(match other {
            DataType::Boolean => "boolean",
            DataType::Int8 | DataType::UInt8 | DataType::Int16 => "smallint",
            DataType::UInt16 | DataType::Int32 => "integer",
            DataType::UInt32 | DataType::Int64 => "bigint",
            DataType::Float32 => "real",
            DataType::Binary => "bytea",
            DataType::Date => "date",
            DataType::Time => "time without time zone",
            DataType::Datetime(_, None) => "timestamp without time zone",
            DataType::Datetime(..) => "timestamp with time zone",
            _ if other.is_integer() => "numeric",
            _ if other.is_float() => "double precision",
            _ if other.is_nested() => "jsonb",
            _ => "text",
        }),
    };
    names.into_iter().zip(frame.columns().iter().map(kind)).collect()
}

/// Encodes a frame's rows in the text format of `COPY`.
fn lines(frame: &DataFrame) -> Result<String> {
    let texts = cells(frame)?;
    let mut lines = String::new();
    for row in 0..frame.height() {
        for (column, texts) in frame.columns().iter().zip(&texts) {
            lines.push_str(match texts.get(row) {
                None => r"\N",
                Some(_) if column.dtype().is_binary() => r"\\x",
                Some(_) => "",
            });
            for character in texts.get(row).unwrap_or("").chars() {
                match character {
                    '\0' => {
                        let name = column.name();
                        let value = texts.get(row).unwrap_or("");
                        let error = Error::input(format!(
                            "{value:?} has a NUL character, which PostgreSQL cannot hold"
                        ));
                        return Err(error
                            .at(format!("column `{name}`"))
                            .mend("remove it, or write files alone"));
                    }
                    '\\' | '\t' | '\n' | '\r' => lines.extend(character.escape_default()),
                    _ => lines.push(character),
                }
            }
            lines.push('\t');
        }
        lines.pop();
        lines.push('\n');
    }
    Ok(lines)
}
