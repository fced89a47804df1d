//! Finds records by their source and id, as label files name them.

use std::path::Path;

use foldhash::HashMap;

use super::flatten::Flat;
use super::{Table, Texts, read};
use crate::config::InputOptions;
use crate::{Error, Result};

/// A file that is about records, rather than of them.
pub(crate) struct Plain(Flat);

pub(crate) fn read_plain(path: &Path) -> Result<Plain> {
    read::file(path, &InputOptions::default()).map(Plain)
}

impl Plain {
    pub fn texts(&self, column: &str) -> Result<Texts> {
        Texts::of(&self.0.leaves[self.0.position(column)?].values)
    }
}

pub(crate) struct Directory {
    /// For each source, its name and its rows by id.
    sources: Vec<(String, HashMap<String, u32>)>,
}

impl Directory {
    pub fn of(table: &Table) -> Result<Self> {
        let ids = Texts::of(&table.ids)?;
        let entry = |row: usize| (ids.get(row).unwrap_or_default().to_owned(), row as u32);
        let sources = table
            .sources
            .iter()
            .map(|source| (source.name.clone(), source.rows.clone().map(entry).collect()));
        Ok(Self { sources: sources.collect() })
    }

    /// The row of `ID` or `SOURCE:ID`, or of an id in a given source.
    pub fn find(&self, source: Option<&str>, id: &str) -> Result<u32> {
        let mut found = Vec::new();
        for (name, rows) in self.sources.iter().filter(|(name, _)| source.is_none_or(|source| source == name))
        {
            let unqualified = || rows.get(id.strip_prefix(name.as_str())?.strip_prefix(':')?);
            found.extend(rows.get(id).or_else(unqualified).map(|&row| (name, row)));
        }
        match found[..] {
            [(_, row)] => Ok(row),
            [] => {
                let names: Vec<&str> = self.sources.iter().map(|(name, _)| name.as_str()).collect();
                let within = source.map_or(String::new(), |source| format!(" in source `{source}`"));
                let error = Error::input(format!("no record has the id {id:?}{within}"));
                Err(error.mend(format!("use an id from one of the sources: {}", names.join(", "))))
            }
            [(first, _), ..] => {
                let error = Error::input(format!("the id {id:?} is in more than one source"));
                Err(error.mend(format!("name its source too, as in {first}:{id}")))
            }
        }
    }

    /// The rows that a file's column of ids names, within its column of sources if it has one.
    pub fn rows(&self, file: &Plain, source: &str, id: &str) -> Result<Vec<u32>> {
        let (sources, ids) = (file.texts(source).ok(), file.texts(id)?);
        let find = |(row, id): (usize, Option<&str>)| {
            let source = sources.as_ref().and_then(|sources| sources.get(row));
            self.find(source, id.unwrap_or("")).map_err(|error| error.at(format!("row {}", row + 1)))
        };
        ids.iter().enumerate().map(find).collect()
    }
}
