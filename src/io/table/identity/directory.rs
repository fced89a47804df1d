//! Finds a record by the source and id that a user has typed or put in a file. An id that two
//! sources have is an error, never a guess.

use std::fmt;
use std::path::Path;

use foldhash::{HashMap, HashMapExt};
use polars::prelude::{Column, IntoColumn, NamedFrom, Series};
use serde::Serialize;

use super::whole_number::whole_number;
use crate::base::ids::RecordId;
use crate::config::InputOptions;
use crate::io::table::flatten::Flat;
use crate::io::table::write::unguarded;
use crate::io::table::{ROW_HASH_COLUMNS, RowHash, Source, Table, Texts, read, take, take_or_null};
use crate::{Error, ErrorKind, Result};

/// A file that refers to records, such as one of decisions or a truth. It is read without ids or
/// inference.
pub(crate) struct Plain(pub(in crate::io::table) Flat);

pub(crate) fn read_plain(path: &Path) -> Result<Plain> {
    let read = read::file(path, &InputOptions::default());
    read.map(Plain)
        .map_err(|error| error.without_flags("mend it, and save it as plain CSV in UTF-8"))
}

impl Plain {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.leaves.iter().map(|leaf| leaf.name.as_str())
    }

    pub fn column(&self, name: &str) -> Result<&Series> {
        Ok(&self.0.leaves[self.0.position(name)?].values)
    }

    pub fn texts(&self, column: &str) -> Result<Texts> {
        Texts::of(self.column(column)?)
    }
}

/// A record as people write it: `ID`, or `SOURCE:ID` where there are several sources.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub(crate) struct RecordName {
    pub source: String,
    pub id: String,
    #[serde(skip)]
    pub needs_source: bool,
}

impl RecordName {
    /// Returns the name quoted for a shell, for a command that is suggested to the user.
    pub fn as_argument(&self) -> String {
        crate::base::naming::shell_word(&self.to_string())
    }
}

impl fmt::Display for RecordName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.needs_source {
            write!(f, "{}:{}", self.source, self.id)
        } else {
            f.write_str(&self.id)
        }
    }
}

impl Table {
    /// Returns the sources and the ids of some rows, as two columns with the given `names`.
    pub fn record_columns(
        &self,
        names: [&str; 2],
        rows: &[Option<RecordId>],
    ) -> Result<[Column; 2]> {
        let all: Vec<&str> = self.sources.iter().map(|source| source.name.as_str()).collect();
        let sources: Vec<Option<u32>> =
            rows.iter().map(|row| row.map(|row| self.source_of(row) as u32)).collect();
        let sources = take_or_null(&Series::new(names[0].into(), all), &sources)?;
        Ok([
            sources.into_column(),
            take_or_null(&self.ids, rows)?.with_name(names[1].into()).into_column(),
        ])
    }

    pub fn record_names(&self, rows: &[RecordId]) -> Result<Vec<RecordName>> {
        let ids = Texts::of(&take(&self.ids, rows)?)?;
        let name = |(&row, id): (&RecordId, Option<&str>)| RecordName {
            source: self.sources[self.source_of(row)].name.clone(),
            id: id.unwrap_or_default().into(),
            needs_source: self.sources.len() > 1,
        };
        Ok(rows.iter().zip(ids.iter()).map(name).collect())
    }
}

pub(crate) struct Directory {
    /// For each source, its name and its rows by id.
    sources: Vec<(String, HashMap<String, RecordId>)>,
    /// Whether the ids were put in lower case.
    is_folded: bool,
    /// Each row's hash, for sources whose ids are row numbers. `by_hash` finds the row for a source
    /// and a hash.
    row_hashes: Vec<Option<RowHash>>,
    by_hash: HashMap<(usize, RowHash), RecordId>,
}

impl Directory {
    pub fn of(table: &Table) -> Result<Self> {
        let row_hashes = table.row_hashes()?.to_vec();
        let hashed = RecordId::each(&row_hashes)
            .filter_map(|(row, &hash)| Some(((table.source_of(row), hash?), row)));
        Ok(Self { by_hash: hashed.collect(), row_hashes, ..Self::listing(table, |_| true)? })
    }

    /// Makes a directory that can [find](Self::find) only the `wanted` ids. That is much quicker
    /// than listing a large table.
    pub fn for_ids(table: &Table, wanted: &[&str]) -> Result<Self> {
        let wanted = Vec::from_iter(wanted.iter().flat_map(|&id| {
            [id.to_owned(), id.to_lowercase()].into_iter().chain(whole_number(id))
        }));
        let wanted = Vec::from_iter(wanted.iter().map(|id| id.trim().trim_end_matches(".0")));
        Self::listing(table, |id| {
            let id = id.trim().trim_end_matches(".0");
            wanted.iter().any(|wanted| wanted.ends_with(id))
        })
    }

    fn listing(table: &Table, is_listed: impl Fn(&str) -> bool) -> Result<Self> {
        let ids = Texts::of(&table.ids)?;
        let index = |source: &Source| {
            let all = source
                .rows
                .clone()
                .map(|row| (ids.get(row).unwrap_or_default(), RecordId::new(row)));
            let listed = Vec::from_iter(all.filter(|(id, _)| is_listed(id)));
            let mut rows = HashMap::with_capacity(listed.len());
            // Readers trim cells, so an id is also found without the spaces around it.
            let padded = listed.iter().filter(|(id, _)| id.trim() != *id);
            rows.extend(padded.map(|&(id, row)| (id.trim().to_owned(), row)));
            rows.extend(listed.iter().map(|&(id, row)| (id.to_owned(), row)));
            (source.name.clone(), rows)
        };
        Ok(Self::new(table.sources.iter().map(index).collect(), table.has_folded_ids))
    }

