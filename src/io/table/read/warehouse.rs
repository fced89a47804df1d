//! Reads a PostgreSQL table or query.
//!
//! Every value is fetched as text and then parsed, so a column of any type can be read, even one
//! from an extension. JSON, arrays and composite values are flattened as they would be in a JSON
//! file.

use std::fmt;

use polars::prelude::*;
use polars_arrow::array::MutableBinaryViewArray;
use postgres::Transaction;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{Kind, Type};

use super::json_columns::Records;
use super::json_node::Members;
use crate::io::table::Texts;
use crate::io::table::column::typed::from_texts;
use crate::io::table::flatten::Flat;
use crate::io::warehouse::{Server, describe, exceeded_time_limit};
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub(crate) enum Selection {
    Table(String),
    Query(String),
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(name) => write!(f, "table `{name}`"),
            Self::Query(_) => f.write_str("the query"),
        }
    }
}

pub(crate) fn read(server: &Server, selection: &Selection) -> Result<Flat> {
    let locate = |error: Error| error.at(format!("{selection} at {server}"));
    let failure = |error: postgres::Error| match error.code().map(|state| &state.code()[..2]) {
        _ if exceeded_time_limit(&error).is_some() => server.failure(error),
        // These classes of SQLSTATE blame the query rather than the server: an unsupported feature,
        // bad data, a write in a read-only transaction, an unknown name or bad syntax.
        Some("0A" | "21" | "22" | "25" | "3F" | "42") => locate(
            Error::input(describe(&error))
                .mend("give a table, or one SELECT, that this user may read"),
        ),
        _ => server.failure(error),
    };
    let mut client = server.connect()?;
    let mut transaction = client.build_transaction().read_only(true).start().map_err(failure)?;
    transaction
        .batch_execute("SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 1")
        .map_err(failure)?;
    let query = match selection {
        Selection::Query(sql) => {
            sql.trim_end_matches(|c: char| c == ';' || c.is_whitespace()).to_owned()
        }
        Selection::Table(name) => {
            let tables = tables(&mut transaction).map_err(failure)?;
            format!("SELECT * FROM {}", find(name, &tables).map_err(locate)?)
        }
    };
    let described = transaction.prepare(&query).map_err(failure)?;
    let columns = described.columns();
    if columns.is_empty() {
        return Err(locate(Error::input("it has no columns").mend("give a table, or one SELECT")));
    }
    let names: Vec<String> = (0..columns.len()).map(|position| format!("c{position}")).collect();
    let spelt: Vec<String> =
        columns.iter().zip(&names).map(|(column, name)| spelling(column, name)).collect();
    // The line break after the user's query ends any `--` comment on its last line.
    let query =
        format!("SELECT {} FROM ({query}\n) AS given({})", spelt.join(", "), names.join(", "));

    let mut texts = vec![MutableBinaryViewArray::<str>::new(); columns.len()];
    let mut rows = transaction.query_raw(&query, [0; 0]).map_err(failure)?;
    while let Some(row) = rows.next().map_err(failure)? {
        for (position, column) in texts.iter_mut().enumerate() {
            column.push(row.try_get::<_, Option<&str>>(position).map_err(failure)?);
        }
    }
    let height = texts[0].len();
    let mut leaves = Vec::new();
    for (column, texts) in columns.iter().zip(texts) {
        match data_type(column) {
            None if height > 0 => {
                leaves.extend(flatten(column.name(), &texts.into()).map_err(locate)?)
            }
            plain => leaves.push((
                vec![column.name().into()],
                from_texts(texts.into(), &plain.unwrap_or(DataType::Null)),
            )),
        }
    }
    let flat = Flat::new(height, leaves);
    flat.check_limits().map_err(locate).map(|()| flat)
}

