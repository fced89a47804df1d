//! One reader per format, and the choice among them.

mod columnar;
mod delimited;
mod files;
mod grid;
mod json;
mod json_columns;
mod json_node;
mod ocds;
mod sheet;
mod stream;
mod warehouse;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::value::RawValue;

use stream::Stream;
pub(super) use stream::{STANDARD_INPUT, without_compression};
pub(super) use warehouse::{Selection, read as warehouse};

use super::flatten::Flat;
use super::stack::stack;
use crate::config::{Format, InputOptions};
use crate::{Error, Result};

/// Reads a file, a folder or a glob as one table, and notes the files that it read.
pub(super) fn path(path: &Path, options: &InputOptions, read: &mut Vec<PathBuf>) -> Result<Flat> {
    let listing = files::list(path).map_err(|error| error.in_file(path))?;
    let read_part = |part: &PathBuf| {
        let mut flat = file(part, options).map_err(|error| error.in_file(part))?;
        flat.notes.locate(part);
        Ok(if part == path { flat } else { files::with_partitions(flat, part) })
    };
    // Every file is read before any error is picked, so that it is always the first file's.
    let parts: Vec<Result<Flat>> = listing.files.par_iter().map(read_part).collect();
    let mut whole = stack(parts.into_iter().collect::<Result<_>>()?)?;
    whole.notes.warnings.extend(listing.warning);
    read.extend(listing.files);
    Ok(whole)
}

pub(super) fn file(path: &Path, options: &InputOptions) -> Result<Flat> {
    let stream = Stream::open(path)?;
    let flat = match options.format.unwrap_or_else(|| format_of(path, stream.head())) {
        Format::Parquet => columnar::parquet(stream),
        Format::Ipc => columnar::ipc(stream),
        Format::Xlsx => sheet::read(stream.into_bytes()?, options),
        Format::Json => json::read(stream, options, false),
        Format::Jsonl => json::read(stream, options, true),
        Format::Csv => delimited::read(&stream.into_bytes()?, options),
    }?;
    flat.check_limits()?;
    Ok(flat)
}

/// A record for each JSON object.
pub(super) fn objects(objects: &[Box<RawValue>]) -> Result<Flat> {
    let mut records = json_columns::Records::default();
    objects.iter().try_for_each(|object| records.push(&json_node::Members::of(object)?))?;
    records.finish()
}

fn format_by_extension(path: &Path) -> Option<Format> {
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

/// A binary format's signature outranks the file's name.
fn format_of(path: &Path, head: &[u8]) -> Format {
    match head {
        [b'P', b'A', b'R', b'1', ..] => Format::Parquet,
        [b'A', b'R', b'R', b'O', b'W', b'1', ..] | [0xff, 0xff, 0xff, 0xff, ..] => Format::Ipc,
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Format::Xlsx,
        _ => format_by_extension(path).unwrap_or_else(|| {
            match head.iter().find(|byte| byte.is_ascii_graphic()) {
                Some(b'{' | b'[') => Format::Json,
                _ => Format::Csv,
            }
        }),
    }
}

fn encoding(options: &InputOptions) -> Result<Option<&'static encoding_rs::Encoding>> {
    let known = |label: &String| {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let error = Error::call(format!("unknown encoding `{label}`"));
            error.mend("give a label such as utf-8, utf-16le, windows-1252 or shift_jis")
        })
    };
    options.encoding.as_ref().map(known).transpose()
}
