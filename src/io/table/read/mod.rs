//! The readers of every input format, and the steps that they share.
//!
//! A path is first expanded to its files (`files`). Each file is decompressed or unzipped
//! (`stream`, `archive`), its format is detected (`format`), and that format's reader returns flat
//! columns. The files of one input are then stacked into one table.

mod archive;
mod damage;
mod delimited;
mod end_mark;
mod files;
mod first_row;
mod follow_the_money;
mod format;
mod grid;
mod ipc;
mod json;
mod json_columns;
mod json_node;
mod lake;
mod ocds;
mod parquet;
mod sheet;
mod stream;
mod totals;
mod warehouse;

use std::fs::File;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::value::RawValue;

pub(super) use follow_the_money::keep_legal_entities;
use stream::Stream;
pub(super) use stream::{STANDARD_INPUT, without_compression};
pub(super) use warehouse::{Selection, read as warehouse};

use super::flatten::Flat;
use super::flatten::stack::stack;
use super::original::Original;
use crate::config::{Format, InputOptions};
use crate::io::bucket;
use crate::{Error, Result};

/// Reads a file, a folder or a glob as one table, and appends the path of each file to
/// `files_read`.
pub(super) fn path(
    path: &Path,
    options: &InputOptions,
    files_read: &mut Vec<PathBuf>,
) -> Result<Flat> {
    let listing = files::list(path).map_err(|error| error.in_file(path))?;
    let read_part = |part: &PathBuf| {
        let mut flat = file(part, options).map_err(|error| error.in_file(part))?;
        flat.notes.locate(part);
        flat.notes.origins = vec![(part.clone(), 0..flat.height)];
        Ok(if part == path { flat } else { files::with_partitions(flat, part) })
    };
    // All the files are read before an error is chosen, so the error reported is always that of the
    // first broken file, whichever thread finishes first.
    let parts: Vec<Result<Flat>> = listing.files.par_iter().map(read_part).collect();
    let mut whole =
        stack(parts.into_iter().collect::<Result<_>>()?).map_err(|error| error.in_file(path))?;
    whole.notes.warnings.extend(listing.warning);
    files_read.extend(listing.files);
    Ok(whole)
}

pub(super) fn file(path: &Path, options: &InputOptions) -> Result<Flat> {
    let flat = keep_legal_entities(file_of_any_size(path, options)?)?;
    flat.check_limits().map(|()| flat)
}

/// Reads one file, without the final check of the limits on a table's size. The file is opened only
/// once, so if another program replaces it meanwhile, the old file is still read whole.
pub(super) fn file_of_any_size(path: &Path, options: &InputOptions) -> Result<Flat> {
    if path == Path::new(STANDARD_INPUT) {
        return unpack(Stream::new(io::stdin())?, path, options);
    } else if bucket::is_address(path) {
        return unpack(Stream::of_file(&bucket::download(path)?)?, path, options);
    }
    let file = File::open(path).map_err(|error| Error::input(error).mend("check the path"))?;
    let original = Original::of(path, &file);
    let stream = Stream::of_file(&file)?;
    let is_parquet = stream.head().starts_with(b"PAR1");
    let read = unpack(stream, path, options);
    if Original::of(path, &file) != original {
        let error = Error::input("the file changed while it was being read");
        return Err(error.mend("run the job again once it is written"));
    }
    let mut flat = read?;
    flat.notes.originals.extend(original.filter(|_| is_parquet));
    Ok(flat)
}

/// Decompresses or unzips a stream if necessary, and reads the table in it.
fn unpack(stream: Stream, path: &Path, options: &InputOptions) -> Result<Flat> {
    let stream = stream.decompressed()?;
    if !stream.head().starts_with(archive::SIGNATURE) {
        return decode(stream, path, options);
    }
    let bytes = stream.into_bytes()?;
    let Some(archive::Member { name, bytes, warning }) = archive::only_member(&bytes)? else {
        return decode(Stream::new(Cursor::new(bytes))?, path, options);
    };
    let member = Stream::new(Cursor::new(bytes))?.decompressed();
    let mut flat = member
        .and_then(|member| decode(member, &name, options))
        .map_err(|error| error.in_file(&name))?;
    flat.notes.warnings.extend(warning);
    Ok(flat)
}

fn decode(stream: Stream, path: &Path, options: &InputOptions) -> Result<Flat> {
    match options.format.map_or_else(|| format::of(path, stream.head()), Ok)? {
        Format::Parquet => parquet::read(stream),
        Format::Ipc => ipc::read(stream),
        Format::Xlsx => sheet::read(stream.into_bytes()?, options),
        Format::Json => json::read(stream, options, false),
        Format::Jsonl => json::read(stream, options, true),
        Format::Csv => delimited::read(&stream.into_bytes()?, options),
    }
}

/// Builds a table with one record for each JSON object.
pub(super) fn objects(objects: &[Box<RawValue>]) -> Result<Flat> {
    let mut records = json_columns::Records::default();
    objects.iter().try_for_each(|object| records.push(&json_node::Members::of(object)?))?;
    records.finish()
}

/// Returns the text encoding that the user named, if any.
fn encoding(options: &InputOptions) -> Result<Option<&'static encoding_rs::Encoding>> {
    let known = |label: &String| {
        encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let error = Error::call(format!("unknown encoding `{label}`"));
            error.mend("give a label such as utf-8, utf-16le, windows-1252 or shift_jis")
        })
    };
    options.encoding.as_ref().map(known).transpose()
}
