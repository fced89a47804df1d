//! The copy of a run's records that is kept in its output folder, so that the run can be opened and
//! explained after its inputs have changed or gone.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::ids::RecordId;
use crate::config::{DateOrder, InputOptions};
use crate::io::table::write::write_parquet;
use crate::io::table::{Source, Table, read};
use crate::{Error, Result};

/// The facts about a table that its snapshot's Parquet file does not hold. They are saved beside
/// the file.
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

    /// Writes the table's records as Parquet. If they came from one Parquet file that is unchanged,
    /// that file is copied, which is far quicker than encoding them.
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
            numbered: layout
                .numbered
                .iter()
                .copied()
                .filter(|&source| source < sources.len())
                .collect(),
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
