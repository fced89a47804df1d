//! Expands a folder, a glob or a bucket address into the files to read.
//!
//! Folders named in Hive's style become columns: the rows of `year=2024/part-0.parquet` get a
//! column `year` that holds 2024.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use polars::prelude::*;

use super::{format, lake};
use crate::config::Format;
use crate::io::bucket;
use crate::io::table::flatten::Flat;
use crate::{Error, Result};

pub(super) struct Listing {
    /// The files to read, sorted by path.
    pub files: Vec<PathBuf>,
    pub warning: Option<String>,
}

impl Listing {
    /// Keeps the files of a folder that may hold data, and warns of the rest.
    fn of_folder(folder: &Path, files: Vec<PathBuf>) -> Self {
        let is_data =
            |file: &PathBuf| file.extension().is_none() || format::by_extension(file).is_some();
        let (files, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_data);
        let warning = others.first().map(|first| {
            format!(
                "{}: {} files of no known format were left out, such as {}",
                folder.display(),
                others.len(),
                first.display()
            )
        });
        Self { files, warning }
    }
}

pub(super) fn list(path: &Path) -> Result<Listing> {
    let listing = if bucket::is_address(path) { list_objects(path) } else { list_files(path) }?;
    match listing.files.is_empty() {
        true => Err(Error::input("no data file is there").mend("check the path")),
        false => Ok(listing),
    }
}

/// Lists the objects that a bucket address names: a single object, all the objects below a prefix,
/// or the objects that match a pattern.
fn list_objects(address: &Path) -> Result<Listing> {
    let text = address.to_string_lossy();
    let wildcard = text.find(['*', '?', '[']);
    if wildcard.is_none()
        && !text.ends_with('/')
        && text.matches('/').count() > 2
        && bucket::exists(address)?
    {
        return Ok(Listing { files: vec![address.to_owned()], warning: None });
    }
    let folder = wildcard
        .and_then(|wildcard| text[..wildcard].rfind('/'))
        .map_or(&*text, |end| &text[..end]);
    let mut files = bucket::list(folder.as_ref())?;
    lake::refuse_objects(&files)?;
    files.retain(|file| {
        file.strip_prefix(folder).is_ok_and(|relative| !relative.iter().any(is_hidden))
    });
    if wildcard.is_none() {
        return Ok(Listing::of_folder(address, files));
    }
    let pattern =
        glob::Pattern::new(&text).map_err(|error| Error::call(error).mend("mend the pattern"))?;
    let options =
        glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    files.retain(|file| {
        file.ancestors().any(|ancestor| pattern.matches_path_with(ancestor, options))
    });
    Ok(Listing { files, warning: None })
}

fn list_files(path: &Path) -> Result<Listing> {
    let text = path.to_string_lossy();
    let mut listing = Listing { files: Vec::new(), warning: None };
    if path.is_dir() {
        lake::refuse([path])?;
        listing = Listing::of_folder(path, walk(path)?);
    } else if !path.exists() && text.contains(['*', '?', '[']) {
        let options =
            glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let matches = glob::glob_with(&text, options)
            .map_err(|error| Error::call(error).mend("mend the pattern"))?;
        // A hidden file or folder is read only if a part of the pattern names it as hidden:
        // `_t/*.csv` enters `_t`, but `*/*.csv` does not.
        let hidden_parts = path.iter().filter(|part| is_hidden(part));
        let asked: Vec<_> =
            hidden_parts.filter_map(|part| glob::Pattern::new(part.to_str()?).ok()).collect();
        let is_shown = |name: &OsStr| {
            !is_hidden(name) || asked.iter().any(|part| part.matches(&name.to_string_lossy()))
        };
        for found in matches {
            let found = found.map_err(Error::input)?;
            if found.iter().all(is_shown) {
                listing.files.extend(if found.is_dir() { walk(&found)? } else { vec![found] });
            }
        }
        listing.files.sort();
        listing.files.dedup();
    } else {
        listing.files.push(path.to_owned());
    }
    let may_be_of_a_table =
        |file: &&PathBuf| *file != path || format::by_extension(file) == Some(Format::Parquet);
    lake::refuse(listing.files.iter().filter(may_be_of_a_table).filter_map(|file| file.parent()))?;
    Ok(listing)
}

fn walk(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let mut files = Vec::new();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.file_name())) {
        let entry = entry.map_err(|error| {
            Error::input(error).mend("check the folder's links and permissions")
        })?;
        files.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }
    Ok(files)
}

/// Returns whether a name is that of a helper file rather than data: a checksum, a `_SUCCESS`
/// marker, an unfinished Spark task, a log or a spreadsheet's lock file. A partition such as
/// `_day=1` is not hidden.
pub(super) fn is_hidden(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with(['.', '~']) || name.starts_with('_') && !name.contains('=')
}

/// Adds a column for each `key=value` folder above a file, unless the file already has a column
/// called `key`.
pub(super) fn with_partitions(mut flat: Flat, file: &Path) -> Flat {
    let folders =
        file.parent().into_iter().flatten().filter_map(|folder| folder.to_str()?.split_once('='));
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    for (key, value) in folders.map(|(key, value)| (decoded(key), decoded(value))) {
        if !key.is_empty() && flat.position(&key).is_err() {
            let name = PlSmallStr::EMPTY;
            let rows = flat.height;
            let values = match value.parse::<i64>() {
                Ok(number) if number.to_string() == value => {
                    Int64Chunked::full(name, number, rows).into_series()
                }
                _ if value == "__HIVE_DEFAULT_PARTITION__" => Series::new_null(name, rows),
                _ => StringChunked::full(name, &value, rows).into_series(),
            };
            flat = flat.with_column(&key, values);
        }
    }
    flat
}