    pub fn new(sources: Vec<(String, HashMap<String, RecordId>)>, is_folded: bool) -> Self {
        Self { sources, is_folded, row_hashes: Vec::new(), by_hash: HashMap::default() }
    }

    /// Returns the row of `ID` or `SOURCE:ID`, or of an id in a given source.
    pub fn find(&self, source: Option<&str>, id: &str) -> Result<RecordId> {
        self.find_as_spelt(source, id).or_else(|error| {
            // The table or the user's file may have held whole numbers as floats, so `7` and `7.0`
            // are both tried.
            let other = whole_number(id).or_else(|| id.strip_suffix(".0").map(str::to_owned));
            let other = other.unwrap_or_else(|| format!("{id}.0"));
            let is_absent = error.kind() == ErrorKind::Input;
            self.find_as_spelt(source, &other).ok().filter(|_| is_absent).ok_or(error)
        })
    }

    fn find_as_spelt(&self, source: Option<&str>, id: &str) -> Result<RecordId> {
        let mut found = Vec::new();
        for (name, rows) in
            self.sources.iter().filter(|(name, _)| source.is_none_or(|source| source == name))
        {
            let row_of =
                |id: &str| if self.is_folded { rows.get(&id.to_lowercase()) } else { rows.get(id) };
            let unqualified = || row_of(id.strip_prefix(name.as_str())?.strip_prefix(':')?);
            found.extend(row_of(id).or_else(unqualified).map(|&row| (name, row)));
        }
        match found[..] {
            [(_, row)] => Ok(row),
            [] => {
                let names: Vec<&str> = self.sources.iter().map(|(name, _)| name.as_str()).collect();
                let within =
                    source.map_or(String::new(), |source| format!(" in source `{source}`"));
                let error = Error::input(format!("no record has the id {id:?}{within}"));
                Err(error.mend(format!("use an id from one of the sources: {}", names.join(", "))))
            }
            [(first, _), ..] => {
                let error = Error::call(format!("the id {id:?} is in more than one source"));
                Err(error.mend(format!("name its source too, as in {first}:{id}")))
            }
        }
    }

    /// Finds a record by its row's hash, if the row that was `found` by number now holds another
    /// record. Rows move when a file is sorted or edited.
    fn follow(
        &self,
        source: Option<&str>,
        id: &str,
        hash: RowHash,
        found: Result<RecordId>,
    ) -> Result<RecordId> {
        if let Some(&row) = found.as_ref().ok().filter(|&&row| {
            self.row_hashes[row]
                .is_none_or(|current| current == hash || !current.is_comparable(hash))
        }) {
            return Ok(row);
        }
        let mut named = self
            .sources
            .iter()
            .enumerate()
            .filter(|(_, listed)| source.is_none_or(|source| source == listed.0));
        named.find_map(|(at, _)| self.by_hash.get(&(at, hash)).copied()).ok_or_else(|| {
            Error::input(format!("the record that was in row {id} has changed or gone"))
                .mend("give the records ids that last, and name their column with --id")
        })
    }

    pub fn has_row_numbers(&self) -> bool {
        !self.by_hash.is_empty()
    }

    /// Whether any cell in a file's column is the name of a source.
    pub fn are_sources(&self, file: &Plain, column: &str) -> bool {
        file.texts(column)
            .is_ok_and(|cells| cells.filled().any(|cell| self.source_in(cell).is_some()))
    }

    fn source_in(&self, cell: &str) -> Option<&str> {
        let names = || self.sources.iter().map(|(name, _)| name.as_str());
        names()
            .find(|name| *name == unguarded(cell))
            .or_else(|| names().find(|name| name.eq_ignore_ascii_case(cell.trim())))
    }

    /// Finds the row for each id in a file's column `id`. If the file has a column `source`, each
    /// id is looked up in its source.
    pub fn rows(
        &self,
        file: &Plain,
        source: Option<&str>,
        id: &str,
    ) -> Result<Vec<Result<RecordId>>> {
        let sources = source.and_then(|source| file.texts(source).ok());
        let beside = ["id_l", "id_r"]
            .into_iter()
            .zip(ROW_HASH_COLUMNS)
            .find(|columns| columns.0 == id && self.has_row_numbers());
        let hashes = beside.and_then(|(_, column)| file.texts(column).ok());
        let ids = file.texts(id)?;
        let find = |(row, id): (usize, Option<&str>)| {
            let source = sources
                .as_ref()
                .and_then(|sources| sources.get(row))
                .filter(|name| !name.is_empty());
            let source = source.map(|cell| self.source_in(cell).unwrap_or(cell));
            let id = id.unwrap_or("");
            let others = [id, id.trim()];
            let or_other =
                |error| others.iter().find_map(|other| self.find(source, other).ok()).ok_or(error);
            let found = self.find(source, unguarded(id)).or_else(or_other);
            match hashes.as_ref().and_then(|hashes| RowHash::parse(hashes.get(row)?)) {
                Some(hash) => self.follow(source, id, hash, found),
                None => found,
            }
            .map_err(|error: Error| error.at(format!("row {}", row + 1)))
        };
        Ok(ids.iter().enumerate().map(find).collect())
    }
}
