//! The `[input]` section, which says how to read the inputs and what to call their columns.

use indexmap::IndexMap;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct InputOptions {
    /// The columns that make a record's id. An entry written `SOURCE=COLUMN` applies to that source
    /// alone.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "one_or_more")]
    pub id: Vec<String>,
    /// The column that names what is to be deduplicated, where the comparisons are inferred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The file's format. It is detected unless it is given, and so are `encoding`, `delimiter`,
    /// `header_line` and `date_order`.
    pub format: Option<Format>,
    pub encoding: Option<String>,
    #[serde(deserialize_with = "delimiter")]
    pub delimiter: Option<char>,
    pub header_line: Option<usize>,
    pub date_order: Option<DateOrder>,
    pub sheet: Option<String>,
    /// The keys down to a JSON document's records, joined by dots.
    pub records: Option<String>,
    /// Whether broken lines are set aside, rather than stopping the run.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub rejects: bool,
    /// For each source, its columns' names and what to call them instead. `A + B` joins two
    /// columns into a new one.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub rename: RenamesBySource,
    /// Whether `rename` came from a saved model. If so, it is keyed by the sources that the model
    /// was trained on, and has yet to be applied to this run's sources.
    #[serde(skip)]
    pub is_from_model: bool,
}

fn one_or_more<'de, D: Deserializer<'de>>(given: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a column's name, or a list of them")]
    enum Columns {
        One(String),
        More(Vec<String>),
    }
    Ok(match Columns::deserialize(given)? {
        Columns::One(only) => vec![only],
        Columns::More(columns) => columns,
    })
}

fn delimiter<'de, D: Deserializer<'de>>(given: D) -> Result<Option<char>, D::Error> {
    let parse = |text: String| parse_delimiter(&text).map_err(D::Error::custom);
    Option::deserialize(given)?.map(parse).transpose()
}

pub(crate) fn parse_delimiter(text: &str) -> Result<char, &'static str> {
    if matches!(text, "tab" | "\\t") {
        Ok('\t')
    } else {
        text.parse().map_err(|_| "a delimiter is one character, or `tab`")
    }
}

/// The separator between the columns that a renaming joins, as in `first + last`.
pub(crate) const JOIN: &str = " + ";

pub(crate) type RenamesBySource = IndexMap<String, IndexMap<String, String>>;

impl InputOptions {
    /// Returns a source's id columns. They are the entries of `id` that name this source, or else
    /// the entries that name none of `sources`.
    pub fn id_of(&self, source: &str, sources: &[&str]) -> Vec<String> {
        let column_for = |entry: &str, source: &str| {
            // The entry may name the file with its extension, as in `crm.csv=ref`.
            let (extension, column) = entry.strip_prefix(source)?.split_once('=')?;
            (extension.is_empty() || extension.starts_with('.')).then(|| column.to_owned())
        };
        let for_source: Vec<String> =
            self.id.iter().filter_map(|entry| column_for(entry, source)).collect();
        let is_for_all =
            |entry: &&String| sources.iter().all(|source| column_for(entry, source).is_none());
        if for_source.is_empty() {
            self.id.iter().filter(is_for_all).cloned().collect()
        } else {
            for_source
        }
    }

    /// Returns the options for reading one source alone, without the ids and renamings of other
    /// sources.
    pub fn for_source(&self, source: &str) -> Self {
        let mut options = self.clone();
        let others =
            Vec::from_iter(self.id.iter().filter_map(|entry| Some(entry.split_once('=')?.0)));
        options.id = self.id_of(source, &others);
        options.rename.retain(|name, _| name == source || self.is_from_model);
        options
    }

    /// Returns an error if `id` or `rename` names a source that is not among `sources`. Such a typo
    /// would otherwise go unnoticed.
    pub fn check_sources(&self, sources: &[&str]) -> Result<()> {
        let is_file_of = |name: &str, source: &str| {
            name.strip_prefix(source).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let of_ids = self.id.iter().filter_map(|entry| Some(entry.split_once('=')?.0));
        let of_ids = of_ids.filter(|name| !sources.iter().any(|source| is_file_of(name, source)));
        let of_renames =
            self.rename.keys().map(String::as_str).filter(|name| !sources.contains(name));
        match of_ids.chain(of_renames).next().filter(|_| !self.is_from_model) {
            Some(unknown) => Err(Error::config(format!("no source is called `{unknown}`"))
                .suggest(unknown, sources.iter().copied())),
            None => Ok(()),
        }
    }

    /// Replaces a saved model's renamings with those that this run's sources have `taken`, on top
    /// of those that a store has `remembered`. Renamings that did not come from a model are left as
    /// they are.
    pub fn adopt(&mut self, taken: &RenamesBySource, remembered: &RenamesBySource) {
        if std::mem::take(&mut self.is_from_model) {
            self.rename.clone_from(remembered);
            self.rename.extend(taken.clone());
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Parquet,
    Ipc,
    Xlsx,
    Json,
    Jsonl,
    Csv,
}

/// How to read 01/02/2024.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DateOrder {
    Dmy,
    Mdy,
}
