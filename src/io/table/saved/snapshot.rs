//! Takes a table, and gives a file of its records that outlasts the inputs.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::ids::RecordId;
use crate::config::{DateOrder, InputOptions};

use crate::io::table::write::write_parquet;
use crate::io::table::{Source, Table, read};
use crate::{Error, Result};

/// A file as it was when it was opened. Copying a Parquet file is far quicker than encoding its
/// records.
#[derive(PartialEq)]
pub(crate) struct Original {
    pub(crate) path: PathBuf,
    length: u64,
    created: Option<SystemTime>,
    modified: SystemTime,
}

impl Original {
    /// None for a pipe or a device.
    pub(crate) fn of(path: &Path, file: &File) -> Option<Self> {
        let metadata = file.metadata().ok().filter(Metadata::is_file)?;
        let modified = metadata.modified().ok()?;
        Some(Self {
            path: path.to_owned(),
            length: metadata.len(),
            created: metadata.created().ok(),
            modified,
        })
    }

    /// Copies the file unless it has changed, before or meanwhile. Says whether it did.
    fn copy_into(&self, copy: &mut BufWriter<File>) -> io::Result<bool> {
        let is_unchanged = |file: &File| Self::of(&self.path, file).as_ref() == Some(self);
        let Some(mut file) = File::open(&self.path).ok().filter(is_unchanged) else {
            return Ok(false);
        };
        io::copy(&mut file, copy)?;
        if is_unchanged(&file) {
            return Ok(true);
        }
        copy.rewind()?;
        copy.get_ref().set_len(0).map(|()| false)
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
    /// The positions of the sources whose ids are row numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    numbered: Vec<usize>,
}

impl Table {
    pub fn layout(&self) -> Layout {
        Layout {
            columns: self.frame.columns().iter().map(|column| column.name().to_string()).collect(),
            id_columns: self.id_columns.clone(),
            sources: self
                .sources
                .iter()
                .map(|source| (source.name.clone(), source.rows.len()))
                .collect(),
            date_order: self.date_order,
            has_folded_ids: self.has_folded_ids,
            numbered: self.numbered.clone(),
        }
    }

    pub fn write_snapshot(&self, file: &mut BufWriter<File>) -> Result<()> {
        match &self.original {
            Some(original) if original.copy_into(file).map_err(Error::output)? => Ok(()),
            _ => Ok(write_parquet(&self.frame, |_| None, file)?),
        }
    }

    pub fn read_snapshot(
        path: &Path,
        layout: &Layout,
        ids: Series,
        order: Vec<RecordId>,
    ) -> Result<Self> {
        let flat = read::file_of_any_size(path, &InputOptions::default())?;
        let mut sources = Vec::new();
        let mut height = 0_usize;
        for (name, count) in layout.sources.iter().cloned() {
            sources.push(Source { name, rows: height..height.saturating_add(count) });
            height = height.saturating_add(count);
        }
        if flat.leaves.len() != layout.columns.len() || ids.len() != height {
            return Err(Error::input("its columns or rows are not those of the run"));
        }
        let paths = flat.leaves.iter().map(|leaf| leaf.path.clone()).collect();
        let named = flat.leaves.into_iter().zip(&layout.columns);
        let columns =
            named.map(|(leaf, name)| leaf.values.rechunk().with_name(name.into()).into_column());
        Ok(Self {
            numbered: layout.numbered.iter().copied().filter(|&at| at < sources.len()).collect(),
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
