//! A table's records in a file of its own, so that they outlast the inputs.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::write::write_parquet;
use super::{Source, Table, read};
use crate::config::{DateOrder, InputOptions};
use crate::{Error, Result};

/// A Parquet file as it was when it was read. Copying it is far quicker than encoding its records.
#[derive(PartialEq)]
pub(crate) struct Original {
    pub(super) path: PathBuf,
    length: u64,
    modified: SystemTime,
}

impl Original {
    pub(super) fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { path: path.to_owned(), length: metadata.len(), modified: metadata.modified().ok()? })
    }

    fn open_if_unchanged(&self) -> Option<File> {
        File::open(&self.path).ok().filter(|_| Self::of(&self.path).as_ref() == Some(self))
    }
}

/// What a snapshot's file does not say of its table.
#[derive(Serialize, Deserialize)]
pub(crate) struct Layout {
    columns: Vec<String>,
    id_columns: Vec<String>,
    /// Each source's name and count of records.
    sources: Vec<(String, usize)>,
    date_order: Option<DateOrder>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_folded_ids: bool,
}

impl Table {
    pub fn layout(&self) -> Layout {
        Layout {
            columns: self.frame.columns().iter().map(|column| column.name().to_string()).collect(),
            id_columns: self.id_columns.clone(),
            sources: self.sources.iter().map(|source| (source.name.clone(), source.rows.len())).collect(),
            date_order: self.date_order,
            has_folded_ids: self.has_folded_ids,
        }
    }

    pub fn write_snapshot(&self, file: &mut impl Write) -> Result<()> {
        match self.original.as_ref().and_then(Original::open_if_unchanged) {
            Some(mut original) => io::copy(&mut original, file).map(drop).map_err(Error::output),
            None => Ok(write_parquet(&self.frame, |_| None, file)?),
        }
    }

    pub fn read_snapshot(path: &Path, layout: &Layout, ids: Series, order: Vec<u32>) -> Result<Self> {
        let flat = read::file(path, &InputOptions::default())?;
        let (mut sources, mut height) = (Vec::new(), 0_usize);
        for (name, count) in layout.sources.iter().cloned() {
            sources.push(Source { name, rows: height..height.saturating_add(count) });
            height = height.saturating_add(count);
        }
        if flat.leaves.len() != layout.columns.len() || ids.len() != height {
            return Err(Error::input("its columns or rows are not those of the run"));
        }
        let paths = flat.leaves.iter().map(|leaf| leaf.path.clone()).collect();
        let named = flat.leaves.into_iter().zip(&layout.columns);
        let columns = named.map(|(leaf, name)| leaf.values.rechunk().with_name(name.into()).into_column());
        Ok(Self {
            frame: DataFrame::new(height, columns.collect()).map_err(Error::input)?,
            paths,
            sources,
            ids,
            id_columns: layout.id_columns.clone(),
            order,
            date_order: layout.date_order,
            has_folded_ids: layout.has_folded_ids,
            ..Self::default()
        })
    }
}
