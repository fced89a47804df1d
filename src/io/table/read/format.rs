//! Detects a file's format from its first bytes and its name.
//!
//! Files that users often mistake for input, such as a SQLite database or a tar archive, are
//! refused with a message that says what they are and how to convert them.

use std::path::Path;

use super::stream::without_compression;
use crate::config::Format;
use crate::{Error, Result};

const EXPORT: &str = "export the table as Parquet or CSV";
const UNPACK: &str = "unpack it first; gzip, zstd and zip are read as they are";

/// The kinds of file that are refused. Each entry has the offset and the bytes of the file's
/// signature, a description of the file, and advice for the user.
const UNREAD: [(usize, &[u8], &str, &str); 13] = [
    (
        0,
        b"SQLite format 3\0",
        "a SQLite database",
        "export a table: sqlite3 -header -csv FILE 'SELECT * FROM t' > t.csv; \
         a store is named with --store",
    ),
    (8, b"DUCK", "a DuckDB database", "export a table: duckdb FILE \"COPY t TO 't.parquet'\""),
    (4, b"Standard Jet DB", "an Access database", EXPORT),
    (4, b"Standard ACE DB", "an Access database", EXPORT),
    (0, b"PGDMP", "a PostgreSQL dump", "restore it, and read the table by a postgres:// URL"),
    (0, b"ORC", "an ORC file", EXPORT),
    (0, b"Obj\x01", "an Avro file", EXPORT),
    (0, b"%PDF-", "a PDF document", EXPORT),
    (0, b"BZh", "compressed with bzip2", UNPACK),
    (0, b"\xfd7zXZ\0", "compressed with xz", UNPACK),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive", UNPACK),
    (0, b"Rar!\x1a\x07", "a RAR archive", UNPACK),
    (257, b"ustar", "a tar archive", UNPACK),
];

pub(super) fn by_extension(path: &Path) -> Option<Format> {
    Some(match without_compression(path).extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "parquet" | "pq" => Format::Parquet,
        "arrow" | "arrows" | "ipc" | "feather" => Format::Ipc,
        "xlsx" | "xlsm" | "xls" | "ods" => Format::Xlsx,
        "json" => Format::Json,
        "jsonl" | "ndjson" => Format::Jsonl,
        "csv" | "tsv" | "tab" | "psv" => Format::Csv,
        _ => return None,
    })
}

/// Detects the format of a file that starts with the bytes `head`. A signature in those bytes
/// outranks the file's extension.
pub(super) fn of(path: &Path, head: &[u8]) -> Result<Format> {
    Ok(match head {
        [b'P', b'A', b'R', b'1', ..] => Format::Parquet,
        [b'P', b'A', b'R', b'E', ..] if is_binary(head) => Format::Parquet,
        [b'A', b'R', b'R', b'O', b'W', b'1', ..] | [0xff, 0xff, 0xff, 0xff, ..] => Format::Ipc,
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Format::Xlsx,
        _ => {
            refuse_unread(head)?;
            by_extension(path).unwrap_or_else(|| {
                match head.iter().find(|byte| byte.is_ascii_graphic()) {
                    Some(b'{' | b'[') => Format::Json,
                    _ => Format::Csv,
                }
            })
        }
    })
}

/// Returns whether a file's first bytes look binary. A CSV header such as `ORCID` or `PARENT`
/// starts like the signature of ORC or of encrypted Parquet, so a signature alone is not proof.
fn is_binary(head: &[u8]) -> bool {
    head.iter().any(|&byte| byte < b'\t') && !head.contains(&b'\n') || head.contains(&0)
}

fn refuse_unread(head: &[u8]) -> Result<()> {
    let has = |offset: usize, signature: &[u8]| {
        head.get(offset..).is_some_and(|rest| rest.starts_with(signature))
    };
    let binary = UNREAD
        .into_iter()
        .find(|&(offset, signature, ..)| has(offset, signature) && is_binary(head));
    let start = head
        .iter()
        .skip_while(|byte| !byte.is_ascii_graphic())
        .take(16)
        .map(u8::to_ascii_lowercase);
    let start: Vec<u8> = start.collect();
    let is_markup =
        ["<?xml", "<!doctype html", "<html"].iter().any(|tag| start.starts_with(tag.as_bytes()));
    let (what, mend) = match binary {
        Some((_, _, what, mend)) => (what, mend),
        None if is_markup => ("XML or HTML", EXPORT),
        None => return Ok(()),
    };
    Err(Error::input(format!("this is {what}, which onefold does not read")).mend(mend))
}
