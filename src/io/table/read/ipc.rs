//! Reads Arrow IPC files and streams (Feather) with Polars' reader. The schema is checked first,
//! because Polars crashes on deep nesting and on types that it lacks.

use std::io::Cursor;

use polars::prelude::*;
use polars_arrow_format::ipc::planus::{self, ReadAsRoot};
use polars_arrow_format::ipc::{
    FieldRef, FooterRef, MessageHeaderRef, MessageRef, SchemaRef, TypeRef,
};

use super::damage::{damaged, guarded};
use super::stream::Stream;
use crate::io::table::flatten::Flat;
use crate::io::table::limits;
use crate::{Error, Result};

const FORMAT: &str = "Arrow IPC";
const SIGNATURE: &[u8] = b"ARROW1";

pub(super) fn read(stream: Stream) -> Result<Flat> {
    let bytes = stream.into_bytes()?;
    let is_file = bytes.starts_with(SIGNATURE);
    // If no schema can be found, the check is skipped, and Polars' reader reports what is wrong
    // with the file.
    if let Some(schema) = if is_file { schema_of_file(&bytes) } else { schema_of_stream(&bytes) } {
        for column in schema.fields().map_err(broken)?.into_iter().flatten() {
            let column = column.map_err(broken)?;
            let name = column.name().map_err(broken)?.unwrap_or_default();
            check(column, 0).map_err(|error| error.at(format!("column `{name}`")))?;
        }
    }
    let bytes = Cursor::new(bytes);
    let read = || {
        if is_file { IpcReader::new(bytes).finish() } else { IpcStreamReader::new(bytes).finish() }
    };
    Flat::of_frame(&guarded(FORMAT, read)?)
}

fn schema_of_file(bytes: &[u8]) -> Option<SchemaRef<'_>> {
    let (before, length) = bytes.strip_suffix(SIGNATURE)?.split_last_chunk()?;
    let footer = &before[before.len().checked_sub(u32::from_le_bytes(*length) as usize)?..];
    FooterRef::read_as_root(footer).ok()?.schema().ok()?
}

/// Finds the schema in the first message of a stream. That message comes after a four-byte marker,
/// which old writers leave out, and a four-byte length.
fn schema_of_stream(bytes: &[u8]) -> Option<SchemaRef<'_>> {
    let message = bytes.strip_prefix(&[0xff; 4]).unwrap_or(bytes).get(4..)?;
    match MessageRef::read_as_root(message).ok()?.header().ok()?? {
        MessageHeaderRef::Schema(schema) => Some(schema),
        _ => None,
    }
}

/// Fails if a field is nested too deeply, which would overflow Polars' stack, or if it has a type
/// that would make Polars panic.
fn check(field: FieldRef, depth: usize) -> Result<()> {
    limits::check_depth(depth)?;
    let lacking = match field.type_().map_err(broken)? {
        Some(TypeRef::Decimal(decimal)) if decimal.bit_width().map_err(broken)? > 128 => {
            "a 256-bit decimal"
        }
        Some(TypeRef::Interval(_)) => "a calendar interval",
        Some(TypeRef::Union(_)) => "a union",
        Some(TypeRef::RunEndEncoded(_)) => "run-end encoding",
        Some(TypeRef::ListView(_) | TypeRef::LargeListView(_)) => "a list view",
        _ => {
            let mut children = field.children().map_err(broken)?.into_iter().flatten();
            return children.try_for_each(|child| check(child.map_err(broken)?, depth + 1));
        }
    };
    let error = Error::input(format!("{lacking} is not supported in {FORMAT}"));
    Err(error.mend("export that column as text, or leave it out"))
}

fn broken(error: planus::Error) -> Error {
    damaged(FORMAT, error)
}