/// Lists the tables and views, each as its name in SQL and the ways in which a user may write that
/// name.
fn tables(transaction: &mut Transaction) -> Result<Vec<(String, Vec<String>)>, postgres::Error> {
    const TABLES: &str = "
        SELECT c.oid::regclass::text,
               ARRAY[nspname || '.' || relname, format('%I.%I', nspname, relname)]
               || CASE WHEN pg_table_is_visible(c.oid) THEN ARRAY[relname::text, quote_ident(relname)] END
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname NOT IN ('pg_catalog', 'information_schema')
        ORDER BY 1";
    Ok(transaction.query(TABLES, &[])?.iter().map(|row| (row.get(0), row.get(1))).collect())
}

fn find<'a>(name: &str, tables: &'a [(String, Vec<String>)]) -> Result<&'a str> {
    let spelt = |name: &str| {
        tables.iter().find(|(_, spellings)| spellings.iter().any(|spelling| spelling == name))
    };
    let found = spelt(name).or_else(|| spelt(&name.to_lowercase()));
    found.map(|(sql, _)| sql.as_str()).ok_or_else(|| {
        let error = Error::input("there is no such table").mend("check the database's name");
        error.suggest(name, tables.iter().map(|(sql, _)| sql.as_str()))
    })
}

/// Returns the Polars type for a column, or `None` if the column is fetched as JSON and flattened.
fn data_type(column: &postgres::Column) -> Option<DataType> {
    // PostgreSQL packs the precision and the scale of a `numeric` into the two halves of its type
    // modifier, and adds 4.
    let digits =
        usize::try_from(column.type_modifier() - 4).map(|packed| (packed >> 16, packed & 0xffff));
    Some(match (column.type_().clone(), digits) {
        (Type::JSON | Type::JSONB | Type::RECORD, _) => return None,
        (other, _) if matches!(other.kind(), Kind::Array(_) | Kind::Composite(_)) => return None,
        (Type::BOOL, _) => DataType::Boolean,
        (Type::INT2, _) => DataType::Int16,
        (Type::INT4, _) => DataType::Int32,
        (Type::INT8, _) => DataType::Int64,
        (Type::FLOAT4, _) => DataType::Float32,
        (Type::FLOAT8, _) => DataType::Float64,
        (Type::NUMERIC, Ok((precision @ ..=38, scale))) if scale <= precision => {
            DataType::Decimal(precision, scale)
        }
        (Type::BYTEA, _) => DataType::Binary,
        (Type::DATE, _) => DataType::Date,
        (Type::TIME, _) => DataType::Time,
        (Type::TIMESTAMP, _) => DataType::Datetime(TimeUnit::Microseconds, None),
        (Type::TIMESTAMPTZ, _) => DataType::Datetime(TimeUnit::Microseconds, Some(TimeZone::UTC)),
        _ => DataType::String,
    })
}

/// Returns the SQL expression that converts the column called `name` to text.
fn spelling(column: &postgres::Column, name: &str) -> String {
    match data_type(column) {
        None => format!("to_json({name})::text"),
        Some(DataType::Binary) => format!("encode({name}, 'hex')"),
        Some(DataType::Datetime(_, Some(_))) => format!("({name} AT TIME ZONE 'UTC')::text"),
        Some(_) => format!("{name}::text"),
    }
}

/// Parses a column of JSON texts, and returns a flat column for each path of keys in them.
fn flatten(
    name: &str,
    values: &Texts,
) -> Result<impl Iterator<Item = (Vec<String>, Series)> + use<>> {
    let mut records = Records::default();
    for (value, row) in values.iter().zip(1..) {
        let value = serde_json::from_str(value.unwrap_or("null")).map_err(Error::input);
        let pushed = value.and_then(|value| records.push(&Members(vec![(name.into(), value)])));
        pushed.map_err(|error| error.at(format!("row {row}, column `{name}`")))?;
    }
    Ok(records.finish()?.leaves.into_iter().map(|leaf| (leaf.path, leaf.values)))
}
